"""What people have said in a folder, for the learners to work around."""

from typing import NamedTuple

from ...dsl.editing.edited import LEARNED, MEASURED, PINNED, EditedFolder
from ...dsl.errors import InputError
from ...dsl.language.lists import fill_in_lists
from ...dsl.language.outline import Item
from ...dsl.language.syntax import Block, Cue, Example, Expression, Rule, Term
from ...dsl.native.arrays import Array


class Guidance(NamedTuple):
    """Each entry starts with a category's id. Lists have been filled in."""

    rules: list[tuple[str, Rule, bool]]
    """People's, each with whether its confidence is to be measured."""
    lines: list[Item]
    """Beside the rules: where they stand in the folder."""
    cues: list[tuple[str, Cue]]
    rejections: list[tuple[str, Expression]]
    bans: list[tuple[str, Term]]
    manual: list[str]
    tests: list[tuple[str, Example]]
    older: list[tuple[str, Array]]
    """The documents that were labelled with the category's parent before the category existed."""

    def __bool__(self) -> bool:
        return any(map(len, self))


def guidance_in(folder: EditedFolder, older: list[tuple[str, Array]]) -> Guidance:
    items = [(name, item) for name, item in folder.placed_items() if item.role not in (LEARNED, PINNED)]
    written = [(name, item) for name, item in items if item.kind in ("rule", "reject")]
    blocks = [Block(item.category, name, rules=[item.value]) for name, item in written]
    lists = (item.value._replace(file=name) for name, item in items if item.kind == "list")
    if faults := fill_in_lists(blocks, lists, folder.path):
        raise InputError(*faults)
    filled = [(item, block.rules[0]) for (_, item), block in zip(written, blocks, strict=True)]
    return Guidance(
        [(item.category, rule, item.role == MEASURED) for item, rule in filled if item.kind == "rule"],
        [item for item, _ in filled if item.kind == "rule"],
        [(item.category, item.value) for _, item in items if item.kind == "cue"],
        [(item.category, rule.expression) for item, rule in filled if item.kind == "reject"],
        [(item.category, item.value) for _, item in items if item.kind == "ban"],
        [item.category for _, item in items if item.kind == "manual"],
        [(item.category, item.value) for _, item in items if item.kind == "test"],
        older,
    )
