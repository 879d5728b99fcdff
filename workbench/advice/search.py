"""What an expression matches in a corpus, and how well."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dsl.language.syntax import Expression, Rule
from ...dsl.native.arrays import Array, list_of, take_lists
from ...dsl.tagging.probe import probe
from ...dsl.tagging.reasons import Span, plain
from ...dsl.text.fields import TEXT_FIELD, Content
from ..bench import Bench
from ..editing.edits import code_of

_MOST_MARKS, _MOST_COUNTED = 30, 5


def measures(bench: Bench, found: Array, category: int | None) -> dict[str, Any]:
    """The figures of some matches. All but `matches` are None without a category, and most without labels."""
    truth, figures = bench.now.truth, dict.fromkeys(("right", "wrong", "precision", "recall", "f1", "adds"))
    figures |= {"matches": len(found), "labels": commonest(bench, take_lists(truth.given, found).items)}
    if category is None:
        return figures
    new = found[~np.isin(found, bench.now.tagged(category), kind="table")] if len(found) else found
    figures["adds"] = {"matches": len(new), "right": None, "wrong": None}
    if truth.is_labelled.any():
        (right, wrong), size = map(len, truth.split(found, category)), len(truth.members(category))
        figures["adds"] |= dict(zip(("right", "wrong"), map(len, truth.split(new, category)), strict=True))
        figures |= {"right": right, "wrong": wrong, "precision": right / max(right + wrong, 1)}
        figures |= {"recall": right / max(size, 1), "f1": 2 * right / max(right + wrong + size, 1)}
    return figures


def twin_of(bench: Bench, typed: Rule, category: int) -> str | None:
    """The code of the category's rule, if any, that matches just the documents that a typed one does."""
    found, own = bench.index.matches(typed.expression), bench.now.version.rules(category)
    twins = (rule for rule in own if np.array_equal(bench.index.matches(rule.expression), found))
    return next((code_of(rule) for rule in twins if rule.never == typed.never and len(found)), None)


def commonest(bench: Bench, categories: Array) -> list[tuple[str, int]]:
    """The few that occur most often, each with its count."""
    counts = np.bincount(categories)
    top = np.argsort(-counts, kind="stable")[:_MOST_COUNTED].tolist()
    return [(bench.taxonomy.ids[category], int(counts[category])) for category in top if counts[category]]


def marks_of(bench: Bench, expressions: Sequence[Expression], contents: list[Content]) -> list[dict[int, list[Span]]]:
    """For each document, and each expression that fires on it, where its terms are."""
    tagged = probe(expressions, bench.compiled.rule_set.settings.analysis).tag_batch(contents, reasons=True)
    return [{int(t.category): t.reasons.rules[0].spans[:_MOST_MARKS] for t in tags if t.reasons} for tags in tagged]


def shown(bench: Bench, number: int) -> dict[str, Any]:
    """A document with its labels and its most specific tags."""
    (identifier, content, *_), now, ids = bench.index.store.document(number), bench.now, bench.taxonomy.ids
    fields = {TEXT_FIELD: content} if isinstance(content, str) else {n.casefold(): text for n, text in content.items()}
    tags, true = list_of(now.tags, number), list_of(now.truth.true, number)
    is_labelled = bool(now.truth.is_labelled[number])
    return {
        "number": number,
        "key": bench.index.store.key_of(number),
        "is_corrected": number in now.truth.corrected,
        "id": identifier,
        "fields": fields,
        "labels": [ids[each] for each in dict.fromkeys(list_of(now.truth.given, number))] if is_labelled else None,
        "tags": [(ids[each], each in true if is_labelled else None) for each in bench.taxonomy.most_specific(tags)],
    }


def search(bench: Bench, code: str, category: int | None, limit: int) -> dict[str, Any]:
    """What `taxorule search` reports, but for the suggestions. With a category, half the documents are wrong ones."""
    expression = bench.rule(code).expression
    found = listed = bench.index.matches(expression)
    if category is not None:
        wrong = bench.now.truth.split(found, category)[1]
        rest = np.setdiff1d(found, wrong, assume_unique=True)[:limit]
        listed = np.append(wrong[: max(limit // 2, limit - len(rest))], rest)
    documents = [shown(bench, number) for number in listed[:limit].tolist()]
    for document, marks in zip(documents, marks_of(bench, [expression], [d["fields"] for d in documents]), strict=True):
        document["spans"] = plain(marks[0])
        is_judged = category is not None and document["labels"] is not None
        document["is_right"] = category in list_of(bench.now.truth.true, document["number"]) if is_judged else None
    corpus = {"of": len(bench.index), "model_labelled": bench.now.truth.model_labelled}
    return measures(bench, found, category) | corpus | {"documents": documents}
