import random
from itertools import pairwise

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.text.analysis import LANGUAGES, Analysis
from taxorule.dsl.text.texts import encode
from taxorule.dsl.text.word_table import WordTable
from taxorule.dsl.text.words import join_words, split_term, split_words
from tests.folders import ids
from tests.reference import matcher

AWKWARD = [
    *"abZ09  \n\0_-=<.,.''’。ស—…🙂❤ßİıǰﬁＲ½²™´¨ͅς北京々〇ーかｶﾞ㌖ﷺกำ่ิ한ᄒᆫЖжé",
    *"\u0301\u0338\u3099\ufe0f\u200d\u00ad\u00a0\U00020000\U0001d400",
    "\u1161",
    "abcdefgh",
    "ЖЖЖЖЖЖЖЖ",
]
JOINED = Analysis(parts_units=False)


def scanned(texts, analysis=JOINED):
    spelled = []
    table = WordTable(lambda new: spelled.extend(new.words), analysis)
    found = []
    for part in encode(texts):
        starts, numbers = table.words(part)
        found += ([spelled[number] for number in numbers[a:b]] for a, b in pairwise(starts))
    return found


@pytest.mark.parametrize("seed", range(4))
def test_the_scanner_finds_the_words_of_the_definition(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices(AWKWARD, k=rng.choice([0, 1, 3, 8, 70]))) for _ in range(1500)]
    assert scanned(texts) == [matcher.words(text) for text in texts]
    parted = [[part for word in matcher.words(text) for part in matcher.number_and_unit(word)] for text in texts]
    assert scanned(texts, Analysis()) == parted == list(map(Analysis().words, texts))


def test_the_scanner_agrees_on_every_character_in_context():
    texts = [f"a{chr(code)}b {chr(code)}\u0301 北{chr(code)}" for code in range(0x3400) if not 0xD800 <= code < 0xE000]
    assert scanned(texts) == [split_words(text) for text in texts]


def test_words_of_every_length_at_every_offset_stay_distinct():
    texts = [" " * offset + "a" * length + end for offset in (0, 1, 47, 63) for length in range(140) for end in "xy"]
    assert scanned(texts) == [[text.strip()] for text in texts]


def test_the_table_keeps_its_words_as_it_grows():
    texts = [
        " ".join(f"w{i} {'long' * 5}{i} ½{i}" for i in range(start, start + 500)) for start in range(0, 20000, 400)
    ]
    assert scanned(texts) == [split_words(text) for text in texts]


def test_a_lone_surrogate_separates_words():
    assert scanned(["oil\ud800gas"]) == [["oil", "gas"]]


def test_a_long_run_of_marks_is_one_word():
    assert len(split_words("a" + "\u0301\u0316" * 100_000 + " b")) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Model* AGENC?", ("model*", "agenc?")),
        ("北京*", ("北", "京")),
        ("什么？", ("什", "么")),
        ("a * b", ("a", "*", "b")),
    ],
)
def test_terms_keep_their_wildcards(text, words):
    assert split_term(text) == words
    assert split_term(join_words(words)) == words


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_matches_a_word_to_itself(load, language):
    tagger = load("category x\nkäsittely ^ работа ^ 北京", settings=f'language = "{language}"')
    assert [ids(tags) for tags in tagger.tag_batch(["KÄSiTTELY, Работа北京", "käsittely"])] == [["x"], []]


@pytest.mark.parametrize("rules", ["(oil | rates | é | 中文) @0.8", "(oi* ^ ¬*ing) @0.6\n(=rates)"])
def test_one_text_at_a_time_gets_the_tags_of_a_batch_while_the_word_table_grows(load, rules):
    rng, tagger = random.Random(0), load(f"category a\n{rules}\ncategory b\n(filling)\n")

    def word():
        usual = rng.choice([*AWKWARD, "oil", "rates", "rating", "oily", "fills", "é", "中文"])
        return usual if rng.random() < 0.2 else "".join(rng.choices("abcdefg12", k=7))

    texts = [" ".join(word() for _ in range(rng.randrange(25))) for _ in range(2500)]
    expected = Tagger(tagger.model).tag_batch(texts, min_score=0.7)
    assert [tagger.tag(text, min_score=0.7) for text in texts] == expected and sum(map(bool, expected)) > 50
