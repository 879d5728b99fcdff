"""The report: every view of the workbench that needs no server, worked out in advance."""

import hashlib
from typing import Any

from ...corpus.documents.corrections import correction_of
from ...dsl.native.arrays import Array
from ..bench import Bench
from .views import CORPUS_LISTS, category_view, coding_view, documents_view, overview, rule_lists, rules_of

_MOST_LISTED, _MOST_OF_CORPUS, _MOST_DOCUMENTS, _LONGEST_TEXT = 25, 200, 20_000, 1500


def snapshot(bench: Bench, training: Bench | None) -> dict[str, Any]:
    """With `training`, the same rules beside another corpus, each rule also has its precision there."""
    kept, categories, numbers = set[int](), [], range(len(bench.taxonomy.ids))

    def held(lists: dict[str, Array], most: int = _MOST_LISTED) -> dict[str, tuple[int, list[int]]]:
        """Each list's size, and those of its first documents that the report has room for."""
        firsts = {name: each[:most].tolist() for name, each in lists.items() if len(each)}
        kept.update(*firsts.values() if len(kept) < _MOST_DOCUMENTS else ())
        return {name: (len(lists[name]), [each for each in own if each in kept]) for name, own in firsts.items()}

    of_corpus = held({name: find(bench) for name, find in CORPUS_LISTS.items()}, _MOST_OF_CORPUS)
    for category, of_rules in zip(numbers, rule_lists(bench, numbers), strict=True):
        view, lists = category_view(bench, category)
        for row, (_, rule) in zip(view["rules"], rules_of(bench, category), strict=True):
            if training:
                found = training.now.truth.split(training.index.matches(rule.expression), category)
                row["training"] = list(map(len, found))
        categories.append(view | {"lists": held(lists), "rule_lists": {r: held(each) for r, each in of_rules.items()}})
    return {
        "corpus": hashlib.sha256(bench.index.store.digests.data).hexdigest()[:16],
        "overview": overview(bench),
        "coding": coding_view(bench),
        "categories": categories,
        "lists": of_corpus,
        "documents": {str(each["number"]): _cut(bench, each) for each in documents_view(bench, sorted(kept), None)},
    }


def _cut(bench: Bench, document: dict[str, Any]) -> dict[str, Any]:
    """A document with the start of its text, and what a correction needs in order to find it."""
    fields = {n: text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT) for n, text in document["fields"].items()}
    marks = [(*rule, [each for each in spans if each[2] <= _LONGEST_TEXT][:5]) for *rule, spans in document["marks"]]
    correction = correction_of(bench.index.store.document(document["number"]), [], bench.compiled.folder)
    return document | {"fields": fields, "marks": marks, "correction": correction}
