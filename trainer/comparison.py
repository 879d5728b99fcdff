"""What changes between two rule sets: what `taxorule diff` reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from ..dsl import Tagger
from ..dsl.compiler.compile import compile_rule_set
from ..dsl.folder.rule_set import RuleSet
from ..dsl.language.canonical import Forms
from ..dsl.tools.check import Placed, placed_rules
from .assessment import assess
from .corpus.document import Document, batches


def compare(old: RuleSet, new: RuleSet, documents: Sequence[Document] | None) -> dict[str, Any]:
    taggers = [Tagger(compile_rule_set(each)) for each in (old, new)]
    cues = [Counter((block.category, *cue[:2]) for block in each.blocks for cue in block.cues) for each in (old, new)]
    edges = [{edge[:2] for edge in each.taxonomy.edges()} for each in (old, new)]
    settings = {
        name: [getattr(each.settings, name) for each in (old, new)]
        for name in ("language", "stemming", "decision", "scorer", "neighbours")
    }
    for name, of in {
        "k": attrgetter("k"),
        "vote_weight": attrgetter("vote_weight"),
        "indexed documents": lambda index: len(index.ids),
    }.items():
        settings[name] = [each.neighbours and of(each.neighbours) for each in (old, new)]
    result = {
        "revisions": [tagger.revision for tagger in taggers],
        "rules": _changed_rules(old, new),
        "cues": {"added": (cues[1] - cues[0]).total(), "removed": (cues[0] - cues[1]).total()},
        "taxonomy": {"added": sorted(edges[1] - edges[0]), "removed": sorted(edges[0] - edges[1])},
        "settings": {name: values for name, values in settings.items() if values[0] != values[1]},
    }
    return result if documents is None else result | _changed_tags(taggers, documents)


def _changed_rules(old: RuleSet, new: RuleSet) -> list[dict[str, Any]]:
    """By meaning, so a rule that was only moved or respelt is no change."""
    forms = Forms(new.settings.analysis)

    def by_form(rule_set: RuleSet) -> dict[tuple[str, bool, str], Placed]:
        weakest_first = sorted(placed_rules(rule_set), key=lambda each: each.rule.confidence or 2)
        return {(each.block.category, each.rule.never, forms.of(each.rule.expression)): each for each in weakest_first}

    before, after, changes = by_form(old), by_form(new), []
    for key in sorted(before.keys() | after.keys()):
        confidences = [side[key].rule.confidence if key in side else None for side in (before, after)]
        change = "added" if key not in before else "removed" if key not in after else "confidence"
        if change != "confidence" or confidences[0] != confidences[1]:
            block, rule = after.get(key) or before[key]
            text = "never " * rule.never + rule.text
            place = {"file": block.file, "line": rule.line}
            changes.append(
                {"category": block.category, "change": change, "text": text, "confidence": confidences, **place}
            )
    return changes


def _changed_tags(taggers: list[Tagger], documents: Sequence[Document]) -> dict[str, Any]:
    moves: dict[str, dict[str, list[str | int]]] = defaultdict(lambda: {"gained": [], "lost": []})
    for batch in batches(documents):
        results = (tagger.tag_batch([document.content for document in batch]) for tagger in taggers)
        for document, *tags in zip(batch, *results, strict=True):
            before, after = ({tag.category for tag in each} for each in tags)
            for category in before ^ after:
                moves[category]["gained" if category in after else "lost"].append(document.id)
    reports = [assess(tagger, documents) for tagger in taggers] if any(d.labels is not None for d in documents) else []
    f1 = [{row["category"]: row["f1"] for row in report["categories"]} for report in reports]
    return {
        "documents": len(documents),
        "f1": {kind: [report[f"{kind}_f1"] for report in reports] for kind in ("micro", "macro")} if reports else None,
        "tags": [
            {"category": category, **moves[category], "f1": [each.get(category, 0.0) for each in f1] or None}
            for category in sorted(moves, key=lambda each: (-sum(map(len, moves[each].values())), each))
        ],
    }
