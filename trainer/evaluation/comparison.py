"""What changes between two rule sets: what `taxorule diff` reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ...dsl import Tagger
from ...dsl.compiler.compile import compile_rule_set
from ...dsl.compiler.model import Model
from ...dsl.folder.rule_set import RuleSet
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.language.canonical import Forms
from ...dsl.tools.check import LocatedRule, located_rules
from ..corpus.document import Document, batches, whole_text
from ..corpus.resolving import Resolver
from .assessment import assess
from .new_ids import new_ids, with_new_ids

_DRIFT = 0.2  # a smaller change of a confidence leaves a rule's meaning as it was
_EXCERPT = 200  # characters
_VERDICTS = ("worse", "mixed", "better", None)


def compare(
    old: RuleSet, new: RuleSet, models: Sequence[Model], documents: Sequence[Document] | None
) -> dict[str, Any]:
    taggers = list(map(Tagger, models))
    revisions = [tagger.revision for tagger in taggers]
    if moved := new_ids(old, new):
        old = with_new_ids(old, moved)
        taggers[0] = Tagger(compile_rule_set(old))
    cues = [
        Counter((block.category, *cue[:2], cue.is_tied) for block in each.blocks for cue in block.cues)
        for each in (old, new)
    ]
    edges = [{edge[:2] for edge in each.taxonomy.edges()} for each in (old, new)]
    settings = {
        name: [getattr(each.settings, name) for each in (old, new)]
        for name in ("language", "stemming", "synonyms", "html", "decision", "scorer", "neighbours")
    }
    for name, of in {
        "k": lambda index: None if index.meaning else index.k,
        "vote_weight": lambda index: None if index.meaning else index.vote_weight,
        "model of the vote": lambda index: index.meaning and f"{index.meaning.model} ({index.meaning.digest[:8]})",
        "least doubt for a vote": lambda index: index.meaning and index.meaning.least_doubt,
        "indexed documents": lambda index: len(index.ids),
    }.items():
        settings[name] = [each.neighbours and of(each.neighbours) for each in (old, new)]
    manual = [{block.category for block in each.blocks if block.is_manual} for each in (old, new)]
    settings["kind of scorer"] = [each.weights and each.weights.kind.name for each in (old, new)]
    names = [dict(zip(each.taxonomy.ids, each.taxonomy.names, strict=True)) for each in (old, new)]
    result = {
        "revisions": revisions,
        "ids": moved,
        "rules": _changed_rules(old, new),
        "manual": {"added": sorted(manual[1] - manual[0]), "removed": sorted(manual[0] - manual[1])},
        "cues": {"added": (cues[1] - cues[0]).total(), "removed": (cues[0] - cues[1]).total()},
        "taxonomy": {"added": sorted(edges[1] - edges[0]), "removed": sorted(edges[0] - edges[1])},
        "names": {c: [names[0][c], name] for c, name in names[1].items() if names[0].get(c, name) != name},
        "settings": {name: values for name, values in settings.items() if values[0] != values[1]},
    }
    return result if documents is None else result | _changed_tags(taggers, documents)


def _changed_rules(old: RuleSet, new: RuleSet) -> list[dict[str, Any]]:
    """By meaning, so a rule that was only moved or respelt is no change.

    Categories go in the order of their strongest changed rule, and drift comes last.
    """
    forms = Forms(new.settings.analysis)

    def by_form(rule_set: RuleSet) -> dict[tuple[str, bool, str], LocatedRule]:
        weakest_first = sorted(located_rules(rule_set), key=lambda each: each.rule.strength)
        return {(each.block.category, each.rule.never, forms.of(each.rule.expression)): each for each in weakest_first}

    before, after, changes, strongest = by_form(old), by_form(new), [], {}
    for key in sorted(before.keys() | after.keys()):
        confidences: list[Any] = [side[key].rule.confidence if key in side else None for side in (before, after)]
        change = "added" if key not in before else "removed" if key not in after else "confidence"
        if change != "confidence" or confidences[0] != confidences[1]:
            block, rule = after.get(key) or before[key]
            text = "never " * rule.never + rule.text
            place = {"file": block.file, "line": rule.line}
            is_drift = None not in confidences and round(abs(confidences[0] - confidences[1]), 6) < _DRIFT
            changes.append(
                {
                    "category": block.category,
                    "change": change,
                    "text": text,
                    "confidence": confidences,
                    "is_drift": is_drift,
                    **place,
                }
            )
            claim = max(side[key].rule.strength for side in (before, after) if key in side)
            strongest[block.category, is_drift] = max(strongest.get((block.category, is_drift), 0), claim)
    return sorted(changes, key=lambda each: (each["is_drift"], -strongest[each["category"], each["is_drift"]]))


def _changed_tags(taggers: list[Tagger], documents: Sequence[Document]) -> dict[str, Any]:
    moves: dict[str, dict[str, list[str | int]]] = defaultdict(lambda: {"gained": [], "lost": []})
    changed, taxonomies = [], [tagger.model.taxonomy for tagger in taggers]
    for batch in batches(Resolver.for_rules(taxonomies[1], taggers[1].model.settings).resolve(documents)):
        results = (tagger.tag_batch([document.content for document in batch]) for tagger in taggers)
        for document, *tags in zip(batch, *results, strict=True):
            before, after = ({tag.category for tag in each} for each in tags)
            for category in before ^ after:
                moves[category]["gained" if category in after else "lost"].append(document.id)
            if before != after:
                changed.append(_changed_document(document, before, after, taxonomies))
    reports = [assess(tagger, documents) for tagger in taggers] if any(d.labels is not None for d in documents) else []
    f1 = [{row["category"]: row["f1"] for row in report["categories"]} for report in reports]
    return {
        "documents": len(documents),
        "model_labelled_documents": reports[0]["model_labelled_documents"] if reports else 0,
        "changed_documents": sorted(changed, key=lambda each: _VERDICTS.index(each["verdict"])),
        "f1": {kind: [report[f"{kind}_f1"] for report in reports] for kind in ("micro", "macro")} if reports else None,
        "tags": [
            {"category": category, **moves[category], "f1": [each.get(category, 0.0) for each in f1] or None}
            for category in sorted(moves, key=lambda each: (-sum(map(len, moves[each].values())), each))
        ],
    }


def _changed_document(
    document: Document, before: set[str], after: set[str], taxonomies: list[Taxonomy]
) -> dict[str, Any]:
    """Whether each change is right is None for a document without labels."""
    old, new = taxonomies

    def moves(categories: set[str], taxonomy: Taxonomy, is_gain: bool) -> list[dict[str, Any]]:
        labels = (taxonomy.number[label] for label in document.labels or () if label in taxonomy.number)
        true = {taxonomy.ids[category] for category in taxonomy.with_ancestors(labels)}
        deepest_first = sorted(categories, key=lambda each: (-taxonomy.levels[taxonomy.number[each]], each))
        return [
            {"category": each, "is_right": None if document.labels is None else (each in true) == is_gain}
            for each in deepest_first
        ]

    gained, lost = moves(after - before, new, True), moves(before - after, old, False)
    outcomes = {move["is_right"] for move in gained + lost}
    verdict = "mixed" if len(outcomes) > 1 else {True: "better", False: "worse", None: None}[outcomes.pop()]
    text = " ".join(whole_text(document.content)[: 4 * _EXCERPT].split())
    excerpt = text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
    return {"id": document.id, "text": excerpt, "verdict": verdict, "gained": gained, "lost": lost}
