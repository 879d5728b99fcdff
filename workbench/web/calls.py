"""What the page can ask of the workbench. Each public method of `Calls` is one call, and returns JSON."""

from typing import Any

from ...dsl.errors import input_error
from ...dsl.text.fields import Content
from ..advice.effects import effect_figures
from ..advice.fix import fixes
from ..advice.queue import Queue
from ..advice.search import search
from ..advice.suggestions import starters, suggestions
from ..bench import Bench
from ..editing.draft import Change
from ..editing.edits import Edit
from ..history import History, Save
from . import views
from .page import page_of
from .report import snapshot
from .retraining import Retraining

_PAGE = 20


class Calls:
    """For one thread at a time. Categories are given by id, and documents by key. Raises InputError.

    A call that changes something names its target, so that a repeat of it does nothing.
    """

    def __init__(self, bench: Bench) -> None:
        self._bench, self._retraining = bench, Retraining(bench)
        self._history, self._queue = History(bench), Queue(bench)

    def status(self) -> dict[str, Any]:
        """Also takes in what other programs have changed."""
        bench = self._bench
        if not self._retraining.is_running:
            bench.refresh()
        return {
            "edition": bench.edition,
            "changes": list(map(self._step, bench.draft)),
            "undo": self._step(self._history.last),
            "redo": self._step(self._history.last_undone),
            "saved": bench.saved.f1(),
            "now": bench.now.f1(),
            "faults": list(map(str, bench.faults)),
            "training": self._retraining.state,
        }

    def overview(self) -> dict[str, Any]:
        return views.overview(self._bench)

    def coding(self) -> dict[str, Any]:
        return views.coding_view(self._bench)

    def category(self, category: str) -> dict[str, Any]:
        return views.category_view(self._bench, self._bench.category(category))[0]

    def stakes(self, category: str) -> dict[str, dict[str, int]]:
        """By rule: the sizes of its lists."""
        (lists,) = views.rule_lists(self._bench, [self._bench.category(category)])
        return {rule: {name: len(each) for name, each in own.items()} for rule, own in lists.items()}

    def documents(self, name: str, page: int, category: str | None = None, rule: str | None = None) -> dict[str, Any]:
        """A page of one of a rule's lists, of a category's, or of the whole corpus's."""
        bench = self._bench
        if category is None:
            numbers, marked = views.CORPUS_LISTS[name](bench) if name in views.CORPUS_LISTS else [], None
        else:
            number = bench.category(category)
            of_rule = views.rule_lists(bench, [number])[0].get(rule, {}) if rule else {}
            lists = of_rule if rule else views.category_view(bench, number)[1]
            numbers, marked = lists.get(name, []), bench.taxonomy.with_descendants(number)
        listed = list(map(int, numbers[page * _PAGE : (page + 1) * _PAGE]))
        return {"total": len(numbers), "size": _PAGE, "documents": views.documents_view(bench, listed, marked)}

    def document(self, key: str) -> dict[str, Any]:
        return views.documents_view(self._bench, [self._number(key)], None)[0]

    def next_to_code(self, skipped: list[str]) -> str | None:
        store = self._bench.index.store
        number = self._queue.next([each for each in map(store.number_of, skipped) if each is not None])
        return None if number is None else store.key_of(number)

    def progress(self) -> dict[str, int]:
        truth = self._bench.now.truth
        return {"waiting": int(self._queue.waiting().sum()), "coded": len(truth.corrected)}

    def question(self, key: str) -> dict[str, Any]:
        return self._queue.question(self._number(key))

    def search(self, category: str, code: str) -> dict[str, Any]:
        return search(self._bench, code, self._bench.category(category), _PAGE)

    def effect(self, category: str, code: str, old: str | None) -> dict[str, Any]:
        """What a typed rule would do to the tags, in place of the old one."""
        now, number = self._bench.now, self._bench.category(category)
        effect = now.effect_of(now.version.edited([self._edit(category, old, code)]))
        return effect_figures(self._bench, effect) | {"right": effect.right[number], "wrong": effect.wrong[number]}

    def suggestions(self, category: str, code: str, old: str | None) -> dict[str, Any]:
        bench, number = self._bench, self._bench.category(category)
        return suggestions(bench, code, number, old) if code.strip() else {"start": starters(bench, number)}

    def explain(self, content: Content, wanted: list[str] | None = None) -> dict[str, Any]:
        """Where the text's right categories are known, it is their absence that is explained."""
        version = self._bench.now.version
        result = version.explain(content)
        if wanted is not None:
            categories = list(map(self._bench.category, wanted))
            result["missing"] = version.explain(content, categories)["missing"] if wanted else []
        return result

    def fixes(self, content: Content, wanted: list[str]) -> dict[str, Any]:
        return fixes(self._bench, content, list(map(self._bench.category, wanted)))

    def report(self) -> str:
        return page_of(snapshot(self._bench, None)).decode()

    def edit(self, edits: list[dict[str, Any]]) -> dict[str, Any] | None:
        """Gives the change, or None if the rules are as the edits ask already."""
        return self._step(self._history.note(self._bench.change([self._edit(**each) for each in edits])))

    def relabel(self, key: str, labels: list[str], confirms: bool = False) -> dict[str, Any] | None:
        """With `confirms`, labels that stay as they were are stored too, since a person has checked them."""
        categories = sorted(set(map(self._bench.category, labels)))
        return self._step(self._history.note(self._bench.relabel(self._number(key), categories, confirms)))

    def undo(self, step: str) -> None:
        self._history.undo(step)

    def redo(self, step: str) -> None:
        self._history.redo(step)

    def keep(self, step: str, theirs: list[str | None]) -> None:
        self._history.keep(step, theirs)

    def save(self) -> None:
        self._refuse_while_training()
        self._history.save()

    def retrain(self) -> None:
        if not self._retraining.is_running:
            self._history.save()
            self._retraining.start()

    def add_category(self, category: str, name: str, parent: str) -> None:
        self._refuse_while_training()
        self._history.add_category(category.strip(), name.strip(), parent and self._id(parent))

    def rename_category(self, category: str, name: str) -> None:
        self._refuse_while_training()
        self._history.rename_category(self._id(category), name.strip())

    def move_category(self, category: str, parents: list[str]) -> None:
        self._refuse_while_training()
        self._history.move_category(self._id(category), list(map(self._id, parents)))

    def _step(self, step: Change | Save | None) -> dict[str, Any] | None:
        if not isinstance(step, Change):
            return step and {"id": step.id, "title": step.title}
        conflict = self._bench.conflicts.get(step.id)
        is_changed = conflict and conflict.code == "changed"
        return {
            "id": step.id,
            "edits": [each._asdict() for each in step.edits],
            "corrections": views.corrections_view(self._bench, step),
            "conflict": conflict and conflict.message,
            "theirs": [self._theirs(each, step) for each in step.edits] if is_changed else None,
        }

    def _theirs(self, edit: Edit, change: Change) -> str | None:
        return self._history.in_its_place(edit, change) if self._bench.now.version.lacks(edit) else edit.old

    def _edit(self, category: str, old: str | None, new: str | None) -> Edit:
        """The edit, with its new rule as it was typed. A faulty one is refused."""
        new = new and new.strip()
        if new and not new.startswith("test "):
            self._bench.rule(new)
        elif new and len(new.splitlines()) > 1:
            raise input_error("expression", "a test takes one line")
        return Edit(self._id(category), old, new or None)

    def _id(self, category: str) -> str:
        return self._bench.taxonomy.ids[self._bench.category(category)]

    def _number(self, key: str) -> int:
        if (number := self._bench.index.store.number_of(key)) is None:
            raise input_error("document", "The corpus has no such document")
        return number

    def _refuse_while_training(self) -> None:
        if self._retraining.is_running:
            message, fix = "The folder is being retrained", "your changes are kept, so wait until it ends"
            raise input_error("busy", message, fix=fix)
