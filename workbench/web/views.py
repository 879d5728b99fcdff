"""What each view of the page shows, as JSON. The workbench asks for one at a time, and the report holds them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dsl.engine.decide import Selection
from ...dsl.folder.record import baseline_in
from ...dsl.language.printer import term_text
from ...dsl.language.syntax import Rule
from ...dsl.native.arrays import Array, row_of_each, take_lists
from ...trainer.evaluation.coding import TOP, Coding
from ...trainer.retraining.corpus_change import share_present
from ..advice.search import commonest, marks_of, shown
from ..bench import Bench
from ..editing.edits import code_of

_MOST_CUES = 30
_MOST_RANKED = 10_000  # documents; an even spread of so many tells a share to within a point


def overview(bench: Bench) -> dict[str, Any]:
    """The taxonomy, with each category's counts of true, given and right tags among the labelled documents."""
    now, taxonomy = bench.now, bench.taxonomy
    counts = np.array([*now.outcomes, np.bincount(now.tags.items, minlength=len(taxonomy.ids))]).T.tolist()
    return {
        "folder": bench.path.resolve().name,
        "revision": bench.compiled.tagger.revision,
        "documents": len(bench.index),
        "labelled": int(now.truth.is_labelled.sum()),
        "model_labelled": now.truth.model_labelled,
        "learned_from_model": bench.compiled.rule_set.settings.model_labelled,
        "is_training_corpus": share_present(bench.compiled.witnesses, bench.index.store.checksums) >= 0.5,
        "unknown": sorted(now.truth.unknown),
        "f1": now.f1(),
        "categories": list(zip(taxonomy.ids, taxonomy.names, taxonomy.parents, counts, strict=True)),
    }


def rules_of(bench: Bench, category: int) -> list[tuple[str, Rule]]:
    """A category's rules, each after its file. A view refers to a rule by its place in this list."""
    blocks = bench.now.version.blocks(bench.taxonomy.ids[category])
    return [(block.file, rule) for block in blocks for rule in block.rules]


def category_view(bench: Bench, category: int) -> tuple[dict[str, Any], dict[str, Array]]:
    """A category's rules and cues; and the lists of documents that its page leads to, by their names."""
    now, truth = bench.now, bench.now.truth
    tagged, rules = now.tagged(category), []
    right, wrong = truth.split(tagged, category)
    missed = np.setdiff1d(truth.members(category), right, assume_unique=True)
    lists = {"tagged": tagged, "right": right, "wrong": wrong, "missed": missed}
    for place, (file, rule) in enumerate(rules_of(bench, category)):
        found = bench.index.matches(rule.expression)
        own = dict(zip(("matches", "right", "wrong"), (found, *truth.split(found, category)), strict=True))
        lists |= {f"{kind}-{place}": numbers for kind, numbers in own.items()}
        rules.append(
            {"code": code_of(rule), "never": rule.never, "file": file, "line": rule.line}
            | {kind: len(numbers) for kind, numbers in own.items()}
            | {"is_editable": file in now.version.texts, "labels": _labels(bench, own["wrong"])}
        )
    blocks = bench.compiled.blocks.get(bench.taxonomy.ids[category], [])
    cues = sorted((cue for block in blocks for cue in block.cues), key=lambda cue: -abs(cue.weight))[:_MOST_CUES]
    view = {
        "rules": rules,
        "cues": [(term_text(cue.term) + " (with its rule)" * cue.is_tied, cue.weight) for cue in cues],
        "sizes": {name: len(numbers) for name, numbers in lists.items()},
        "labelled_instead": _labels(bench, wrong),
        "tagged_instead": commonest(bench, _most_specific_wrong_tags(bench, missed)),
    }
    return view, lists


def _labels(bench: Bench, documents: Array) -> list[tuple[str, int]]:
    return commonest(bench, take_lists(bench.now.truth.given, documents).items) if len(documents) else []


def _most_specific_wrong_tags(bench: Bench, documents: Array) -> Array:
    tags = take_lists(bench.now.tags, documents).items
    is_right = take_lists(bench.now.tags._replace(items=bench.now.is_right), documents).items
    is_leaf = take_lists(bench.now.tags._replace(items=bench.now.is_most_specific), documents).items
    return tags[is_leaf & ~is_right]


def doubts(bench: Bench) -> Array:
    """The labelled documents with a tag that their labels lack: the surest first, and sooner if a label was missed."""
    now, merits = bench.now, np.zeros(len(bench.index))
    is_doubt = ~now.is_right & now.is_most_specific & now.truth.is_labelled[now.owners]
    np.maximum.at(merits, now.owners[is_doubt], now.scores.scores[is_doubt])
    found = np.bincount(now.owners[now.is_right], minlength=len(merits))
    merits *= 1 + (found < np.bincount(row_of_each(now.truth.true.starts), minlength=len(merits)))
    merits[now.truth.corrected] = 0
    return np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]


def untagged(bench: Bench) -> Array:
    """The documents that have neither labels nor a tag."""
    return np.flatnonzero((np.diff(bench.now.tags.starts) == 0) & ~bench.now.truth.is_labelled)


CORPUS_LISTS = {"doubts": doubts, "untagged": untagged}
"""The lists of documents that belong to no category's page, by their names."""


def documents_view(bench: Bench, numbers: Sequence[int], categories: set[int] | None) -> list[dict[str, Any]]:
    """Documents, each with the category, the place and the spans of each rule that fires on it.

    Only the rules of `categories` are tried; or, with None, all.
    """
    documents = [shown(bench, number) for number in numbers]
    contents = [each["fields"] for each in documents]
    concerned = set[int]().union(*map(bench.now.version.concerned, contents))
    rules = [
        (category, place, rule)
        for category in sorted(concerned if categories is None else concerned & categories)
        for place, (_, rule) in enumerate(rules_of(bench, category))
    ]
    for document, marks in zip(
        documents, marks_of(bench, [each[2].expression for each in rules], contents), strict=True
    ):
        document["marks"] = [(*rules[i][:2], [tuple(span) for span in spans]) for i, spans in marks.items()]
    return documents


def coding_view(bench: Bench, may_compile: bool) -> dict[str, Any]:
    """How much can be automated. On the training's own documents, that is what training measured on held-out ones."""
    now, store = bench.now, bench.index.store
    baseline = baseline_in(bench.compiled.rule_set.settings.record)
    if baseline and share_present(bench.compiled.witnesses, store.checksums) >= 0.5:
        return {"source": "held out", "documents": baseline.documents, **baseline.coding}
    if now.version.changed and not may_compile:
        return {"source": "outdated"}
    numbers, coding = np.flatnonzero(now.truth.is_labelled), Coding()
    numbers, first = numbers[:: len(numbers) // _MOST_RANKED + 1], 0
    for part in now.version.whole.slices(store.contents(numbers), Selection(regions=False, top=TOP)):
        assert part.ranked, "it was asked for"
        rows = numbers[first : (first := first + len(part.ranked.starts) - 1)]
        coding.add(part.ranked, take_lists(now.truth.true, rows))
    return {"source": "corpus", "documents": len(numbers), **coding.figures()}
