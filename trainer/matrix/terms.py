"""The terms that can be learned."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...dsl.language.syntax import Term
from ...dsl.native.arrays import Array, Lists, lists_of
from .vocabulary import Vocabulary


@dataclass(frozen=True)
class Terms:
    """The columns of the matrix: stemmed words and phrases, then any exact terms, then what people wrote."""

    vocabulary: Vocabulary
    forms: list[str]
    stem_of: Array
    """By form."""
    learnable: int
    """The number of stemmed words and phrases."""
    bases: Array = field(default_factory=lambda: np.zeros(0, np.int32))
    """For each exact term, the stemmed word of which it is one spelling."""
    parts: Lists = field(default_factory=lambda: lists_of([]))
    """For each stemmed word and phrase, those that it holds, itself included. Only `stacked` needs them."""
    _made: dict[int, Term] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.vocabulary.is_plain)

    def with_exact(self, forms: Array, bases: Array) -> "Terms":
        return replace(self, vocabulary=self._with_words(forms), bases=bases)

    def with_columns(self, count: int) -> "Terms":
        new = np.arange(count)
        forms, stem_of = [*self.forms, *(f"#{i}" for i in new)], np.pad(self.stem_of, (0, count))
        return replace(self, vocabulary=self._with_words(len(self.forms) + new), forms=forms, stem_of=stem_of, _made={})

    def _with_words(self, new: Array) -> Vocabulary:
        (starts, forms), is_plain, is_unspaced = self.vocabulary
        spellings = Lists(np.append(starts, starts[-1] + 1 + np.arange(len(new))), np.append(forms, new))
        return Vocabulary(spellings, np.pad(is_plain, (0, len(new))), np.pad(is_unspaced, (0, len(new))))

    def __getitem__(self, term: int) -> Term:
        if term not in self._made:
            starts, forms = self.vocabulary.spellings
            words, mark = forms[starts[term] : starts[term + 1]].tolist(), "=" * self.is_exact(term)
            self._made[term] = Term(tuple(mark + self.forms[form] for form in words))
        return self._made[term]

    def is_exact(self, term: int) -> bool:
        return bool(0 <= term - self.learnable < len(self.bases))

    def base(self, term: int) -> int:
        """The stemmed word of an exact term, and any other term itself."""
        return int(self.bases[term - self.learnable]) if self.is_exact(term) else term

    def stems(self, term: int) -> tuple[int, ...]:
        starts, forms = self.vocabulary.spellings
        return tuple(self.stem_of[forms[starts[term] : starts[term + 1]]].tolist())
