"""The operators on occurrences, as docs/language.md words them. Rules are as in `matcher`, with a number after
a call's name. ("field", name, rule) and ("exact" | "cased" | "literal", text) are the other additions."""

import fnmatch
import re
from functools import lru_cache
from typing import NamedTuple

from taxorule.dsl.language.syntax import Call, Term, operands_of
from tests.reference import matcher

WORD = re.compile(
    r"[\u4e00-\u9fff]|(?:[^\W_\u4e00-\u9fff]|(?<=\d)[.,](?=\d)|(?<=\w)'(?=[b-dfgj-np-tv-xzB-DFGJ-NP-TV-XZ]))+"
)


class Word(NamedTuple):
    field: str
    text: str
    start: int
    end: int
    sentence: tuple[str, int]


class Page:
    """A document in which NFKC changes nothing, and which has no marks."""

    def __init__(self, fields):
        self.fields, self.words = fields, []
        for field, text in fields.items():
            sentence, last = 0, None
            for word in WORD.finditer(text):
                sentence += bool(last) and starts_sentence(last.group(), text[last.end() : word.start()], word.group())
                self.words.append(Word(field, word.group(), *word.span(), (field, sentence)))
                last = word
        self.places = lru_cache(None)(self._places)

    def _places(self, kind, wanted):
        def fits(word):
            if kind == "plain":
                return matcher.fits(wanted, word.casefold())
            return fnmatch.fnmatchcase(*((word, wanted) if kind == "cased" else (word.casefold(), wanted.casefold())))

        return {i for i, word in enumerate(self.words) if fits(word.text)}

    def term(self, kind, text, field):
        wanted = (
            matcher.words(text, "*?")
            if kind == "plain"
            else re.findall(r"[\u4e00-\u9fff]|(?:[^\W_\u4e00-\u9fff]|[*?])+", text)
        )
        found = set()
        for first in self.places(kind, wanted[0]):
            if all(first + i in self.places(kind, each) for i, each in enumerate(wanted)):
                words = self.words[first : first + len(wanted)]
                is_placed = {word.field for word in words} == {field or words[0].field}
                if is_placed and (
                    self.has_symbols(words, WORD.split(text)) if kind == "literal" else self.is_unbroken(words)
                ):
                    found.add((first, first + len(wanted) - 1))
        return found

    def is_unbroken(self, words):
        return matcher.BREAK not in matcher.words(self.fields[words[0].field][words[0].start : words[-1].end])

    def has_symbols(self, words, gaps):
        text, gaps = self.fields[words[0].field], ["".join(gap.split()) for gap in gaps]
        between = ["".join(text[a.end : b.start].split()) for a, b in zip(words, words[1:], strict=False)]  # noqa: RUF007
        return (
            text[: words[0].start].endswith(gaps[0])
            and between == gaps[1:-1]
            and text[words[-1].end :].startswith(gaps[-1])
            and not re.match("[+#](?![A-Za-z])", text[words[-1].end + len(gaps[-1]) :])
        )

    def holds(self, rule):
        return bool(self.words) and self.find(rule) is not None

    def find(self, rule, field=""):
        """The rule's occurrences, or None if it does not hold."""
        name, *rest = ("plain", rule) if isinstance(rule, str) else rule
        if name in ("plain", "exact", "cased", "literal"):
            return self.term(name, rest[0], field) or None
        if name == "field":
            return self.find(rest[1], rest[0])
        number = rest.pop(0) if isinstance(rest[0], int) else None
        found = [self.find(operand, field) for operand in rest]
        holding, lists = sum(each is not None for each in found), [each or set() for each in found]
        union = set().union(*lists)
        if name == "not":
            return None if holding else set()
        if name in ("and", "or", "atleast"):
            return union if holding >= {"and": len(found), "or": 1, "atleast": number}[name] else None
        if name == "times":
            count, end = 0, -1
            for first, last in sorted(union, key=lambda each: each[1]):
                count, end = (count + 1, last) if first > end else (count, end)
            return union if count >= number else None
        if name == "outside":
            return {a for a in lists[0] if not any(b[0] <= a[0] and a[1] <= b[1] for b in lists[1])} or None
        if name == "sentence":
            shared = set.intersection(*({self.words[first].sentence for first, _ in each} for each in lists))
            return {each for each in union if self.words[each[0]].sentence in shared} or None
        pairs = [(a, b) for a in lists[0] for b in lists[1]]
        pairs += [(b, a) for a, b in pairs] if name == "near" else []
        close = [
            (a, b)
            for a, b in pairs
            if 0 <= b[0] - a[1] - 1 <= number and self.words[a[0]].field == self.words[b[0]].field
        ]
        return {each for pair in close for each in pair} or None


def starts_sentence(before, gap, after):
    is_abbreviation = re.fullmatch("[A-Za-z]", before) or re.match("[a-z]", after)
    return gap.count("\n") > 1 or bool(
        re.search(r"[。！？।]|[!?].*\s" if is_abbreviation else r"[。！？।]|[.!?].*\s", gap, re.S)
    )


def as_tuples(expression):
    """A parsed expression in this module's form."""
    if isinstance(expression, Term):
        words = [word.lstrip("=") for word in expression.words]
        kind = "literal" if expression.gaps else "cased" if "==" in expression.words[0] else "exact"
        text = (
            "".join(map("".join, zip(expression.gaps, [*words, ""], strict=True)))
            if expression.gaps
            else " ".join(words)
        )
        term = (kind, text) if any(word[0] == "=" for word in expression.words) else text
        return ("field", expression.field, term) if expression.field else term
    number = [expression.number] if isinstance(expression, Call) else []
    name = expression.name if number else type(expression).__name__.lower()
    return (name, *number, *map(as_tuples, operands_of(expression)))
