"""Finds where two branches changed the same rule, cue, list or test in different ways, and marks that in the files."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from ..editing.branches import Edit, Edits, Key, edits_of, key_of, meaning_of
from ..editing.edited import EditedFolder
from ..language.outline import Item
from ..language.syntax import asked_terms
from ..tools.formatter import INDENT
from .git import marked

_Subject = tuple[str, str, frozenset[object]]  # a category, a kind of line, and what such lines are about


class Conflict(NamedTuple):
    """The lines that each side has and the other lacks. A side that deleted a line may have none."""

    ours: list[Edit]
    theirs: list[Edit]


def find_conflicts(
    folder: EditedFolder, base: Edits, ours: Edits, theirs: Edits, renamed: Mapping[str, str]
) -> list[Conflict]:
    """`renamed` has the present id of each category that either side renamed."""
    left, right = (_changes(folder, base, side, renamed) for side in (ours, theirs))
    found = list[Conflict]()
    for subject in (each for each in left if each in right):
        if _meanings(folder, left[subject]) != _meanings(folder, right[subject]):
            our_keys, their_keys = ({edit.key for edit in side[subject]} for side in (left, right))
            only_ours = [edit for edit in left[subject] if edit.key not in their_keys]
            found.append(Conflict(only_ours, [edit for edit in right[subject] if edit.key not in our_keys]))
    return found


def mark_conflicts(folder: EditedFolder, conflicts: list[Conflict], settled: Container[str]) -> None:
    """Put markers around the lines of each conflict, unless a person has removed one or `settled` their file."""
    present = {edit.key: edit for edit in edits_of(folder).lines}
    for conflict in conflicts:
        if not all(edit.key in present for side in conflict for edit in side):
            continue
        sides = [[present[edit.key] for edit in side] for side in conflict]
        written = [edit for side in sides for edit in side if edit.file]
        if not written or all(edit.file in settled for edit in written):
            continue
        # What only the ledger or a file of cues shows is given as a comment.
        texts = ([x if e.file else f"{INDENT}# {x.strip()}" for e in side for x in e.item.lines] for side in sides)
        hunk = [Item("comment", marked(*texts), written[0].item.category)]
        for edit in written:
            block = next(block for block in folder.rules.files[edit.file] if edit.item in block)
            place = block.index(edit.item)
            block[place : place + 1], hunk = hunk, []
            present.pop(key_of(folder, edit.item), None)


def _changes(folder: EditedFolder, base: Edits, side: Edits, renamed: Mapping[str, str]) -> dict[_Subject, list[Edit]]:
    """For all that a side changed, its new lines. A new rule also stands for each deleted one whose word it shares."""

    def subjects(edits: Edits, but: Container[Key]) -> Iterator[tuple[_Subject, Edit]]:
        for edit in edits.lines:
            if edit.key not in but and (about := _about(folder, edit.item)):
                category = "" if edit.item.kind == "list" else edit.item.category
                yield (renamed.get(category, category), *about), edit

    added, changes = list(subjects(side, base.keys)), defaultdict[_Subject, list[Edit]](list)
    deleted = [subject for subject, edit in subjects(base, side.keys) if edit.item.kind not in ("reject", "ban")]
    deleted += (subject for subject, edit in added if edit.item.kind == "reject")
    by_kind = defaultdict[tuple[str, str], list[tuple[_Subject, Edit]]](list)
    for subject, edit in added:
        changes[subject].append(edit)
        by_kind[subject[:2]].append((subject, edit))
    for old in dict.fromkeys(deleted):
        changes[old] += (e for new, e in by_kind[old[:2]] if new != old and new[2] & old[2] and e.item.kind == "rule")
    return changes


def _about(folder: EditedFolder, item: Item) -> tuple[str, frozenset[object]] | None:
    """A rule is about the words that it asks for, in whatever phrase, field or spelling."""
    match item.kind:
        case "rule" | "reject":
            words = (word.strip("=*").lower() for term in asked_terms(item.value.expression) for word in term.words)
            about = frozenset(folder.forms[word] for word in words if word) or [folder.forms.of(item.value.expression)]
            return "never" if item.value.never else "rule", frozenset(about)
        case "cue" | "ban":
            return "cue", frozenset([folder.forms.of(item.value.term if item.kind == "cue" else item.value)])
        case "list":
            return "list", frozenset([item.value.name])
        case "test":
            return "test", frozenset([tuple(item.value.fields.items())])
    return None


def _meanings(folder: EditedFolder, edits: list[Edit]) -> set[object]:
    """What some lines say, whatever their comments. A rejection says as much as no line."""

    def meaning(item: Item) -> object:
        if item.kind == "rule":
            return meaning_of(folder, item)
        return "".join("".join(item.lines).removesuffix(item.comment).split())

    return {meaning(edit.item) for edit in edits if edit.item.kind not in ("reject", "ban")}
