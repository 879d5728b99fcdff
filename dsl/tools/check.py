"""Finds rules that load, but cannot be what their author meant."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import astuple, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from ..errors import Diagnostic
from ..folder.generated import is_untouched
from ..folder.project import Project, RuleFile
from ..folder.rule_set import RuleSet
from ..folder.weights import fitted_cell
from ..io.cache import Shelf, digest
from ..language.canonical import Forms
from ..language.logic import Logic, needs_a_term
from ..language.outline import Item, items_of
from ..language.parser import tokens_of
from ..language.syntax import Block, Rule, terms_of
from ..text.characters import stands_alone
from ..text.words import split_words

_ALLOW = re.compile(r"#.*\ballow:([\w\s,-]*)")
_LEAST_MANUAL = 0.3
_MEANINGFUL_SYMBOL = re.compile(r"[$%€£¥@&/°=<>]")


class LocatedRule(NamedTuple):
    block: Block
    rule: Rule

    def __str__(self) -> str:
        return f"{self.block.file}:{self.rule.line}"


class Finding(NamedTuple):
    located: LocatedRule
    code: str
    message: str
    fix: str


def located_rules(rule_set: RuleSet) -> list[LocatedRule]:
    return [LocatedRule(block, rule) for block in rule_set.blocks for rule in block.rules]


def check(project: Project, more: Callable[[RuleSet], Iterable[Finding]] | None = None) -> list[Diagnostic]:
    """The faults of a project, saved or not, and then the findings in its sound rules that no comment silences.

    `more` gives further findings, such as those that need a corpus.
    """
    outline, faults = project.sound_part(None if more else ()) if project.files else (project.rule_set(), [])
    if more or faults:
        rule_set = outline if more else project.sound_part()[0]
        found = _diagnostics(project, rule_set, more(rule_set) if more else ())
    else:
        found = _remembered(project, outline)
    return faults + sorted(set(found), key=lambda each: (each.file, each.line, each.code, each.message))


def _remembered(project: Project, outline: RuleSet) -> Iterator[Diagnostic]:
    """The findings in a file are kept until it changes, or anything else that they depend on."""
    taxonomy, shelf, own = outline.taxonomy, Shelf("checked"), defaultdict[str, set[int]](set)
    untouched = {name for name, file in project.files.items() if file.run and is_untouched(file.text)}
    files, nevers = defaultdict[int, set[str]](set), defaultdict[int, list[Any]](list)
    for block in (each for each in outline.blocks if not (each.is_generated and each.file in untouched)):
        own[block.file].add(category := taxonomy.number[block.category])
        files[category].add(block.file)
        nevers[category] += ((block.file, rule) for rule in block.rules if rule.never)
    settings, keys, sharers = outline.settings, dict[str, str](), dict[str, set[str]]()
    analysis = settings.stemming, settings.synonyms, settings.analysis.fingerprint
    shared = str(project.base), analysis, project.definitions()
    for name, categories in own.items():
        sharers[name] = set().union(*map(files.__getitem__, categories))
        above = [[nevers[each] for each in sorted(taxonomy.with_ancestors([c]))] for c in sorted(categories)]
        facts = shared, name, [(each, project.files[each].digest) for each in sorted(sharers[name])], above
        keys[name] = digest(repr(facts), 64)
    stored = {name: shelf.get(key) for name, key in keys.items()}
    stale = {str(project.base / name): name for name, rows in stored.items() if rows is None}
    blocks = project.blocks_in(set().union(*map(sharers.__getitem__, stale.values())))
    fresh = _diagnostics(project, replace(outline, blocks=list(chain(*blocks.values()))), (), set(stale.values()))
    for file, name in stale.items():
        stored[name] = [astuple(each) for each in fresh if each.file == file]
        if project.files[name].is_saved:
            shelf.put(keys[name], stored[name])
    return (Diagnostic(*row) for rows in stored.values() for row in rows)


def _diagnostics(
    project: Project, rule_set: RuleSet, more: Iterable[Finding], names: Container[str] | None = None
) -> list[Diagnostic]:
    """Those in the named files, or in all."""
    files, names = cache(lambda name: _File(project.files[name])), project.files if names is None else names
    findings = [each for each in (*_in_logic(rule_set), *more) if each.located.block.file in names]
    for located in (each for each in located_rules(rule_set) if each.block.file in names):
        if not located.rule.text.islower() or _MEANINGFUL_SYMBOL.search(located.rule.text) or "*" in located.rule.text:
            findings += _in_terms(located, files(located.block.file).rules[located.rule.line][0])
    diagnostics = []
    for (block, rule), code, message, fix in findings:
        item, allowed = files(block.file).rules[rule.line]
        if code not in allowed:
            place = str(project.base / block.file), rule.line, item.extent.column if item.extent else 1
            diagnostics.append(Diagnostic(code, message, *place, fix, item.lines[0], "warning"))
    return diagnostics


class _File:
    """By line: each rule, and the codes that comments on it, above it or on its `category` line allow."""

    def __init__(self, file: RuleFile) -> None:
        self.rules: dict[int, tuple[Item, set[str]]] = {}
        above, in_block = set[str](), set[str]()
        for item in items_of(file.text, file.statements):
            lists = (codes for line in item.lines for codes in _ALLOW.findall(line))
            allowed = {code for codes in lists for code in re.split(r"[\s,]+", codes)}
            if item.kind == "category":
                in_block = allowed | above
            elif item.kind == "rule":
                self.rules[item.value.line] = item, allowed | above | in_block
            above = above | allowed if item.kind == "comment" else set()


def _in_logic(rule_set: RuleSet) -> Iterator[Finding]:
    forms, taxonomy = Forms(rule_set.settings.analysis), rule_set.taxonomy
    logic = Logic(forms)
    by_category: dict[int, list[LocatedRule]] = defaultdict(list)
    for located in located_rules(rule_set):
        by_category[taxonomy.number[located.block.category]].append(located)
    manual = {taxonomy.number[block.category] for block in rule_set.blocks if block.is_manual}
    nevers = {category: [each for each in rules if each.rule.never] for category, rules in by_category.items()}
    for category, rules in by_category.items():
        above = sorted(taxonomy.with_ancestors([category]))
        barring = [each for ancestor in above for each in nevers.get(ancestor, ())]
        strongest = sorted(rules, key=lambda each: -each.rule.strength)
        first: dict[tuple[bool, str], LocatedRule] = {}
        related, learned = _Related(strongest, forms), rule_set.weights.fitted[category] if rule_set.weights else ""
        for located in strongest:
            rule = located.rule
            bars = (each for each in barring if not rule.never and logic.implies(rule.expression, each.rule.expression))
            widers = (each for each in related.of(located) if _subsumes(each.rule, rule, logic, forms))
            if (same := first.setdefault((rule.never, forms.of(rule.expression)), located)) is not located:
                yield Finding(located, "duplicate", f"this repeats the rule at {same}", "remove one")
            elif logic.is_impossible(rule.expression):
                message = "this asks for a term and for its absence"
                yield Finding(located, "contradiction", message, "remove one of them")
            elif bar := next(bars, None):
                message = f"wherever this fires, the `never` rule at {bar} does too"
                yield Finding(located, "contradiction", message, "remove this, or narrow that")
            elif (wider := next(widers, None)) and not (learned and fitted_cell([rule]) in learned.split("|")):
                yield Finding(located, "subsumed", f"wherever this fires, the rule at {wider} does too", "remove it")
            if category in manual and (rule.confidence or 1) < _LEAST_MANUAL:
                message = "this category is @manual, so it has no threshold, and even this weak rule tags by itself"
                yield Finding(located, "weak-rule", message, "remove it, or narrow it and raise its confidence")
            if not needs_a_term(rule.expression):
                message = "this fires on any text that merely lacks its terms"
                yield Finding(located, "no-positive-term", message, "add a term that must be present")


class _Related:
    """Finds the rules that share a stem with one, or have a pattern, so that not all pairs are compared."""

    def __init__(self, rules: list[LocatedRule], forms: Forms) -> None:
        self._forms, self._by_stem = forms, defaultdict[str, list[LocatedRule]](list)
        for located in rules:
            for stem in self._stems(located):
                self._by_stem[stem].append(located)

    def of(self, located: LocatedRule) -> Iterable[LocatedRule]:
        return {id(each): each for stem in sorted(self._stems(located)) for each in self._by_stem[stem]}.values()

    def _stems(self, located: LocatedRule) -> set[str]:
        words = (word for term in terms_of(located.rule.expression) for word in term.words)
        return {f"*{word.lstrip('=')[0]}" if "*" in word or word[0] == "=" else self._forms[word] for word in words}


def _subsumes(wider: Rule, rule: Rule, logic: Logic, forms: Forms) -> bool:
    is_as_strong = wider.never == rule.never and wider.strength >= rule.strength
    if wider is rule or not is_as_strong or not logic.implies(rule.expression, wider.expression):
        return False
    return forms.of(wider.expression) != forms.of(rule.expression)


def _in_terms(located: LocatedRule, item: Item) -> Iterator[Finding]:
    for token in tokens_of(item.lines):
        if token.type not in ("WORD", "QUOTED") or "`" in token:
            continue
        text = token.lstrip("=").strip('"')
        if symbol := _MEANINGFUL_SYMBOL.search(text):
            message = f"{token} cannot match as written: {symbol.group()} only separates words"
            yield Finding(located, "ignored-symbol", message, f"write `{text}` to match the symbol")
        if len(text) > 1 and text.isascii() and text.isalpha() and text.isupper() and not token.startswith("=="):
            message = f'{token} also matches "{text.lower()}"'
            yield Finding(located, "ignored-case", message, f"write =={text} for the capitals only, or {text.lower()}")
        if re.search(r"\S\*\S", text) and any(stands_alone(word[0]) for word in split_words(text)):
            cause = "in this script each character is a word, and * stays within one"
            message = f"{token} cannot match as written: {cause}"
            yield Finding(located, "idle-wildcard", message, "use before/N(…) to leave room between the characters")
