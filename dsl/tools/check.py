"""Finds rules that load, but cannot be what their author meant."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import Diagnostic
from ..files import read_text
from ..folder.rule_set import RuleSet
from ..language.canonical import Forms
from ..language.logic import Logic, needs_a_term
from ..language.outline import Item, outline
from ..language.parser import tokens_of
from ..language.syntax import Block, Rule, terms_of
from ..text.characters import stands_alone
from ..text.words import split_words

_ALLOW = re.compile(r"#.*\ballow:([\w\s,-]*)")
_LEAST_MANUAL = 0.3
_MEANINGFUL_SYMBOL = re.compile(r"[$%€£¥@&/°=<>]")


class Placed(NamedTuple):
    block: Block
    rule: Rule

    def __str__(self) -> str:
        return f"{self.block.file}:{self.rule.line}"


class Finding(NamedTuple):
    placed: Placed
    code: str
    message: str
    fix: str


def placed_rules(rule_set: RuleSet) -> list[Placed]:
    return [Placed(block, rule) for block in rule_set.blocks for rule in block.rules]


def check(rule_set: RuleSet, base: Path, more: Iterable[Finding] = ()) -> list[Diagnostic]:
    """The findings, with `more`, that no comment silences."""
    files = cache(lambda name: _File(base / name))
    findings = [*_in_logic(rule_set), *more]
    for placed in placed_rules(rule_set):
        if not placed.rule.text.islower() or _MEANINGFUL_SYMBOL.search(placed.rule.text) or "*" in placed.rule.text:
            findings += _in_terms(placed, files(placed.block.file).rules[placed.rule.line][0])
    diagnostics = []
    for (block, rule), code, message, fix in findings:
        item, allowed = files(block.file).rules[rule.line]
        if code not in allowed:
            place = str(base / block.file), rule.line, item.extent.column if item.extent else 1
            diagnostics.append(Diagnostic(code, message, *place, fix, item.lines[0], "warning"))
    return sorted(set(diagnostics), key=lambda each: (each.file, each.line, each.code, each.message))


class _File:
    """By line: each rule, and the codes that comments on it, above it or on its `category` line allow."""

    def __init__(self, path: Path) -> None:
        self.rules: dict[int, tuple[Item, set[str]]] = {}
        above, in_block = set[str](), set[str]()
        for item in outline(read_text(path), str(path)):
            allowed = {
                code for line in item.lines for codes in _ALLOW.findall(line) for code in re.split(r"[\s,]+", codes)
            }
            if item.kind == "category":
                in_block = allowed | above
            elif item.kind == "rule":
                self.rules[item.value.line] = item, allowed | above | in_block
            above = above | allowed if item.kind == "comment" else set()


def _in_logic(rule_set: RuleSet) -> Iterator[Finding]:
    forms, taxonomy = Forms(rule_set.settings.analysis), rule_set.taxonomy
    logic = Logic(forms)
    by_category: dict[int, list[Placed]] = defaultdict(list)
    for placed in placed_rules(rule_set):
        by_category[taxonomy.number[placed.block.category]].append(placed)
    manual = {taxonomy.number[block.category] for block in rule_set.blocks if block.is_manual}
    nevers = {category: [each for each in rules if each.rule.never] for category, rules in by_category.items()}
    for category, rules in by_category.items():
        barring = [
            each for ancestor in sorted(taxonomy.with_ancestors([category])) for each in nevers.get(ancestor, ())
        ]
        strongest = sorted(rules, key=lambda each: -(each.rule.confidence or 2))
        first: dict[tuple[bool, str], Placed] = {}
        related = _Related(strongest, forms)
        for placed in strongest:
            rule = placed.rule
            if (same := first.setdefault((rule.never, forms.of(rule.expression)), placed)) is not placed:
                yield Finding(placed, "duplicate", f"this repeats the rule at {same}", "remove one")
            elif logic.is_impossible(rule.expression):
                yield Finding(placed, "contradiction", "this asks for a term and for its absence", "remove one of them")
            elif bar := next(
                (e for e in barring if not rule.never and logic.implies(rule.expression, e.rule.expression)), None
            ):
                message = f"wherever this fires, the `never` rule at {bar} does too"
                yield Finding(placed, "contradiction", message, "remove this, or narrow that")
            elif wider := next((each for each in related.of(placed) if _subsumes(each.rule, rule, logic, forms)), None):
                yield Finding(placed, "subsumed", f"wherever this fires, the rule at {wider} does too", "remove it")
            if category in manual and (rule.confidence or 1) < _LEAST_MANUAL:
                message = "this category is @manual, so it has no threshold, and even this weak rule tags by itself"
                yield Finding(placed, "weak-rule", message, "remove it, or narrow it and raise its confidence")
            if not needs_a_term(rule.expression):
                message = "this fires on any text that merely lacks its terms"
                yield Finding(placed, "no-positive-term", message, "add a term that must be present")


class _Related:
    """Finds the rules that share a stem with one, or have a pattern, so that not all pairs are compared."""

    def __init__(self, rules: list[Placed], forms: Forms) -> None:
        self._forms, self._by_stem = forms, defaultdict[str, list[Placed]](list)
        for placed in rules:
            for stem in self._stems(placed):
                self._by_stem[stem].append(placed)

    def of(self, placed: Placed) -> Iterable[Placed]:
        return {id(each): each for stem in sorted(self._stems(placed)) for each in self._by_stem[stem]}.values()

    def _stems(self, placed: Placed) -> set[str]:
        words = (word for term in terms_of(placed.rule.expression) for word in term.words)
        return {f"*{word.lstrip('=')[0]}" if "*" in word or word[0] == "=" else self._forms[word] for word in words}


def _subsumes(wider: Rule, rule: Rule, logic: Logic, forms: Forms) -> bool:
    is_as_strong = wider.never == rule.never and (wider.confidence or 2) >= (rule.confidence or 2)
    if wider is rule or not is_as_strong or not logic.implies(rule.expression, wider.expression):
        return False
    return forms.of(wider.expression) != forms.of(rule.expression)


def _in_terms(placed: Placed, item: Item) -> Iterator[Finding]:
    for token in tokens_of(item.lines):
        if token.type not in ("WORD", "QUOTED") or "`" in token:
            continue
        text = token.lstrip("=").strip('"')
        if symbol := _MEANINGFUL_SYMBOL.search(text):
            message = f"{token} cannot match as written: {symbol.group()} only separates words"
            yield Finding(placed, "ignored-symbol", message, f"write `{text}` to match the symbol")
        if len(text) > 1 and text.isascii() and text.isalpha() and text.isupper() and not token.startswith("=="):
            message = f'{token} also matches "{text.lower()}"'
            yield Finding(placed, "ignored-case", message, f"write =={text} for the capitals only, or {text.lower()}")
        if re.search(r"\S\*\S", text) and any(stands_alone(word[0]) for word in split_words(text)):
            message = (
                f"{token} cannot match as written: in this script each character is a word, and * stays within one"
            )
            yield Finding(placed, "idle-wildcard", message, "use before/N(…) to leave room between the characters")
