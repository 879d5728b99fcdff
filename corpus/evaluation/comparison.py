"""What changes between two rule sets: what `taxorule diff` reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...dsl import Tagger
from ...dsl.compiler.compile import compile_rule_set
from ...dsl.compiler.model import Model
from ...dsl.folder.rule_set import RuleSet
from ...dsl.folder.taxonomy import Taxonomy, build_taxonomy
from ...dsl.language.canonical import Forms
from ...dsl.native.arrays import Lists
from ...dsl.text.fields import excerpt
from ...dsl.tools.check import LocatedRule, located_rules
from ..documents.document import Document, batches
from ..documents.resolving import Resolver, true_categories
from .assessment import assess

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
    placed = [{(block.category, block.file, block.line): block.cues for block in each.blocks} for each in (old, new)]
    differing = ([(at[0], own) for at, own in a.items() if own != b.get(at)] for a, b in (placed, placed[::-1]))
    cues = [Counter((category, *cue[:2], cue.is_tied) for category, own in each for cue in own) for each in differing]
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
            is_drift = None not in confidences and round(abs(confidences[0] - confidences[1]), 6) < _DRIFT
            row = {"category": block.category, "change": change, "text": text, "confidence": confidences}
            changes.append(row | {"is_drift": is_drift, "file": block.file, "line": rule.line})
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
        true = {taxonomy.ids[category] for category in true_categories(document, taxonomy)}
        deepest_first = sorted(categories, key=lambda each: (-taxonomy.levels[taxonomy.number[each]], each))
        return [
            {"category": each, "is_right": None if document.labels is None else (each in true) == is_gain}
            for each in deepest_first
        ]

    gained, lost = moves(after - before, new, True), moves(before - after, old, False)
    outcomes = {move["is_right"] for move in gained + lost}
    verdict = "mixed" if len(outcomes) > 1 else {True: "better", False: "worse", None: None}[outcomes.pop()]
    text = excerpt(document.content, _EXCERPT)
    return {"id": document.id, "text": text, "verdict": verdict, "gained": gained, "lost": lost}


def new_ids(old: RuleSet, new: RuleSet) -> dict[str, str]:
    """The later id for each earlier one that was only renamed. A merge is a real change, and is left out."""
    was, now = old.taxonomy.number, new.taxonomy.number
    moved = {a: b for a, b in new.settings.renamed.items() if a in was and a not in now and b in now and b not in was}
    sources = Counter(moved.values())
    return {former: present for former, present in moved.items() if sources[present] == 1}


def with_new_ids(old: RuleSet, moved: dict[str, str]) -> RuleSet:
    def present(category: str) -> str:
        return moved.get(category, category)

    edges = [e._replace(category=present(e.category), parent=present(e.parent)) for e in old.taxonomy.edges()]
    taxonomy, weights, neighbours = build_taxonomy(edges, ""), old.weights, old.neighbours
    numbers = np.array([taxonomy.number[present(each)] for each in old.taxonomy.ids], np.int32)
    order = np.argsort(numbers)
    return RuleSet(
        replace(old.settings, renamed={a: present(b) for a, b in old.settings.renamed.items()} | moved),
        taxonomy,
        [replace(block, category=present(block.category)) for block in old.blocks],
        weights
        and weights._replace(seen=weights.seen[order], table=weights.table[order], fitted=weights.fitted[order]),
        neighbours and neighbours._replace(labels=Lists(neighbours.labels.starts, numbers[neighbours.labels.items])),
    )
