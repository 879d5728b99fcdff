"""What the page can ask of the workbench. Each public method of `Calls` is one call, and returns JSON."""

from itertools import count, islice
from typing import Any

from ...dsl.errors import Diagnostic, InputError
from ...dsl.native.arrays import list_of
from ...dsl.text.fields import Content
from ..advice.fix import effect_figures, fixes
from ..advice.picking import picks
from ..advice.search import search
from ..advice.suggestions import starters, suggestions
from ..bench import Bench
from ..editing.edits import Edit
from . import views
from .retraining import Retraining

_PAGE = 20


class Calls:
    """For one thread at a time. Categories are given by id, and documents by number. Raises InputError."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._retraining = bench, Retraining(bench)
        self._queue, self._picks, self._picked_for = list[int](), iter(list[int]()), None

    def status(self) -> dict[str, Any]:
        """Also takes in what other programs have changed."""
        bench = self._bench
        if not self._retraining.is_running:
            bench.refresh()
        return {
            "edition": bench.edition,
            "changes": [
                {"edits": [e._asdict() for e in c.edits], "corrections": c.corrections, "former": c.former}
                for c in bench.draft
            ],
            "can_undo": bench.can_undo,
            "saved": bench.saved.f1(),
            "now": bench.now.f1(),
            "faults": [*map(str, bench.faults), *filter(None, [bench.draft_fault])],
            "training": self._retraining.state,
        }

    def overview(self) -> dict[str, Any]:
        return views.overview(self._bench)

    def coding(self, may_compile: bool = False) -> dict[str, Any]:
        return views.coding_view(self._bench, may_compile)

    def category(self, category: str) -> dict[str, Any]:
        return views.category_view(self._bench, self._bench.category(category))[0]

    def documents(self, name: str, page: int, category: str | None = None) -> dict[str, Any]:
        """A page of one of a category's lists; or, without a category, of one of the whole corpus's."""
        bench = self._bench
        if category is None:
            numbers, marked = views.CORPUS_LISTS[name](bench) if name in views.CORPUS_LISTS else [], None
        else:
            numbers = views.category_view(bench, bench.category(category))[1].get(name, [])
            marked = bench.taxonomy.with_descendants(bench.category(category))
        listed = list(map(int, numbers[page * _PAGE : (page + 1) * _PAGE]))
        return {"total": len(numbers), "size": _PAGE, "documents": views.documents_view(bench, listed, marked)}

    def document(self, number: int) -> dict[str, Any]:
        return views.documents_view(self._bench, [self._known(number)], None)[0]

    def next_to_label(self, skipped: list[int]) -> dict[str, Any] | None:
        """The most useful document that nobody has labelled. The order is made afresh after each training."""
        bench = self._bench
        if self._picked_for is not bench.compiled:
            self._queue, self._picks, self._picked_for = [], picks(bench), bench.compiled
        for place in count():
            self._queue += islice(self._picks, int(place == len(self._queue)))
            if place == len(self._queue):
                break
            if not bench.now.truth.is_real[number := self._queue[place]] and number not in skipped:
                return self.document(number)
        return None

    def search(self, category: str, code: str) -> dict[str, Any]:
        return search(self._bench, code, self._bench.category(category), _PAGE)

    def advice(self, category: str, code: str, old: str | None) -> dict[str, Any]:
        """Terms for a typed rule, and what the rule would do to the tags in place of the old one."""
        bench, edit = self._bench, self._edit(category, old, code)
        effect = effect_figures(bench, bench.now.effect_of(bench.now.version.edited([edit])))
        return suggestions(bench, bench.rule(code).expression, bench.category(category)) | effect

    def starters(self, category: str) -> list[dict[str, Any]]:
        return starters(self._bench, self._bench.category(category))

    def explain(self, content: Content, wanted: list[str] | None = None) -> dict[str, Any]:
        """Where the text's right categories are known, it is their absence that is explained."""
        version = self._bench.now.version
        result = version.explain(content)
        if wanted is not None:
            result["missing"] = version.explain(content, list(map(self._bench.category, wanted)))["missing"] * bool(
                wanted
            )
        return result

    def fixes(self, content: Content, wanted: list[str]) -> dict[str, Any]:
        return fixes(self._bench, content, list(map(self._bench.category, wanted)))

    def edit(self, edits: list[dict[str, Any]]) -> None:
        self._bench.change([self._edit(**each) for each in edits])

    def relabel(self, number: int, labels: list[str]) -> None:
        categories = sorted(set(map(self._bench.category, labels)))
        truth = self._bench.now.truth
        if not truth.is_real[self._known(number)] or categories != sorted(set(list_of(truth.given, number))):
            self._bench.change(labels={number: categories})

    def discard(self, place: int, edition: int) -> None:
        """`edition` is the one that the page shows, in which the change has this place."""
        if edition != self._bench.edition:
            raise InputError(Diagnostic("changed", "the list has changed meanwhile", fix="look at it again"))
        self._bench.discard(place)

    def undo(self) -> None:
        self._refuse_while_training()
        self._bench.undo()

    def save(self) -> None:
        self._refuse_while_training()
        self._bench.save()

    def retrain(self) -> None:
        self.save()
        self._retraining.start()

    def _edit(self, category: str, old: str | None, new: str | None) -> Edit:
        """The edit, with its new rule as it was typed. A faulty one is refused."""
        new = new and new.strip()
        if new and not new.startswith("test "):
            self._bench.rule(new)
        elif new and len(new.splitlines()) > 1:
            raise InputError(Diagnostic("expression", "a test takes one line"))
        return Edit(self._bench.taxonomy.ids[self._bench.category(category)], old, new)

    def _known(self, number: int) -> int:
        if number not in range(len(self._bench.index)):
            raise InputError(Diagnostic("document", "the corpus has no such document"))
        return number

    def _refuse_while_training(self) -> None:
        if self._retraining.is_running:
            raise InputError(
                Diagnostic("busy", "the folder is being retrained", fix="your changes are kept; wait for it")
            )
