"""The report: every view of the workbench that needs no server, worked out in advance."""

import hashlib
from typing import Any

from ...trainer.corpus.corrections import correction_of
from ..bench import Bench
from .views import CORPUS_LISTS, category_view, coding_view, documents_view, overview, rules_of

_MOST_LISTED, _MOST_OF_CORPUS, _MOST_DOCUMENTS, _LONGEST_TEXT = 25, 200, 20_000, 1500


def snapshot(bench: Bench, training: Bench | None) -> dict[str, Any]:
    """With `training`, the same rules beside another corpus, each rule also has its figures there."""
    whole, categories = {name: find(bench) for name, find in CORPUS_LISTS.items()}, []
    of_corpus = {name: {"total": len(each), "numbers": each[:_MOST_OF_CORPUS].tolist()} for name, each in whole.items()}
    kept = {number for each in of_corpus.values() for number in each["numbers"]}
    for category in range(len(bench.taxonomy.ids)):
        view, lists = category_view(bench, category)
        firsts = {name: numbers[:_MOST_LISTED].tolist() for name, numbers in lists.items() if len(numbers)}
        kept.update(*firsts.values() if len(kept) < _MOST_DOCUMENTS else ())
        view["lists"] = {name: [each for each in numbers if each in kept] for name, numbers in firsts.items()}
        for row, (_, rule) in zip(view["rules"], rules_of(bench, category), strict=True):
            if training:
                row["training"] = list(
                    map(len, training.now.truth.split(training.index.matches(rule.expression), category))
                )
        categories.append(view)
    return {
        "corpus": hashlib.sha256(bench.index.store.digests.data).hexdigest()[:16],
        "overview": overview(bench),
        "coding": coding_view(bench, True),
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
