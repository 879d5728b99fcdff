import itertools
import random
import re

import numpy as np
import pytest

from taxorule.dsl.text.analysis import LANGUAGES, Analysis
from taxorule.dsl.text.sieve import _ENDINGS, _english_roots, build_sieve, sifted
from tests.shared import needs_shared, shared_lines

STARTS = [
    *"abcdefghilmnopstuvy15",
    "sk",
    "ag",
    "on",
    "in",
    "up",
    "us",
    "cr",
    "ab",
    "gener",
    "past",
    "hop",
    "possi",
    "1.5",
]
SUFFIXES = """s es ies ied ed ing ying ingly edly eed ly li y e 's sses tional ency ancy ably ently izer ization
ational ation ator alism ality ally fulness ously ousness iveness ivity bility bly ogy ogist fully lessly alize icate
icity ical ful ness ative al ance er ic able ement ism ous ive ize ion ll p t"""
ENDINGS = SUFFIXES.split()


def assert_each_word_starts_with_a_root(words):
    for word, stem in zip(words, Analysis().stems(words), strict=True):
        assert f"{word}\n".startswith(tuple(_english_roots(stem))), (word, stem)
        assert word == stem or re.search(f"(?:{'|'.join(_ENDINGS)})$", word), (word, stem)


def test_every_english_word_starts_with_a_root_of_its_stem():
    irregular = ["skis", "skies", "dying", "lying", "idly", "gently", "ugly", "early", "only", "singly", "news"]
    words = [*irregular, *map("".join, itertools.product(STARTS, ["", *ENDINGS], ["", *ENDINGS]))]
    assert_each_word_starts_with_a_root([word for word in words if word.count("'") < 2])


@needs_shared
def test_real_words_start_with_a_root_of_their_stems():
    texts = (
        each["text"]
        for name in ("reuters21578", "medline-mesh")
        for each in shared_lines(f"corpora/{name}/test.jsonl.gz")
    )
    assert_each_word_starts_with_a_root(list({w for text in texts for w in re.findall("[a-z0-9]+", text.lower())}))


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_sieve_drops_only_words_that_match_no_stem(language):
    rng, analysis = random.Random(0), Analysis(language, synonyms=(("car", "automobile"),))
    words = ["automobile", *(rng.choice([*STARTS, "1900", "19"]) + rng.choice(["", "0", *ENDINGS]) for _ in range(400))]
    stems = set(analysis.stems(words[:40]))
    text = np.frombuffer("".join(f"{word.upper()}\n" for word in words).encode(), np.uint8).copy()
    kept = set(sifted(text, build_sieve(stems, [], analysis))[1])
    assert {i for i, stem in enumerate(analysis.stems(words)) if stem in stems} <= kept
    assert sifted(np.frombuffer(bytearray(b"77.25\n"), np.uint8), build_sieve(stems, [], analysis))[1] == []


def test_after_a_root_only_a_suffix_passes_the_sieve_and_after_a_wildcard_anything():
    words = ["rate", "rating", "rate's", "ratatouia", "rat5", "zebra", "cardiac", "cardio9", "card"]
    text = np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8).copy()
    places = sifted(text, build_sieve(["rate"], ["cardi*"], Analysis()))[1]
    assert [words[i] for i in places] == ["rate", "rating", "rate's", "cardiac", "cardio9"]
