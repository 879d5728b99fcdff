"""An edit of one line of a category, and how it changes the texts of rule files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from ...dsl.editing.edited import NO_RULE
from ...dsl.errors import InputError, input_error
from ...dsl.folder.settings import Settings
from ...dsl.language.outline import Item, items_of, text_of
from ...dsl.language.parser import Parsed, Statement, parse, parse_leniently
from ...dsl.language.printer import NOTATIONS, quoted
from ...dsl.language.rule_files import Block, add_block, append, blocks_in, remove
from ...dsl.language.syntax import Example, Rule
from ...dsl.text.fields import TEXT_FIELD, Content
from ...dsl.tools.rewriting import meaning_of, rewritten

NEW_FILE = "rules/added.rules"


class Edit(NamedTuple):
    """Adds, replaces or deletes one line of a category. `old` finds its line however that is spelled."""

    category: str
    old: str | None
    new: str | None


def in_one_step(edits: Iterable[Edit]) -> list[Edit]:
    """The same changes, where an edit of a line that an earlier edit wrote is folded into that one."""
    steps = list[Edit]()
    for edit in edits:
        written = [(each.category, each.new) for each in steps]
        if edit.old and (edit.category, edit.old) in written:
            place = written.index((edit.category, edit.old))
            steps[place] = steps[place]._replace(new=edit.new)
        else:
            steps.append(edit)
    return [each for each in steps if each.old != each.new]


@dataclass(frozen=True)
class RuleText:
    """A rule file as the texts of its blocks, so that an edit has to parse only one of them."""

    categories: tuple[str, ...] = ("",)
    blocks: tuple[str, ...] = ("",)

    @classmethod
    def of(cls, text: str, statements: list[Statement]) -> "RuleText":
        blocks = blocks_in(items_of(text, statements))
        texts = list(map(text_of, blocks))
        texts[-1] = texts[-1] if text.endswith("\n") else texts[-1].removesuffix("\n")
        return cls(tuple(block[-1].category if block else "" for block in blocks), tuple(texts))

    @cached_property
    def text(self) -> str:
        return "".join(self.blocks)

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Those of each category's blocks."""
        places = defaultdict[str, list[int]](list)
        for place, category in enumerate(self.categories):
            places[category].append(place)
        return dict(places)

    @cached_property
    def lines_before(self) -> list[int]:
        return [0, *accumulate(block.count("\n") for block in self.blocks)]

    def with_blocks(self, place: int, blocks: list[Block]) -> "RuleText":
        """The first of `blocks` takes this place, and any others follow it."""
        more = tuple(block[-1].category for block in blocks[1:])
        categories = self.categories[: place + 1] + more + self.categories[place + 1 :]
        return RuleText(categories, (*self.blocks[:place], *map(text_of, blocks), *self.blocks[place + 1 :]))


@lru_cache(maxsize=1 << 14)
def parsed(block: str, language: str) -> Parsed:
    return parse_leniently(block, "", language)


def code_of(rule: Rule) -> str:
    return f"never {rule.text}" if rule.never else f"{rule.text} @{rule.confidence:g}" if rule.confidence else rule.text


def read_rule(code: str, language: str) -> Rule:
    """The one rule that a person typed. Raises InputError, whose lines count from the start of the code."""
    try:
        statements = parse(f"category x\n{code}", "", language)[1:]
    except InputError as error:
        raise InputError(*(replace(each, line=each.line - 1) for each in error.diagnostics)) from None
    if [each.kind for each in statements] != ["rule"]:
        raise input_error("expression", "this is not one rule", fix="write one, such as (cut ^ rate ^ ¬sell)")
    return statements[0].value._replace(line=1)


def example_code(content: Content, is_wanted: bool) -> str:
    """A `test` line."""
    fields = {TEXT_FIELD: content} if isinstance(content, str) else content
    texts = {name: _on_one_line(text) for name, text in fields.items()}
    parts = (f"{name}:{text}".removeprefix(f"{TEXT_FIELD}:") for name, text in texts.items())
    return " ".join(["test" if is_wanted else "test not", *parts])


def _on_one_line(text: str) -> str:
    """In quotation marks. A sentence ends wherever two line feeds stand between two words."""
    paragraphs = re.sub(r"\n([^\w\n]*)\n\s*", r" \1\n\n", text.strip()).split("\n\n")
    tidied = (re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", each).strip() for each in paragraphs)
    return '"' + r"\n\n".join(quoted(each)[1:-1] for each in tidied) + '"'


def with_edits(
    files: Mapping[str, RuleText], edits: Iterable[Edit], settings: Settings, new_file: str
) -> dict[str, RuleText]:
    """The files after the edits. Raises InputError for an edit whose old line is gone, unless its new one is there."""
    files = dict(files)
    for edit in edits:
        _apply(files, edit, settings, new_file)
    return files


def _apply(files: dict[str, RuleText], edit: Edit, settings: Settings, new_file: str) -> None:
    language, notation = settings.language, NOTATIONS[settings.notation]

    def block_at(name: str, place: int) -> Block:
        text = files[name].blocks[place]
        return items_of(text, parsed(text, language).statements)

    names = sorted(files, key=lambda name: ("/" not in name, name))
    blocks = [(name, i, block_at(name, i)) for name in names for i in files[name].places.get(edit.category, ())]
    old, new = (code and meaning_of(_statement(code, language)) for code in (edit.old, edit.new))
    found = [(*each, item) for each in blocks for item in each[2] if edit.old and meaning_of(item.value) == old]
    has_new = edit.new and any(meaning_of(item.value) == new for _, _, block in blocks for item in block)
    for turn, (name, place, block, item) in enumerate(found):
        if edit.new and not turn and (old == new or not has_new):
            item.lines = rewritten(item, edit.new, language, notation)
        else:
            remove(block, item, is_last=place == len(files[name].blocks) - 1)
        files[name] = files[name].with_blocks(place, [block])
    if found or has_new:
        return
    if edit.old:
        raise input_error("changed", f"{edit.category} no longer has the line {edit.old}")
    if blocks:
        name, place, changed = *blocks[0][:2], [blocks[0][2]]
    else:
        name, place = new_file, len(files.setdefault(new_file, RuleText()).blocks) - 1
        add_block(changed := [block_at(name, place)], edit.category)
    if edit.new:
        if not edit.new.startswith("test "):
            changed[-1][:] = [item for item in changed[-1] if item.lines[0].strip() != NO_RULE]
        append(changed[-1], Item("rule", rewritten(None, edit.new, language, notation), edit.category))
        files[name] = files[name].with_blocks(place, changed)


def _statement(code: str, language: str) -> Rule | Example:
    return parsed(f"category x\n{code}", language).statements[-1].value
