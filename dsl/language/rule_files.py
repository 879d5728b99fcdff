"""Rule files as blocks of lines, open for editing. Retraining and the workbench both edit them so."""

from collections import defaultdict
from collections.abc import Iterator

from .outline import Item, text_of
from .printer import category_text

Block = list[Item]
"""A `category` line, the comments right above it, and what follows. A file's first may have no such line."""


class RuleFiles:
    def __init__(self) -> None:
        self.files: dict[str, list[Block]] = {}
        self.blocks: dict[str, list[tuple[str, Block]]] = defaultdict(list)
        """By category, each with its file."""

    def add_file(self, name: str, items: list[Item]) -> None:
        self.files[name] = blocks = blocks_in(items)
        self.blocks[""].append((name, blocks[0]))
        for block in blocks[1:]:
            self.blocks[block[-1].category].append((name, block))

    def items(self) -> Iterator[tuple[str, Item]]:
        return ((name, item) for name, blocks in self.files.items() for block in blocks for item in block)

    def items_of(self, category: str) -> list[Item]:
        return [item for _, block in self.blocks.get(category, ()) for item in block]

    def new_block(self, name: str, category: str, comment: str = "") -> Block:
        """At the end of a file, which need not exist."""
        if name not in self.files:
            self.add_file(name, [])
        block = add_block(self.files[name], category, comment)
        self.blocks[category].append((name, block))
        return block

    def texts(self) -> dict[str, str]:
        return {name: "".join(map(text_of, blocks)) for name, blocks in self.files.items()}


def blocks_in(items: list[Item]) -> list[Block]:
    blocks: list[Block] = [[]]
    for item in items:
        if item.kind == "category":
            above: Block = []
            while blocks[-1] and blocks[-1][-1].kind == "comment" and blocks[-1][-1].lines[0].startswith("#"):
                above.insert(0, blocks[-1].pop())
                above[0].category = item.category
            blocks.append(above)
        blocks[-1].append(item)
    return blocks


def add_block(blocks: list[Block], category: str, comment: str = "") -> Block:
    """After the last blocks of a file, and a blank line."""
    last = next((block for block in reversed(blocks) if block), None)
    if last and last[-1].kind != "blank":
        last.append(Item("blank", [""], last[-1].category))
    line = f"category {category_text(category)}  {comment}".rstrip()
    blocks.append([Item("category", [line], category, category, comment)])
    return blocks[-1]


def remove(block: Block, item: Item, is_last: bool) -> None:
    """With the blank line above it, if that would stand before another, or at the end of the file's last block."""
    block.pop(place := block.index(item))
    if block[place - 1].kind == "blank" and (block[place].kind == "blank" if place < len(block) else is_last):
        block.pop(place - 1)


def append(block: Block, item: Item) -> None:
    """Before the blank lines that end the block."""
    place = len(block)
    while place and block[place - 1].kind == "blank":
        place -= 1
    block.insert(place, item)
