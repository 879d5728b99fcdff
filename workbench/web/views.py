"""What each view of the page shows, as JSON. The workbench asks for one at a time, and the report holds them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...corpus.evaluation.coding import TOP, Coding
from ...dsl.folder.record import baseline_in
from ...dsl.folder.weights import fitted_cell
from ...dsl.language.printer import term_text
from ...dsl.language.syntax import Rule
from ...dsl.native.arrays import Array, row_of_each, take_lists, take_rows
from ..advice.effects import preview
from ..advice.search import commonest, marks_of, shown
from ..bench import Bench
from ..editing.draft import Change
from ..editing.edits import code_of
from ..editing.stakes import stakes_of

_MOST_CUES = 30
_SLIGHT_SHARE = 0.05  # of a corpus, that may be training texts without flattering its figures much
_MOST_RANKED = 10_000  # documents; an even spread of so many tells a share to within a point


def overview(bench: Bench) -> dict[str, Any]:
    """The taxonomy, with each category's counts of true, given and right tags among the labelled documents."""
    now, taxonomy = bench.now, bench.taxonomy
    baseline = baseline_in(bench.compiled.rule_set.settings.record)
    share = bench.compiled.trained_share(bench.index.store)
    counts = np.array([*now.outcomes, np.bincount(now.tags.items, minlength=len(taxonomy.ids))]).T.tolist()
    return {
        "folder": bench.path.resolve().name,
        "revision": bench.compiled.tagger.revision,
        "documents": len(bench.index),
        "labelled": int(now.truth.is_labelled.sum()),
        "model_labelled": now.truth.model_labelled,
        "learned_from_model": bench.compiled.rule_set.settings.model_labelled,
        "trained_share": share * (share > _SLIGHT_SHARE),
        "held_out": baseline
        and {"documents": baseline.documents, "f1": baseline.f1, "first": baseline.coding["first_answer"]["share"]},
        "unknown": sorted(now.truth.unknown),
        "f1": now.f1(),
        "categories": list(zip(taxonomy.ids, taxonomy.names, taxonomy.parents, counts, strict=True)),
    }


def rules_of(bench: Bench, category: int) -> list[tuple[str, Rule]]:
    """A category's rules, each after its file. The marks in a document refer to one by its place here."""
    blocks = bench.now.version.blocks(bench.taxonomy.ids[category])
    return [(block.file, rule) for block in blocks for rule in block.rules]


def name_of(rule: Rule) -> str:
    """What a link knows a rule by. Neither its place nor its confidence counts, since training changes those."""
    return " ".join(code_of(rule._replace(confidence=None)).split())


def rule_lists(bench: Bench, categories: Sequence[int]) -> list[dict[str, dict[str, Array]]]:
    """For each category, by the names of its rules: their matches, and the documents whose tags hang on them.

    Without a rule, the tags in `helps` would go wrong, and those in `harms` would come right.
    """
    now, known = bench.now, bench.now.rule_lists
    rules = [(c, rule) for c in categories if c not in known for _, rule in rules_of(bench, c)]
    for (category, rule), decided in zip(rules, stakes_of(now, rules), strict=True):
        helps, harms = now.truth.split(decided, category)[:: -1 if rule.never else 1]
        lists = {"matches": bench.index.matches(rule.expression), "decides": decided, "helps": helps, "harms": harms}
        known.setdefault(category, {}).setdefault(name_of(rule), lists)
    return [known.get(category, {}) for category in categories]


def category_view(bench: Bench, category: int) -> tuple[dict[str, Any], dict[str, Array]]:
    """A category's rules and cues; and the lists of documents that its page leads to, by their names."""
    now, truth = bench.now, bench.now.truth
    right, wrong = truth.split(tagged := now.tagged(category), category)
    missed = np.setdiff1d(truth.members(category), right, assume_unique=True)
    lists = {"tagged": tagged, "right": right, "wrong": wrong, "missed": missed}
    weights = bench.compiled.rule_set.weights
    learned = set(filter(None, weights.fitted[category].split("|"))) if weights else set()
    rules = [
        {"name": name_of(rule), "code": code_of(rule), "never": rule.never, "file": file, "line": rule.line}
        | {"is_editable": file in now.version.files, "is_learned": fitted_cell([rule]) in learned}
        for file, rule in rules_of(bench, category)
    ]
    blocks = bench.compiled.blocks.get(bench.taxonomy.ids[category], [])
    cues = sorted((cue for block in blocks for cue in block.cues), key=lambda cue: -abs(cue.weight))[:_MOST_CUES]
    view = {
        "rules": rules,
        "cues": [(term_text(cue.term) + " (with its rule)" * cue.is_tied, cue.weight) for cue in cues],
        "sizes": {name: len(numbers) for name, numbers in lists.items()},
        "labelled_instead": commonest(bench, take_lists(truth.given, wrong).items),
        "tagged_instead": commonest(bench, _most_specific_wrong_tags(bench, missed)),
    }
    return view, lists


def _most_specific_wrong_tags(bench: Bench, documents: Array) -> Array:
    now, places = bench.now, take_rows(bench.now.tags.starts, documents)[1]
    return now.tags.items[places][now.is_most_specific[places] & ~now.is_right[places]]


def doubts(bench: Bench) -> Array:
    """The labelled documents with a tag that their labels lack: the surest first, and sooner if a label was missed."""
    now, merits = bench.now, np.zeros(len(bench.index))
    is_doubt = ~now.is_right & now.is_label & now.truth.is_labelled[now.owners]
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
    found = marks_of(bench, [rule.expression for _, _, rule in rules], contents)
    for document, marks in zip(documents, found, strict=True):
        document["marks"] = [(*rules[i][:2], [tuple(span) for span in spans]) for i, spans in marks.items()]
    return documents


def corrections_view(bench: Bench, change: Change) -> list[dict[str, Any]]:
    """Each with its labels before and after, and with its document if the corpus has that."""
    found = (bench.index.store.number_of(f"0-{row.get('digest', '')[:12]}") for row in change.corrections)
    documents = (None if number is None else preview(bench, number) for number in found)
    rows = zip(change.corrections, change.former, documents, strict=True)
    return [{"labels": row["labels"], "former": old, "id": row.get("id"), "document": each} for row, old, each in rows]


def coding_view(bench: Bench) -> dict[str, Any]:
    """How much can be automated. On the training's own documents, that is what training measured on held-out ones."""
    now, store = bench.now, bench.index.store
    baseline = baseline_in(bench.compiled.rule_set.settings.record)
    if baseline and bench.compiled.trained_share(store) > _SLIGHT_SHARE:
        return {"source": "held out", "documents": baseline.documents, **baseline.coding}
    numbers, coding = np.flatnonzero(now.truth.is_labelled), Coding()
    numbers = numbers[:: len(numbers) // _MOST_RANKED + 1]
    coding.add(now.version.ranked(store.contents(numbers), TOP), take_lists(now.truth.true, numbers))
    return {"source": "corpus", "documents": len(numbers), **coding.figures()}
