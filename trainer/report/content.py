"""The figures and samples that the page shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ...dsl import Tag, Tagger
from ...dsl.compiler.compile import compile_rule_set
from ...dsl.folder.rule_set import RuleSet
from ...dsl.io.files import read_text
from ...dsl.language.printer import term_text
from ...dsl.tagging.probe import matching_documents
from ...dsl.tools.check import LocatedRule, located_rules
from ..corpus.corrections import text_digest
from ..corpus.document import Document, batches
from ..evaluation.assessment import assess

_SAMPLES, _CUES, _DOUBTS, _RIVALS, _LONGEST_TEXT = 3, 30, 200, 3, 1500
_MEASURES = re.compile(r"# precision ([01]\.\d\d), support (\d+)")


class _Corpus:
    def __init__(self, rule_set: RuleSet, documents: Sequence[Document]) -> None:
        self.taxonomy, self.documents = rule_set.taxonomy, documents
        number = self.taxonomy.number
        self.given = [sorted({number[label] for label in each.labels or () if label in number}) for each in documents]
        self.members: dict[int, set[int]] = defaultdict(set)
        for document, given in enumerate(self.given):
            for category in self.taxonomy.with_ancestors(given):
                self.members[category].add(document)
        expressions, texts = (
            [each.rule.expression for each in located_rules(rule_set)],
            [each.content for each in documents],
        )
        self.matches = matching_documents(expressions, texts, rule_set.settings.analysis)

    def success(self, rule: int, category: int) -> list[Any]:
        """The right matches, and the wrong ones by their true category. -1 stands for all the rest."""
        wrong = [document for document in self.matches[rule].tolist() if document not in self.members[category]]
        rivals = Counter(self.given[document][0] for document in wrong if self.given[document]).most_common(_RIVALS)
        rest = len(wrong) - sum(count for _, count in rivals)
        return [len(self.matches[rule]) - len(wrong), rivals + [(-1, rest)] * bool(rest)]


def report_content(
    rule_set: RuleSet, folder: Path | None, documents: Sequence[Document], training: Sequence[Document]
) -> dict[str, Any]:
    """Without `training`, a rule's training figures are those of its comment in `folder`."""
    tagger, taxonomy = Tagger(compile_rule_set(rule_set)), rule_set.taxonomy
    figures, corpus = assess(tagger, documents), _Corpus(rule_set, documents)
    trained = _Corpus(rule_set, training) if training else None
    lines = cache(lambda file: read_text(folder / file).split("\n") if folder else [])
    categories = [
        {
            "id": row["category"],
            "name": row["name"],
            "parents": parents,
            "counts": [row[k] for k in ("true", "tagged", "right")],
        }
        | {"rules": [], "cues": [], "samples": [[], [], []]}
        for row, parents in zip(figures["categories"], taxonomy.parents, strict=False)
    ]
    covered: dict[int, set[int]] = defaultdict(set)
    for i, placed in sorted(enumerate(located_rules(rule_set)), key=lambda pair: pair[1].rule.rank):
        category, rule = taxonomy.number[placed.block.category], placed.rule
        covered[category].update(() if rule.never else corpus.matches[i].tolist())
        cumulative = [len(covered[category]), len(covered[category] & corpus.members[category])]
        before = trained.success(i, category) if trained else _commented(placed, lines(placed.block.file))
        row = [
            "never " * rule.never + rule.text,
            rule.confidence,
            str(placed),
            cumulative,
            before,
            corpus.success(i, category),
        ]
        categories[category]["rules"].append(row)
    for block in rule_set.blocks:
        shown = categories[taxonomy.number[block.category]]
        strongest = sorted(block.cues, key=lambda cue: -abs(cue.weight))[:_CUES]
        shown["cues"] += [(term_text(cue.term) + " (with its rule)" * cue.is_tied, cue.weight) for cue in strongest]
    texts, doubts = _sample(tagger, corpus, categories)
    summary = {key: figures[key] for key in ("revision", "documents", "micro_f1", "macro_f1")}
    return summary | {"categories": categories, "texts": texts, "doubts": doubts}


def _commented(placed: LocatedRule, lines: list[str]) -> list[Any] | None:
    found = _MEASURES.search(lines[placed.rule.line - 1]) if lines else None
    if not found or not float(found[1]):
        return None
    wrong = round(int(found[2]) / float(found[1])) - int(found[2])
    return [int(found[2]), [(-1, wrong)] * bool(wrong)]


def _sample(tagger: Tagger, corpus: _Corpus, categories: list[dict[str, Any]]) -> tuple[dict[str, Any], list[Any]]:
    """Fills in each category's hits, false positives and misses. Gives their texts, and the most doubted labels."""
    taxonomy, shown, doubts = corpus.taxonomy, set(), []
    results = (
        tags
        for batch in batches(corpus.documents)
        for tags in tagger.tag_batch([d.content for d in batch], reasons=True)
    )
    for document, tags in enumerate(results):
        given = corpus.given[document]
        tagged, true = {taxonomy.number[tag.category]: tag for tag in tags}, taxonomy.with_ancestors(given)
        for category in true | tagged.keys():
            samples = categories[category]["samples"][
                0 if category in true and category in tagged else 1 + (category in true)
            ]
            if len(samples) < _SAMPLES:
                # For a miss, the marks show what the model saw instead.
                samples.append([document, _spans([tagged[category]] if category in tagged else tags[:3])])
                shown.add(document)
        inner = {parent for category in tagged for parent in taxonomy.parents[category]}
        other = next((category for category in tagged if category not in true and category not in inner), None)
        if other is not None:
            kept = [category for category in given if category in tagged]
            doubt = tagged[other].score + (len(kept) < len(given))
            doubts.append((doubt, document, other, tagged[other].score, [*kept, other], _spans([tagged[other]])))
    doubts = [row[1:] for row in sorted(doubts, key=lambda row: (-row[0], row[1]))[:_DOUBTS]]
    return {str(each): _text(corpus, each) for each in sorted(shown | {row[0] for row in doubts})}, doubts


def _spans(tags: list[Tag]) -> list[list[Any]]:
    reasons = [
        each
        for tag in tags
        if tag.reasons
        for each in (*tag.reasons.rules, *[c for c in tag.reasons.cues if c.log_odds > 0][:4])
    ]
    return list(map(list, sorted({span for each in reasons for span in each.spans if span.end <= _LONGEST_TEXT})[:20]))


def _text(corpus: _Corpus, document: int) -> list[Any]:
    identifier, content, *_ = corpus.documents[document]
    fields = {"text": content} if isinstance(content, str) else content
    return [
        identifier,
        {name.casefold(): text[:_LONGEST_TEXT] for name, text in fields.items()},
        corpus.given[document],
        text_digest(content),
    ]
