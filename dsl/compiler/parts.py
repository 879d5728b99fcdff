"""Compiles blocks by themselves, into a *part*: all that can be worked out of them without the other files."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..engine.evidence import DECISIVE, EVIDENCE, NEVER
from ..folder.settings import Settings
from ..folder.weights import fitted_cell
from ..io.cache import plain_json
from ..language.canonical import Forms
from ..language.postfix import postfix, rule_row
from ..language.printer import term_text
from ..language.syntax import ANY_WORD, And, Block, Call, Term, asked_terms, atoms_of, terms_of
from ..native.arrays import Array, Numbering, table_of
from .positional import is_positional
from .programs import Code, code_of
from .spellings import Spellings

PLACED = "#"
"""Starts the stem that stands in for a positional term, and that no word has. The term follows as JSON."""


class Part(NamedTuple):
    """Its tables have named columns, which refer to its own rows."""

    terms: list[str]  # their stems and patterns, with spaces between them
    # By block:
    categories: list[str]
    files: list[str]
    cue_facts: list[str]  # what its cues add to the revision, as sorted lines
    # By rule:
    rules: Array  # its `block`, `line` and `kind`, and how many `words` it asks for
    reals: Array  # float64, in two columns: its confidence, and its rank
    texts: list[str]
    written: list[str]  # the rule as JSON
    forms: list[str]  # the canonical one
    cells: list[str]  # as the scorer's file would list it
    code: Code
    asks: Array  # a `rule`, and a `term` whose presence helps it to fire
    cues: Array  # its `block`, `term`, `text` and `line`, and whether it `is_tied` and `is_generated`
    cue_weights: Array  # float32
    cue_texts: list[str]


class Compiler:
    """Remembers what it has worked out of each term, for the next part."""

    def __init__(self, settings: Settings) -> None:
        self.spellings, self._forms = Spellings(settings), Forms(settings.analysis)
        self._cued = dict[Term, list[tuple[str, str, str]]]()

    def key_of(self, atom: Term | Call) -> str:
        """What a part lists among its terms."""
        if is_positional(atom):
            return PLACED + json.dumps(postfix(atom, []), separators=(",", ":")).replace(" ", "\\u0020")
        return self._forms.of(atom)

    def part(self, blocks: Sequence[Block], more: Iterable[Term] = ()) -> Part:
        """`more` are terms that are to be looked for too."""
        stated = [(i, rule, self.spellings.widened(rule.expression)) for i, b in enumerate(blocks) for rule in b.rules]
        # A catch-all needs no test, and so no pattern that every word would have to be matched against.
        tested = [And(()) if expression == ANY_WORD else expression for _, _, expression in stated]
        atoms, cue_terms = list(map(atoms_of, tested)), dict.fromkeys(cue[0] for block in blocks for cue in block.cues)
        self._read_cues([term for term in cue_terms if term not in self._cued])
        looked_for = dict.fromkeys([*(atom for each in atoms for atom, _ in each), *more])
        self._forms.add(term for atom in looked_for for term in terms_of(atom))
        terms, texts = Numbering(), Numbering()
        number_of = {atom: terms[self.key_of(atom)] for atom in looked_for}
        cued = {term: [(terms[key], texts[text], form) for key, text, form in self._cued[term]] for term in cue_terms}
        cues = [[(cue, *each) for cue in block.cues for each in cued[cue[0]]] for block in blocks]
        kinds = (NEVER if rule.never else EVIDENCE if rule.confidence else DECISIVE for _, rule, _ in stated)
        rules = [
            (block, rule.line, kind, sum(len(term.words) for term in asked_terms(expression)))
            for (block, rule, expression), kind in zip(stated, kinds, strict=True)
        ]
        asks = ({(i, number_of[atom]): None for atom, helps in each if helps} for i, each in enumerate(atoms))
        cue_rows = [
            (i, term, text, cue.line, cue.is_tied, block.is_generated)
            for i, block in enumerate(blocks)
            for cue, term, text, _ in cues[i]
        ]
        return Part(
            list(terms),
            [block.category for block in blocks],
            [block.file for block in blocks],
            ["\n".join(sorted([f"{form} {c.weight}{' tied' * c.is_tied}" for c, _, _, form in own])) for own in cues],
            table_of(rules, "block line kind words"),
            np.array([(rule.confidence or 1.0, rule.rank or np.inf) for _, rule, _ in stated], float).reshape(-1, 2),
            [rule.text for _, rule, _ in stated],
            [plain_json(rule_row(rule)).decode() for _, rule, _ in stated],
            [self._forms.of(expression) for _, _, expression in stated],
            [fitted_cell([rule]) for _, rule, _ in stated],
            code_of(tested, number_of.__getitem__),
            table_of(list(chain(*asks)), "rule term"),
            table_of(cue_rows, "block term text line is_tied is_generated"),
            np.array([each[0].weight for own in cues for each in own], np.float32),
            list(texts),
        )

    def _read_cues(self, terms: list[Term]) -> None:
        self._forms.add(each for term in terms for each in self.spellings[term])
        for term in terms:
            spellings = self.spellings[term]
            self._cued[term] = [(self.key_of(e), term_text(e).strip('"'), self._forms.of(e)) for e in spellings]


def merged(parts: Sequence[Part]) -> Part:
    """The part that the blocks of all these would give. There is at least one."""
    terms, texts = Numbering(), Numbering()
    blocks = rules = groups = needs = 0
    moved = list[Part]()
    for part in parts:
        renumbered = {
            "term": np.fromiter(map(terms.__getitem__, part.terms), np.int32),
            "text": np.fromiter(map(texts.__getitem__, part.cue_texts), np.int32),
        }
        offsets = {"block": blocks, "rule": rules, "need": needs}
        offsets |= dict.fromkeys(("group", "if_all", "otherwise"), groups)
        tables = part.rules, part.asks, part.cues, *part.code
        own, asks, cues, *code = (_moved(each, renumbered, offsets) for each in tables)
        moved.append(part._replace(rules=own, asks=asks, cues=cues, code=Code(*code), terms=[], cue_texts=[]))
        blocks, rules = blocks + len(part.files), rules + len(part.rules)
        groups, needs = groups + len(part.code.groups), needs + len(part.code.needs)
    return _joined(moved)._replace(terms=list(terms), cue_texts=list(texts))


def _moved(table: Array, renumbered: dict[str, Array], offsets: dict[str, int]) -> Array:
    """A program's ends are negative, and stay."""
    table = table.copy()
    for name in table.dtype.names or ():
        if name in renumbered:
            table[name] = renumbered[name][table[name]]
        elif offsets.get(name):
            table[name] += offsets[name] * (table[name] >= 0)
    return table


def _joined(values: Sequence[Any]) -> Any:
    if isinstance(values[0], tuple):
        return type(values[0])(*map(_joined, zip(*values, strict=True)))
    return list(chain(*values)) if isinstance(values[0], list) else np.concatenate(values)
