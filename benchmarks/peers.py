"""What a competent programmer would write instead of taxorule's engine, for rules that are conjunctions."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import ahocorasick
import hyperscan
import Stemmer

from taxorule.dsl.folder.project import Project
from taxorule.dsl.language.syntax import And, Block, Not

_WORD = re.compile(r"[^\W_]+")
_WORD_OR_HAN = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")


@cache
def _blocks(path: Path) -> list[Block]:
    return Project(path).rule_set().blocks


class RulesByTerm:
    """Each rule is filed under its rarest positive term, and tested with Python sets."""

    def __init__(self, path: Path, spell: Callable[[list[str]], list[str]]) -> None:
        self.terms: dict[str, int] = {}
        rules = []
        for block in _blocks(path):
            for rule in block.rules:
                present, absent = set(), set()
                for literal in rule.expression.operands if isinstance(rule.expression, And) else [rule.expression]:
                    term, side = (literal.operand, absent) if isinstance(literal, Not) else (literal, present)
                    side.add(self.terms.setdefault(" ".join(spell(list(term.words))), len(self.terms)))
                rules.append((block.category, present, absent))
        mentions = Counter(term for _, present, absent in rules for term in present | absent)
        self.anchored = defaultdict(list)
        for rule in rules:
            self.anchored[min(rule[1], key=mentions.__getitem__)].append(rule)

    def categories(self, hits: set[int]) -> set[str]:
        return {
            category
            for term in hits
            for category, present, absent in self.anchored.get(term, ())
            if present <= hits and absent.isdisjoint(hits)
        }


class Textbook:
    """Words by a regular expression, PyStemmer, and pyahocorasick."""

    def __init__(self, path: Path, language: str) -> None:
        self.stem = list if language == "chinese" else Stemmer.Stemmer(language, 100_000).stemWords
        self.word = _WORD_OR_HAN if language == "chinese" else _WORD
        self.rules, self.automaton = RulesByTerm(path, self.stem), ahocorasick.Automaton()
        for term, number in self.rules.terms.items():
            self.automaton.add_word(f" {term} ", number)
        self.automaton.make_automaton()

    def tag(self, text: str) -> set[str]:
        stems = self.stem(self.word.findall(unicodedata.normalize("NFKC", text).casefold()))
        return self.rules.categories({number for _, number in self.automaton.iter(f" {' '.join(stems)} ")})


class Hyperscan:
    """Matches the rules' words as written, without stemming, so it has less to do."""

    def __init__(self, path: Path) -> None:
        self.rules, self.database = RulesByTerm(path, list), hyperscan.Database()
        terms = [f" {term} ".encode() for term in self.rules.terms]
        self.database.compile(terms, list(range(len(terms))), flags=hyperscan.HS_FLAG_SINGLEMATCH, literal=True)
        # Whole-word literals over translated bytes scan much faster than patterns with \b do.
        self.folding = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()

    def tag(self, text: str) -> set[str]:
        hits: set[int] = set()
        words = f" {text} ".encode().translate(self.folding).split()
        self.database.scan(b" " + b" ".join(words) + b" ", lambda number, *_: hits.add(number))
        return self.rules.categories(hits)
