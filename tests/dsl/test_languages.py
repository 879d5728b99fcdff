import html
import random

import pytest

from taxorule.dsl.text.markup import without_markup
from taxorule.dsl.text.words import split_words
from tests.folders import ids

# A language, a rule, texts that it matches, and texts that it does not.
CASES = [
    (
        "english",
        "pet",
        ["a pet\u00ad", "the pet’s bowl", "\ufeffpet", "car\u200bpet"],
        ["car\u00adpet", "car\u2060pet"],
    ),
    ("english", "car\u00adpet", ["carpet"], ["car pet"]),
    ("english", "don | can | clock | brien", ["Don", "clock's"], ["don’t", "CAN'T", "o'clock", "O'Brien", "don´t"]),
    ("english", "won't", ["won’t", "WON'T", "wonʼt"], ["won"]),
    ("english", '"Crohn\'s disease"', ["Crohn disease", "CROHN’S DISEASE"], ["Crohn and disease"]),
    ("english", '"crohn s disease"', ["Crohn's disease", "crohn-s disease"], ["Crohn disease"]),
    ("english", "==AIDS | =rates | `AT&T`", ["AIDS's", "rates'", "AT&T's"], ["aids's", "rate's"]),
    ("english", "`McDonald's`", ["McDonald’s"], ["McDonald", "McDonald s"]),
    ("english", '"500 tonnes"', ["1, 500 tonnes", "400-500 tonnes"], ["1,500 tonnes", "２．５００ tonnes"]),
    ("english", '"2.5 percent" | "1,500"', ["2.5 percent", "$1,500."], ["2 5 percent", "12.5 percent", "1,500,000"]),
    ("english", '"u s"', ["U.S.", "u.s"], ["us"]),
    ("english", "zorvex", ["Zorvex℠", "Zorvex¹", "Zorvex²³", "Zorvex†", "Zorvex™s"], ["Zorvex2"]),
    ("english", '"covid 19"', ["COVID-19¹"], ["covid 191"]),
    ("english", "km2 | `Zorvex™`", ["km²", "Zorvex™"], ["km", "Zorvex"]),
    ("english", "naïve | resum*", ["naive", "re\u0301sume\u0301"], ["nave"]),
    ("english", "=résumé", ["RÉSUMÉ"], ["resume"]),
    ("french", "arrivée", ["ARRIVEE", "arrivees", "arriver", "l'arrivée"], ["rive"]),
    ("french", "cœur | université", ["coeur", "UNIVERSITES", "jusqu'au cœur"], ["cour"]),
    ("italian", "città | fbi", ["citta", "dell'FBI"], ["cittadino"]),
    ("portuguese", "informação", ["informacao", "INFORMACOES", "informações"], ["formação"]),
    ("spanish", "año | elección", ["AÑO", "eleccion", "elecciones"], ["ano"]),
    ("swedish", "får | idé", ["Får", "ide"], ["far"]),
    ("czech", "byt", ["byt"], ["být"]),
    ("greek", "εκλογές", ["ΕΚΛΟΓΕΣ"], ["λόγος"]),
    ("russian", "ёлка | замок", ["елки", "за\u0301мок"], ["белка"]),
    ("turkish", "Irak | sınır", ["IRAK", "Irak'ta", "ırak", "SINIR"], ["sinir", "SİNİR"]),
    ("turkish", "İstanbul ^ ==IMF", ["istanbul'da IMF", "İSTANBUL'A IMF"], ["istanbul imf"]),
    ("finnish", "show", ["show'n", "show’ssa"], ["shower"]),
    ("persian", "کتاب", ["کتاب\u200cها"], ["تاب"]),
    ("arabic", "نفط", ["بالنفط", "وللنفط", "النِّفْط", "فالنفط"], ["نفي"]),
    ("english", "학교 | 돈", ["학교가", "학교에서는", "학교로", "돈을", "돈이"], ["학생", "돈가스"]),
    ("english", "주 | 사", ["주를"], ["주가", "사과"]),
    ("english", "ໂຮງຮຽນ | ကျောင်း", ["ຂ້ອຍໄປໂຮງຮຽນທຸກມື້", "သူကျောင်းသွားတယ်"], ["ຂ້ອຍໄປ"]),
    ("chinese", "中国", ["中\n国", "中 国", "“中国”"], ["中，国", "中,国", "中 。 国", "中）（国", "中、国"]),
    ("chinese", '"北京，上海" | `甲/乙`', ["北京、上海", "甲/乙"], ["北京上海", "甲、乙"]),
    ("chinese", "near/1(中, 国)", ["中，的，国"], ["中的的国"]),
    ("chinese", "sentence(中, 国)", ["中，国"], ["中。国"]),
    ("japanese", "ニューヨーク", ["ニュー・ヨーク", "ﾆｭｰﾖｰｸ"], ["ニュー。ヨーク"]),
]


@pytest.mark.parametrize(("language", "rule", "matched", "missed"), CASES)
def test_a_rule_matches_the_words_that_a_reader_would(load, language, rule, matched, missed):
    tagger = load(f"category x\n{rule}", settings=f'language = "{language}"')
    assert [text for text in matched + missed if tagger.tag(text)] == matched


def test_english_without_stemming_keeps_accents_for_other_languages(load):
    tagger = load("category x\nmá", settings="stemming = false")
    assert [ids(tags) for tags in tagger.tag_batch(["má", "mà", "ma"])] == [["x"], [], []]


@pytest.mark.parametrize(
    ("rule", "text", "found"),
    [
        ('"prime rate"', "<p class='é'>The <b>prime</b>&nbsp;rate</p>", ["prime</b>&nbsp;rate"]),
        ("wheat", "<i>wh</i>eat, <B>Wheat</B>.", ["wh</i>eat", "Wheat"]),
        ("café", "Un caf&eacute; noir", ["caf&eacute;"]),
        ("`AT&T`", "<td>AT&amp;T</td>", ["AT&amp;T"]),
        ("table | amp | oil", '<table title="a > oil">&amp;<!-- oil --><script>if (a<b) oil</script>', []),
        ("won", "won&#39;t won&rsquo;t", []),
        ("oilgas", "<li>oil</li><li>gas</li>oil<br>gas", []),
        ("sentence(oil, gas)", "<h1>oil</h1><p>gas</p>", []),
        ("中国", "<p>中</p><p>国</p><b>中</b>国", ["中</b>国"]),
        ("oil", "<svg><style/></svg><!-->oil<template>oil</template>", ["oil"]),
        ("sentence(oil, gas)", "<p>oil\n\ngas</p>", ["oil", "gas"]),
        ("oil", "1 < 2 oil R&D", ["oil"]),
    ],
)
def test_html_is_read_as_a_browser_shows_it(load, rule, text, found):
    tags = load(f"category x\n{rule}", settings="html = true").tag(text, reasons=True)
    assert [text[start:end] for tag in tags for _, start, end in tag.reasons.rules[0].spans] == found


def test_markup_never_moves_a_character_or_changes_a_word():
    rng = random.Random(1)
    for _ in range(2000):
        broken = "".join(rng.choices([*"<>&;#\"'= /a1é", "<p", "<!--", "&amp", "<style>", "&#x1F600;"], k=12))
        assert len(without_markup(broken)) == len(broken)
        plain = "".join(rng.choices("ab <>&'’é\"1.", k=12))
        assert split_words(without_markup(f"<p>{html.escape(plain)}</p>")) == split_words(plain)
