"""The terms that can be learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, Lists, list_of, lists_of
from .vocabulary import WORD_SCALE, Vocabulary


@dataclass(frozen=True)
class Terms:
    """The columns of the matrix: stemmed words and phrases, and then any others."""

    vocabulary: Vocabulary
    forms: list[str]
    stem_of: Array
    """By form."""
    learnable: int
    """The number of stemmed words and phrases."""
    others: Sequence[Term] = ()
    """Parts of words, exact spellings, and stand-ins for what people wrote."""
    heads: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """Beside `others`: the stemmed word that it most often matches, or -1."""
    parts: Lists = field(default_factory=lambda: lists_of([]))
    """For each stemmed word and phrase, those that it holds, itself included. Only `stacked` needs them."""
    background: Array = field(default_factory=lambda: np.zeros(0))
    """By term: its matches in some general text, which is in no category. Only `stacked` needs them."""
    _made: dict[int, Term] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.vocabulary.is_plain)

    def with_others(
        self, others: Sequence[Term], heads: Array | int = -1, scale: float = WORD_SCALE, is_rule: Array | bool = True
    ) -> "Terms":
        """These terms and some more. With a `scale` of 0, the new ones cannot be cues."""
        (starts, forms), *columns = self.vocabulary
        new = (np.broadcast_to(each, len(others)) for each in (False, False, is_rule, scale))
        spellings = Lists(np.pad(starts, (0, len(others)), "edge"), forms)
        return replace(
            self,
            vocabulary=Vocabulary(spellings, *map(np.append, columns, new)),
            others=[*self.others, *others],
            heads=np.append(self.heads, np.broadcast_to(heads, len(others))).astype(np.int32),
            background=np.pad(self.background, (0, len(self) + len(others) - len(self.background))),
            _made={},
        )

    def with_columns(self, count: int) -> "Terms":
        return self.with_others([Term((f"#{len(self) + i}",)) for i in range(count)], scale=0, is_rule=False)

    def __getitem__(self, term: int) -> Term:
        if term >= self.learnable:
            return self.others[term - self.learnable]
        if term not in self._made:
            starts, forms = self.vocabulary.spellings
            self._made[term] = Term(tuple(self.forms[form] for form in forms[starts[term] : starts[term + 1]].tolist()))
        return self._made[term]

    def head(self, term: int) -> int:
        """The stemmed word of a part of a word or of an exact spelling; -1 for any other term."""
        return int(self.heads[term - self.learnable]) if term >= self.learnable else -1

    def weighed_as(self, term: int) -> int:
        """The term whose cue a term counts by: an exact spelling's stemmed word, and any other term itself."""
        return term if term < self.learnable or self.vocabulary.scales[term] else max(self.head(term), 0)

    def within(self, literal: int) -> list[int]:
        """The terms that a document has if a literal holds: the term itself, and any words and phrases in it."""
        return list_of(self.parts, literal) if 0 <= literal < self.learnable else [literal] * (literal >= 0)

    @cached_property
    def is_word(self) -> Array:
        """By term: whether it is one word of letters, or a part of one."""
        (starts, forms), is_spelled = self.vocabulary.spellings, np.array([form.isalpha() for form in self.forms], bool)
        is_word, single = self.vocabulary.is_unspaced | (np.diff(starts) == 0), np.flatnonzero(np.diff(starts) == 1)
        is_word[single] = is_spelled[forms[starts[single]]]
        return is_word

    @cached_property
    def exact_spellings(self) -> dict[int, list[int]]:
        """By stemmed word: the terms for its spellings that only rules can use."""
        found = dict[int, list[int]]()
        for i in np.flatnonzero((self.vocabulary.scales[self.learnable :] == 0) & (self.heads >= 0)).tolist():
            found.setdefault(int(self.heads[i]), []).append(self.learnable + i)
        return found

    @cached_property
    def word_of_form(self) -> Array:
        """By form: the term that is its stem alone, or -1."""
        starts, forms = self.vocabulary.spellings
        words, word_of_stem = np.flatnonzero(np.diff(starts) == 1), np.full(len(self.forms) + 1, -1, np.int32)
        word_of_stem[self.stem_of[forms[starts[words]]]] = words
        return word_of_stem[self.stem_of]

    def stems(self, term: int) -> tuple[int, ...]:
        starts, forms = self.vocabulary.spellings
        return tuple(self.stem_of[forms[starts[term] : starts[term + 1]]].tolist())
