"""Carries people's edits from one version of a trained folder to another."""

from collections import Counter
from collections.abc import Iterator

from ...dsl.language.outline import Item
from .edits import INDENT, LEARNED, NO_RULE, PINNED, EditedFolder
from .figures import MEASURES
from .learned_lines import RULES_FOLDER
from .rule_files import Block, append

_Key = tuple[object, ...]


def carry_edits(base: EditedFolder, ours: EditedFolder, theirs: EditedFolder) -> tuple[int, int]:
    """Make in `ours` the edits that lead from `base` to `theirs`. Gives the numbers of lines added and removed."""
    base_keys, our_keys, their_keys = (
        Counter(_key(side, item) for _, item in _edits(side)) for side in (base, ours, theirs)
    )
    added, removed = their_keys - base_keys - (our_keys - base_keys), base_keys - their_keys - (base_keys - our_keys)
    counts = added.total(), removed.total()
    for name, blocks in ours.rules.files.items():
        for block in blocks:
            for item in [each for each in block if each.role != LEARNED and each.kind != "category"]:
                if not _take(removed, _key(ours, item)):
                    continue
                if item.role == PINNED and _learned_line(theirs, item):  # only its comment went
                    _annotate(item, "")
                else:
                    block.remove(item)
            if block and _is_dropped(name, block, base, theirs):
                block.clear()
    following = None
    for name, item in reversed(list(_edits(theirs))):
        if _take(added, key := _key(theirs, item)):
            _insert(ours, name, item, following)
        following = key
    return counts


def _is_dropped(name: str, block: Block, base: EditedFolder, theirs: EditedFolder) -> bool:
    """Whether the other side deleted this block, and nothing but its heading is left of it."""
    had, has = (any(file == name for file, _ in side.rules.blocks[block[-1].category]) for side in (base, theirs))
    return had and not has and all(item.kind in ("category", "blank") for item in block)


def _learned_line(side: EditedFolder, like: Item) -> Item | None:
    form, items = side.forms.of(like.value.expression), side.rules.items_of(like.category)
    return next((i for i in items if i.role in (LEARNED, PINNED) and side.forms.of(i.value.expression) == form), None)


def _annotate(item: Item, note: str) -> None:
    """Replace what a person wrote after a learned rule's measures."""
    measures = MEASURES.match(item.comment)
    comment = "  ".join(filter(None, (measures and measures.group(), note)))
    item.lines[-1] = f"{item.lines[-1].rstrip().removesuffix(item.comment).rstrip()}  {comment}".rstrip()
    item.comment = comment


def _edits(side: EditedFolder) -> Iterator[tuple[str, Item]]:
    """All that people wrote, each with its file."""
    for name, item in side.rules.items():
        if item.kind != "blank" and item.role != LEARNED and item.lines[0].strip() != NO_RULE:
            yield name, item
    yield from (("", item) for items in side.additions.values() for item in items)


def _key(side: EditedFolder, item: Item) -> _Key:
    """What a line is compared by. It is equal for lines that differ only in what training maintains."""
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
        if item.comment and all(item.comment != each.comment for each in block):
            place = next(i for i, each in enumerate(block) if each.kind == "category")
            if item.comment.startswith(block[place].comment):
                block[place] = item
            else:
                block.insert(place + 1, Item("comment", [INDENT + item.comment], item.category))
        return
    if item.role == PINNED and (own := _learned_line(ours, item)):
        notes = (MEASURES.sub("", each.comment, 1).strip() for each in (own, item))
        _annotate(own, "  ".join(filter(None, dict.fromkeys(notes))))
        own.role = PINNED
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
