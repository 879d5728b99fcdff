"""Merges two branches' edits of a trained folder. Git cannot, since every retraining rewrites the measures."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...dsl.files import encoded_like
from ...dsl.folder.generated import LEDGER_FILE
from ...dsl.folder.weights import SCORER_FILE
from ...dsl.language.outline import Item
from ..revisions import checked_out, merge_parties
from .edits import LEARNED, MEASURES, NO_RULE, EditedFolder
from .learned_lines import RULES_FOLDER
from .rule_files import Block, append
from .transaction import change_files

_Key = tuple[object, ...]


def merge_branches(path: Path) -> tuple[int, int]:
    """During a git merge, leave our side's files with the other side's edits. Gives the lines added and removed."""
    sides = []
    for revision in merge_parties(path):
        with checked_out(revision, path) as copy:
            sides.append(EditedFolder(copy))
    base, ours, theirs = sides
    before = ours.rules.texts()
    base_keys, our_keys, their_keys = (Counter(_key(side, item) for _, item in _edits(side)) for side in sides)
    added, removed = their_keys - base_keys - (our_keys - base_keys), base_keys - their_keys - (base_keys - our_keys)
    counts = added.total(), removed.total()
    for blocks in ours.rules.files.values():
        for block in blocks:
            block[:] = [
                i for i in block if i.role == LEARNED or i.kind == "category" or not _take(removed, _key(ours, i))
            ]
    following = None
    for name, item in reversed(list(_edits(theirs))):
        if _take(added, key := _key(theirs, item)):
            _insert(ours, name, item, following)
        following = key
    texts = ours.rules.texts()
    generated = {LEDGER_FILE, SCORER_FILE, *(name for side in sides for name in side.cues.files)}
    names = generated | {name for side in sides for name in side.rules.files} | texts.keys()
    touched = (n for n in names if theirs.texts.get(n) != base.texts.get(n) or texts.get(n) != before.get(n))
    results = {name: ours.texts.get(name) if name in generated else texts.get(name) for name in touched}
    change_files(
        path, {name: None if text is None else encoded_like(path / name, text) for name, text in results.items()}
    )
    return counts


def _edits(side: EditedFolder) -> Iterator[tuple[str, Item]]:
    """All that people wrote, each with its file."""
    for name, item in side.rules.items():
        if item.kind != "blank" and item.role != LEARNED and item.lines[0].strip() != NO_RULE:
            yield name, item
    yield from (("", item) for items in side.additions.values() for item in items)


def _key(side: EditedFolder, item: Item) -> _Key:
    """Equal for lines that differ only in what training maintains."""
    if item.kind not in ("rule", "reject"):
        return item.category, *(line.strip() for line in item.lines)
    rule, note = item.value, MEASURES.sub("", item.comment, 1).strip()
    meaning = side.forms.of(rule.expression), rule.never, None if item.role else rule.confidence
    return item.category, item.kind, *meaning, note, *(line.partition("#")[2] for line in item.lines[:-1])


def _take(wanted: Counter[_Key], key: _Key) -> bool:
    wanted[key] -= 1
    return wanted[key] >= 0


def _insert(ours: EditedFolder, name: str, item: Item, following: _Key | None) -> None:
    block = _home(ours, name, item.category)
    if item.kind == "category":
        block[:] = [item if each.kind == "category" else each for each in block]
        return
    if item.kind == "rule":  # it takes the place of the learned line that it was made from
        form = ours.forms.of(item.value.expression)
        for _, each in ours.rules.blocks[item.category]:
            each[:] = [old for old in each if old.role != LEARNED or ours.forms.of(old.value.expression) != form]
    places = (i for i, each in enumerate(block) if _key(ours, each) == following)
    if (place := next(places, None)) is not None and (item.kind == "comment" or block[place].kind != "category"):
        block.insert(place, item)
    else:
        append(block, item)


def _home(ours: EditedFolder, name: str, category: str) -> Block:
    blocks = ours.rules.blocks[category]
    name = name or next((file for file, _ in blocks), f"{RULES_FOLDER}/merged.rules")
    if name not in ours.rules.files:
        ours.rules.add_file(name, [])
    return next((block for file, block in blocks if file == name), None) or (
        ours.rules.new_block(name, category) if category else ours.rules.files[name][0]
    )
