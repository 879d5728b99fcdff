"""The language settings that rules and documents share."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import filterfalse

import Stemmer

from .accents import without_accents
from .clitics import without_clitics
from .slips import slips_of
from .words import fold, is_pattern, split_words, with_own_case, with_unit_apart

UNSTEMMED_LANGUAGES = ("chinese", "japanese", "thai")
LANGUAGES = tuple(sorted({*Stemmer.algorithms(), *UNSTEMMED_LANGUAGES}))
ISO_CODES = {
    "arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "chinese": "zh", "czech": "cs",
    "danish": "da", "dutch": "nl", "dutch_porter": "nl", "esperanto": "eo", "estonian": "et", "finnish": "fi",
    "french": "fr", "german": "de", "greek": "el", "hindi": "hi", "hungarian": "hu", "indonesian": "id",
    "irish": "ga", "italian": "it", "japanese": "ja", "lithuanian": "lt", "norwegian": "no", "persian": "fa",
    "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "hr", "sesotho": "st",
    "spanish": "es", "swedish": "sv", "thai": "th", "turkish": "tr",
}  # fmt: skip

_LONGEST_STEMMED = 256  # some stemmers take time in the square of a word's length
# Snowball knows these endings only with their accents, so they get them back.
_ACCENTED_ENDINGS = {
    "french": ("ée", "ées", "ité", "ités", "ière", "ières", "ièrement", "ément", "éments"),
    "italian": ("ità",),
    "portuguese": ("ação", "ações", "ução", "uções", "ência", "ências", "ância", "ável", "ível"),
    "spanish": ("ación", "ución", "logía", "logías"),
}


@dataclass(frozen=True)
class Analysis:
    """How a document's words are read, and how they become the stems that terms match."""

    language: str = "english"
    stemming: bool = True
    synonyms: tuple[tuple[str, ...], ...] = ()
    """Groups of words that all count as the first."""
    html: bool = False
    """Whether documents are HTML, whose markup is passed over."""
    parts_units: bool = True
    """Whether a number and the letters after it, as in 500ml, are two words."""
    known_words: str = field(default="", repr=False)
    """The text of a file of known words. Without one, no word is read as a slip."""

    def words(self, text: str) -> list[str]:
        """The folded words of a text, cut as the scanner cuts them."""
        words = split_words(with_own_case(text, self.language))
        return [part for word in words for part in with_unit_apart(word)] if self.parts_units else words

    def slips(self, words: list[str]) -> dict[str, str]:
        """What those of some folded words that are slips of the keyboard are read as."""
        if not self.known_words:
            return {}
        if "".join(words).isascii():
            return slips_of(self.known_words).readings(words)
        accented = {word: self.plain(word) for word in filterfalse(str.isascii, words)}
        found = slips_of(self.known_words).readings(list(map(accented.get, words, words)))
        return found | {word: found[plain] for word, plain in accented.items() if plain in found}

    def stems(self, words: list[str]) -> list[str]:
        """The stem of each folded word."""
        stems = self._stemmed(words)
        return list(map(self._heads.get, stems, stems)) if self.synonyms else stems

    def term_forms(self, words: list[str]) -> list[str]:
        """What each word of a term is matched by: its stem, or a pattern."""
        stems = iter(self.stems([word for word in words if not is_pattern(word)]))
        return [word if word[0] == "=" else self.plain(word) if is_pattern(word) else next(stems) for word in words]

    def plain(self, word: str) -> str:
        """A folded word without the accents that do not matter."""
        # English without stemming is the setting for every language that has no name here.
        return without_accents(word, self.language if self.stemming or self.language != "english" else "")

    @property
    def synonym_stems(self) -> list[str]:
        """The stems that count as the first of their group."""
        return list(self._heads)

    @cached_property
    def _heads(self) -> dict[str, str]:
        groups = [self._stemmed([fold(with_own_case(word, self.language)) for word in each]) for each in self.synonyms]
        return {stem: group[0] for group in groups for stem in group}

    @cached_property
    def _accented_endings(self) -> dict[str, str]:
        return {self.plain(ending): ending for ending in _ACCENTED_ENDINGS.get(self.language, ())}

    def _bare(self, word: str) -> str:
        return without_clitics(self.plain(word), self.language) or word

    def _stemmed(self, words: list[str]) -> list[str]:
        language = self.language
        if not (text := "".join(words)).isascii() or "'" in text:
            words = [w if w.isascii() and "'" not in w else self._bare(w) for w in words]
        if not self.stemming or language in UNSTEMMED_LANGUAGES:
            return words
        if endings := self._accented_endings:
            ending = re.compile(f"(?:{'|'.join(endings)})$")
            words = [ending.sub(lambda found: endings[found[0]], word) for word in words]
        # A stemmer is cheap to make and not thread-safe. Its cache only slows words that come once.
        has_long = len(text) > _LONGEST_STEMMED and max(map(len, words), default=0) > _LONGEST_STEMMED
        short = [word * (len(word) <= _LONGEST_STEMMED) for word in words] if has_long else words
        stems = Stemmer.Stemmer(language, 0).stemWords(short)
        stems = [stem or word for stem, word in zip(stems, words, strict=True)] if "" in stems else stems
        return list(map(self.plain, stems)) if endings else stems

    @property
    def fingerprint(self) -> str:
        """Names the installed versions that stems depend on."""
        return f"unicode {unicodedata.unidata_version}, pystemmer {version('PyStemmer')}"
