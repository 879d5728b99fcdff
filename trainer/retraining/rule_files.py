"""A folder's rule files, open for editing."""

from collections import defaultdict
from collections.abc import Iterator

from ...dsl.language.outline import Item, text_of
from ...dsl.language.printer import category_text

Block = list[Item]
"""A `category` line, the comments right above it, and what follows. A file's first may have no such line."""


class RuleFiles:
    def __init__(self) -> None:
        self.files: dict[str, list[Block]] = {}
        self.blocks: dict[str, list[tuple[str, Block]]] = defaultdict(list)
        """By category, each with its file."""

    def add_file(self, name: str, items: list[Item]) -> None:
        blocks: list[Block] = [[]]
        for item in items:
            if item.kind == "category":
                above: Block = []
                while blocks[-1] and blocks[-1][-1].kind == "comment" and blocks[-1][-1].lines[0].startswith("#"):
                    above.insert(0, blocks[-1].pop())
                    above[0].category = item.category
                blocks.append(above)
                self.blocks[item.category].append((name, above))
            blocks[-1].append(item)
        self.files[name] = blocks
        self.blocks[""].append((name, blocks[0]))

    def items(self) -> Iterator[tuple[str, Item]]:
        return ((name, item) for name, blocks in self.files.items() for block in blocks for item in block)

    def items_of(self, category: str) -> list[Item]:
        return [item for _, block in self.blocks.get(category, ()) for item in block]

    def new_block(self, name: str, category: str, comment: str = "") -> Block:
        """At the end of a file, which need not exist."""
        if name not in self.files:
            self.add_file(name, [])
        last = next((block for block in reversed(self.files[name]) if block), None)
        if last and last[-1].kind != "blank":
            last.append(Item("blank", [""], last[-1].category))
        line = f"category {category_text(category)}  {comment}".rstrip()
        block = [Item("category", [line], category, category, comment)]
        self.files[name].append(block)
        self.blocks[category].append((name, block))
        return block

    def texts(self) -> dict[str, str]:
        return {name: "".join(map(text_of, blocks)) for name, blocks in self.files.items()}


def append(block: Block, item: Item) -> None:
    """Before the blank lines that end the block."""
    place = len(block)
    while place and block[place - 1].kind == "blank":
        place -= 1
    block.insert(place, item)
