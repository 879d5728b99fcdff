"""The terms that can be learned."""

from dataclasses import dataclass, field

import numpy as np

from ...dsl.arrays import Array, Lists
from ...dsl.language.syntax import Term
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Terms:
    """The columns of the matrix."""

    vocabulary: Vocabulary
    forms: list[str]
    stem_of: Array
    """By form."""
    learnable: int
    """Later columns stand for what people wrote."""
    _made: dict[int, Term] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.vocabulary.is_plain)

    def with_columns(self, count: int) -> "Terms":
        (starts, forms), is_plain, is_unspaced = self.vocabulary
        new = np.arange(count)
        spellings = Lists(np.append(starts, starts[-1] + 1 + new), np.append(forms, len(self.forms) + new))
        vocabulary = Vocabulary(spellings, np.pad(is_plain, (0, count)), np.pad(is_unspaced, (0, count)))
        return Terms(vocabulary, [*self.forms, *(f"#{i}" for i in new)], np.pad(self.stem_of, (0, count)), len(self))

    def __getitem__(self, term: int) -> Term:
        if term not in self._made:
            starts, forms = self.vocabulary.spellings
            words = forms[starts[term] : starts[term + 1]].tolist()
            self._made[term] = Term(tuple(self.forms[form] for form in words))
        return self._made[term]

    def stems(self, term: int) -> tuple[int, ...]:
        starts, forms = self.vocabulary.spellings
        return tuple(self.stem_of[forms[starts[term] : starts[term + 1]]].tolist())
