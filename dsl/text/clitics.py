"""Takes off the small words that some languages write as a part of a noun, and that Snowball leaves on."""

import re

_ELISION = re.compile(r"^(?:[dl]|un|(?:a|co|da|de|ne|su)ll)'(?=..)")  # before an abbreviation, as in l'FBI
_CASE_ENDING = re.compile(r"(?<=\w\w)'(?!t$)[a-zçğşı]\w*$")  # as in Ankara'da and show'n
_BEFORE_THE_ARABIC_ARTICLE = re.compile("^(?:[وف]?[بك]?ال|[وف]?لل)(?=...)")

# Korean particles. Many have one form after a consonant and another after a vowel.
_AFTER_A_CONSONANT = ("으로서", "으로써", "으로", "이라고", "이랑", "이다", "은", "을", "이", "과")
_AFTER_A_VOWEL = ("라고", "는", "를", "가", "와")
_AFTER_A_VOWEL_OR_L = ("로서", "로써", "로")
_AFTER_ANY = (
    "에서",
    "에게",
    "한테",
    "께서",
    "부터",
    "까지",
    "보다",
    "처럼",
    "마다",
    "입니다",
    "에",
    "의",
    "도",
    "만",
    "들",
)
_ENDING_MANY_NOUNS = "과가와로의도만들"  # so 주가 and 회의 stay whole
_FIRST_SYLLABLE, _LAST_SYLLABLE, _FINALS, _FINAL_L = 0xAC00, 0xD7A3, 28, 8
_MOST_PARTICLES = 4


def without_possessive(word: str) -> str:
    return word.removesuffix("'s").removesuffix("'S")


def without_clitics(word: str, language: str) -> str:
    """A folded word without a possessive ending, a Korean particle, or what stands before the Arabic article."""
    if "'" in word:
        word = without_possessive(word)
        if language not in ("english", "porter"):
            word = _CASE_ENDING.sub("", _ELISION.sub("", word))
    if word and _FIRST_SYLLABLE <= ord(word[-1]) <= _LAST_SYLLABLE:
        for _ in range(_MOST_PARTICLES):
            word = _without_particle(word)
    return _BEFORE_THE_ARABIC_ARTICLE.sub("ال", word) if language == "arabic" else word


def _without_particle(word: str) -> str:
    for particle in (*_AFTER_A_CONSONANT, *_AFTER_A_VOWEL, *_AFTER_A_VOWEL_OR_L, *_AFTER_ANY):
        noun = word.removesuffix(particle)
        if noun != word and len(noun) > (particle in _ENDING_MANY_NOUNS) and _agrees(noun, particle):
            return noun
    return word


def _agrees(noun: str, particle: str) -> bool:
    if particle in _AFTER_ANY or not _FIRST_SYLLABLE <= ord(noun[-1]) <= _LAST_SYLLABLE:
        return True
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _FINALS
    if particle in _AFTER_A_CONSONANT:
        return final != 0
    return final == 0 or (final == _FINAL_L and particle in _AFTER_A_VOWEL_OR_L)
