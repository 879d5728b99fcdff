"""Changes single lines of rule files, a category's block at a time, and leaves all else as it is."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from ...dsl.errors import Diagnostic, InputError
from ...dsl.language.lexemes import Fault, read_category
from ...dsl.language.outline import Item, items_of, text_of
from ...dsl.language.parser import Parsed, parse, parse_leniently, tokens_of
from ...dsl.language.printer import category_text, quoted
from ...dsl.language.syntax import Example, Rule
from ...dsl.text.fields import TEXT_FIELD, Content
from ...trainer.retraining.edits import INDENT, NO_RULE
from ...trainer.retraining.rule_files import append

NEW_FILE = "rules/added.rules"

_HEADING = re.compile(r'^[^\S\n]*category(?:[^\S\n]+|(?="))("(?:[^"\\\n]|\\.)*"|\S+)', re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![^\s()])(#.*)')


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


class Chunk(NamedTuple):
    """A `category` line and all up to the next. A file's first chunk is what comes before any."""

    category: str
    text: str
    lines_before: int


@lru_cache(maxsize=1 << 12)
def chunks_of(text: str) -> tuple[Chunk, ...]:
    chunks, category, start, lines = [], "", 0, 0
    for heading in (*_HEADING.finditer(text), None):
        end = heading.start() if heading else len(text)
        chunks.append(Chunk(category, text[start:end], lines))
        start, lines = end, lines + text.count("\n", start, end)
        try:
            category = read_category(heading[1]) if heading else ""
        except Fault:
            category = ""
    return tuple(chunks)


@lru_cache(maxsize=1 << 12)
def categories_in(text: str) -> frozenset[str]:
    return frozenset(chunk.category for chunk in chunks_of(text))


@lru_cache(maxsize=1 << 14)
def parsed(chunk: str, language: str) -> Parsed:
    return parse_leniently(chunk, "", language)


def code_of(rule: Rule) -> str:
    return f"never {rule.text}" if rule.never else f"{rule.text} @{rule.confidence:g}" if rule.confidence else rule.text


def read_rule(code: str, language: str) -> Rule:
    """The one rule that a person typed. Raises InputError, whose lines count from the start of the code."""
    try:
        statements = parse(f"category x\n{code}", "", language)[1:]
    except InputError as error:
        raise InputError(*(replace(each, line=each.line - 1) for each in error.diagnostics)) from None
    if [each.kind for each in statements] != ["rule"]:
        raise InputError(
            Diagnostic("expression", "this is not one rule", fix="write one, such as (cut ^ rate ^ ¬sell)")
        )
    return statements[0].value._replace(line=1)


def example_code(content: Content, is_wanted: bool) -> str:
    """A `test` line."""
    fields = {TEXT_FIELD: content} if isinstance(content, str) else content
    texts = {name: _on_one_line(text) for name, text in fields.items()}
    return " ".join(
        ["test", *["not"] * (not is_wanted), *(f"{n}:{t}".removeprefix(f"{TEXT_FIELD}:") for n, t in texts.items())]
    )


def _on_one_line(text: str) -> str:
    """In quotation marks. A sentence ends wherever two line feeds stand between two words."""
    paragraphs = re.sub(r"\n([^\w\n]*)\n\s*", r" \1\n\n", text.strip()).split("\n\n")
    return (
        '"'
        + r"\n\n".join(quoted(re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", each).strip())[1:-1] for each in paragraphs)
        + '"'
    )


def with_edits(texts: Mapping[str, str], edits: Iterable[Edit], language: str, new_file: str) -> dict[str, str]:
    """The files after the edits. Raises InputError for an edit whose old line is gone, unless its new one is there."""
    texts = dict(texts)
    for edit in edits:
        old, new = (code and _meaning_of(code, language) for code in (edit.old, edit.new))
        names = sorted(
            (n for n, t in texts.items() if edit.category in categories_in(t)), key=lambda n: ("/" not in n, n)
        )
        places = [
            (name, i)
            for name in names
            for i, each in enumerate(chunks_of(texts[name]))
            if each.category == edit.category
        ]
        is_done = False
        for name, i in places:
            items = _items(texts[name], i, language)
            for item in [each for each in items if _meaning(each.value) == old] if edit.old else ():
                _replace(items, item, None if is_done else edit.new, language)
                texts[name], is_done = _with_chunk(texts[name], i, text_of(items)), True
        has_it = new and any(
            _meaning(item.value) == new for name, i in places for item in _items(texts[name], i, language)
        )
        if edit.old and not (is_done or has_it):
            raise InputError(Diagnostic("changed", f"{edit.category} no longer has the line {edit.old}"))
        if edit.new and not (is_done or has_it):
            if not places:
                before = texts.get(new_file, "").rstrip("\n")
                texts[new_file] = f"{before}\n\n" * bool(before) + f"category {category_text(edit.category)}\n"
                places = [(new_file, len(chunks_of(texts[new_file])) - 1)]
            (name, i), *_ = places
            texts[name] = _with_chunk(texts[name], i, _with_line(_items(texts[name], i, language), edit.new))
    return texts


def _items(text: str, chunk: int, language: str) -> list[Item]:
    own = chunks_of(text)[chunk].text
    return items_of(own, parsed(own, language).statements)


def _meaning(value: object) -> object:
    """What a rule or a test says, without its spelling and place. Any other statement equals nothing."""
    return value[:3] if isinstance(value, Rule) else value[:2] if isinstance(value, Example) else object()


def _meaning_of(code: str, language: str) -> object:
    statements = parsed(f"category x\n{code}", language).statements
    return _meaning(statements[-1].value)


def _indented(code: str, start: str) -> list[str]:
    first, *rest = code.split("\n")
    return [start + first, *(INDENT + line for line in rest)]


def _replace(items: list[Item], item: Item, code: str | None, language: str) -> None:
    """A rule keeps its indent, its rank and its comments, and the line breaks outside the part that changes."""
    if code is None:
        items.remove(item)
        return
    lines = len(item.lines) > 1 and "\n" not in code and _spliced(item.lines, code)
    if lines and _meaning_of("\n".join(lines), language) == _meaning_of(code, language):
        item.lines = lines
        return
    start = re.match(r"\s*(?:[1-9][0-9]*:\s+)?" if "@" in code else r"\s*", item.lines[0])
    inner = [INDENT + found for line in item.lines[:-1] for found in _COMMENT.findall(line) if found]
    item.lines = [*inner, *_indented(f"{code}  {item.comment}".rstrip(), start[0] if start else "")]


def _spliced(lines: list[str], code: str) -> list[str] | None:
    """The lines with just those tokens changed in which the code differs; or None if a comment would be lost."""
    text, old, new = (
        "\n".join(lines),
        *([t for t in tokens_of(each) if t.type != "NEWLINE"] for each in (lines, [code])),
    )
    changes = SequenceMatcher(None, list(map(str, old)), list(map(str, new)), autojunk=False).get_opcodes()
    for _, first, end, new_first, new_end in (each for each in reversed(changes) if each[0] != "equal"):
        if not first or not new_first:
            return None
        start, stop = old[first - 1].end_pos, old[end - 1].end_pos
        if any(_COMMENT.findall(text[start:stop])):
            return None
        text = text[:start] + code[new[new_first - 1].end_pos : new[new_end - 1].end_pos] + text[stop:]
    return None if any(_COMMENT.findall(code)) else text.split("\n")


def _with_line(items: list[Item], code: str) -> str:
    """The line goes at the end of the block, but before any comments that head the next one."""
    items, heading = [item for item in items if item.lines[0].strip() != NO_RULE or code.startswith("test ")], []
    while items[-1].kind == "comment" and items[-1].lines[0].startswith("#"):
        heading.insert(0, items.pop())
    append(items, Item("rule", _indented(code, INDENT)))
    return text_of(items + heading)


def _with_chunk(text: str, place: int, new: str) -> str:
    return "".join(new if i == place else chunk.text for i, chunk in enumerate(chunks_of(text)))
