"""Carries people's edits from one version of a trained folder to another."""

from collections import Counter
from typing import NamedTuple

from ..folder.placement import RULES_FOLDER
from ..language.outline import Item
from ..language.rule_files import Block, append
from ..tools.formatter import INDENT
from .edited import LEARNED, MEASURED, NO_RULE, PINNED, EditedFolder
from .figures import MEASURES

Key = tuple[object, ...]


class Edit(NamedTuple):
    """A line that people wrote, or that stands for one of their deletions. Only the first kind has a file."""

    key: Key
    file: str
    item: Item


class Edits(NamedTuple):
    """All that people have done to one version of a folder."""

    lines: list[Edit]
    learned: dict[tuple[str, str], Edit]
    """By category and form: the rules that are still as they were learned."""

    @property
    def keys(self) -> Counter[Key]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return Counter(each.key for each in self.lines)


def edits_of(side: EditedFolder) -> Edits:
    placed = side.placed_items()
    written = (pair for pair in placed if pair[1].kind != "blank" and pair[1].lines[0].strip() != NO_RULE)
    return Edits(
        [Edit(key_of(side, item), name, item) for name, item in written if item.role != LEARNED],
        {_rule_of(side, item): Edit((), name, item) for name, item in placed if item.role in (LEARNED, PINNED)},
    )


def carry_edits(base: Edits, ours: EditedFolder, theirs: Edits) -> tuple[int, int]:
    """Make in `ours` the edits that lead from `base` to `theirs`. Gives the numbers of lines added and removed."""
    base_keys, our_keys, their_keys = base.keys, edits_of(ours).keys, theirs.keys
    added, removed = their_keys - base_keys - (our_keys - base_keys), base_keys - their_keys - (base_keys - our_keys)
    counts, dropped = (added.total(), removed.total()), _headings(base) - _headings(theirs)
    for name, blocks in ours.rules.files.items():
        for block in blocks:
            for item in [each for each in block if each.role != LEARNED and each.kind != "category"]:
                if not _take(removed, key_of(ours, item)):
                    continue
                if item.role == PINNED and _rule_of(ours, item) in theirs.learned:  # only its comment went
                    _annotate(item, "")
                    item.role = LEARNED
                else:
                    block.remove(item)
            is_bare = all(item.kind in ("category", "blank") for item in block)
            if block and is_bare and (name, block[-1].category) in dropped:
                block.clear()
    for rule in {_rule_of(ours, e.item) for e in base.lines if e.item.kind == "reject" and e.key not in their_keys}:
        stated = (_rule_of(ours, item) for item in ours.rules.items_of(rule[0]) if item.kind in ("rule", "reject"))
        if (restored := theirs.learned.get(rule)) and rule not in stated:
            append(_home(ours, restored.file, rule[0]), restored.item)
    following = None
    for key, name, item in reversed(theirs.lines):
        if _take(added, key):
            _insert(ours, name, item, following)
        following = key
    return counts


def drop_rejected(folder: EditedFolder) -> None:
    """Take out the learned lines that a `reject` line names, so that a deletion holds before the next training."""
    rejected = {_rule_of(folder, item) for _, item in folder.rules.items() if item.kind == "reject"}
    for block in (block for blocks in folder.rules.files.values() for block in blocks if rejected):
        block[:] = [item for item in block if item.role != LEARNED or _rule_of(folder, item) not in rejected]


def _headings(side: Edits) -> set[tuple[str, str]]:
    return {(name, item.category) for _, name, item in side.lines if item.kind == "category"}


def _rule_of(side: EditedFolder, item: Item) -> tuple[str, str]:
    return item.category, side.forms.of(item.value.expression)


def _learned_line(side: EditedFolder, like: Item) -> Item | None:
    form, items = side.forms.of(like.value.expression), side.rules.items_of(like.category)
    return next((i for i in items if i.role in (LEARNED, PINNED) and side.forms.of(i.value.expression) == form), None)


def _annotate(item: Item, note: str) -> None:
    """Replace what a person wrote after a learned rule's measures."""
    measures = MEASURES.match(item.comment)
    comment = "  ".join(filter(None, (measures and measures.group(), note)))
    item.lines[-1] = f"{item.lines[-1].rstrip().removesuffix(item.comment).rstrip()}  {comment}".rstrip()
    item.comment = comment


def key_of(side: EditedFolder, item: Item) -> Key:
    """What a line is compared by. It is equal for lines that differ only in what training maintains."""
    if item.kind not in ("rule", "reject"):
        return item.category, *(line.strip() for line in item.lines)
    note = MEASURES.sub("", item.comment, 1).strip()
    return item.category, *meaning_of(side, item), note, *(line.partition("#")[2] for line in item.lines[:-1])


def meaning_of(side: EditedFolder, item: Item) -> Key:
    """What people have said by a rule or a rejection. Under `stacked`, training leaves an edited rule's confidence."""
    rule, is_stacked = item.value, side.settings.training.get("method", "stacked") == "stacked"
    is_trainings = item.role in (LEARNED, PINNED) or (item.role == MEASURED and not is_stacked)
    return item.kind, side.forms.of(rule.expression), rule.never, None if is_trainings else (rule.confidence, rule.rank)


def _take(wanted: Counter[Key], key: Key) -> bool:
    wanted[key] -= 1
    return wanted[key] >= 0


def _insert(ours: EditedFolder, name: str, item: Item, following: Key | None) -> None:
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
    places = (i for i, each in enumerate(block) if key_of(ours, each) == following)
    if (place := next(places, None)) is not None and (item.kind == "comment" or block[place].kind != "category"):
        block.insert(place, item)
    else:
        append(block, item)


def _home(ours: EditedFolder, name: str, category: str) -> Block:
    blocks = ours.rules.blocks[category]
    name = name or next((file for file, _ in blocks), f"{RULES_FOLDER}/merged.rules")
    if name not in ours.rules.files:
        ours.rules.add_file(name, [])
    found = next((block for file, block in blocks if file == name), None)
    return found or (ours.rules.new_block(name, category) if category else ours.rules.files[name][0])
