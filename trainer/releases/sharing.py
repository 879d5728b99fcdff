"""Shares the documents of a code that was split among its new codes, as far as their words tell."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ...corpus.taxonomies.subjects import subject_of
from ...corpus.words.stop_words import stop_words
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.text.analysis import Analysis

_REMAINDER = re.compile(r"(?i)\b(?:other|miscellaneous|n\.?e\.?c|unspecified|sonstige\w*|autres?|otr[oa]s|altr[ie])\b")
_NAME_WEIGHT = 2  # of a word of a code's name, beside one of a document that is labelled with it


class Sharing:
    """`examples` has, by new code, the texts that are known to be in it."""

    def __init__(
        self, old: str, codes: Sequence[str], taxonomy: Taxonomy, examples: Mapping[str, list[str]], analysis: Analysis
    ) -> None:
        self._codes, self._analysis, self._stop_words = codes, analysis, stop_words(analysis.language)
        names = {code: [taxonomy.names[c], *taxonomy.synonyms[c]] for code in codes for c in [taxonomy.number[code]]}
        named = {code: self._stems(" ".join(map(subject_of, each))) for code, each in names.items()}
        # A code that has examples would take everything from one that has none yet.
        shown = {code: self._stems(" ".join(examples[code])) for code in codes if all(map(examples.get, codes))}
        of_names = Counter(stem for stems in named.values() for stem in stems)
        of_any = Counter(stem for code in codes for stem in named[code].union(shown.get(code, ())))
        self._telling = {stem: (code, 1) for code, stems in shown.items() for stem in stems if of_any[stem] == 1}
        self._telling |= {s: (code, _NAME_WEIGHT) for code, stems in named.items() for s in stems if of_names[s] == 1}
        remainders = [old] if old in codes else [code for code in codes if _REMAINDER.search(names[code][0])]
        self._rest = remainders if len(remainders) == 1 else list(codes)

    def codes_of(self, text: str) -> list[str]:
        """The code that the most telling words point to; or else the one that takes the rest; or else all that may."""
        best = self.told_by(text)
        return self._rest if not best or (len(self._rest) == 1 and self._rest[0] in best) else best

    def told_by(self, text: str) -> list[str]:
        """The codes for which the text has the most telling words, if it has any."""
        votes = Counter[str]()
        for code, weight in filter(None, map(self._telling.get, self._stems(text))):
            votes[code] += weight
        return [code for code in self._codes if votes and votes[code] == max(votes.values())]

    def _stems(self, text: str) -> set[str]:
        return set(self._analysis.stems([word for word in self._analysis.words(text) if word not in self._stop_words]))
