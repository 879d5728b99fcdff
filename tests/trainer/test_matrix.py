import random

import pytest

from taxorule.dsl.language.printer import term_text
from taxorule.dsl.text.analysis import LANGUAGES
from tests.dsl.test_words import AWKWARD
from tests.folders import sample_of
from tests.reference import generate


def terms_of(texts, language="english", min_documents=2, longest_phrase=2, kind="is_plain"):
    terms = sample_of(texts, language=language, min_documents=min_documents, longest_phrase=longest_phrase).terms
    return {term_text(terms[i]) for i in range(len(terms)) if getattr(terms.vocabulary, kind)[i]}


@pytest.mark.parametrize("language", ["english", "turkish", "chinese"])
def test_the_matrix_holds_what_a_tagger_matches(load, language):
    rng = random.Random(0)
    texts = [generate.text(rng) + "".join(rng.choices([*AWKWARD, " and ", " never "], k=6)) for _ in range(200)]
    sample = sample_of(texts, language=language, min_documents=1)
    terms, hits = sample.terms, sample.matrix.rows
    rules = "".join(f"category {i:05}\n{term_text(terms[i])}\n" for i in range(len(terms)))
    matrix = load(rules, settings=f"language = '{language}'").score_matrix(texts)
    assert len(terms) > 500
    assert [
        sorted(hits.items[a:b]) for a, b in zip(hits.starts, hits.starts[1:], strict=False)
    ] == matrix.tolil().rows.tolist()


def test_terms_are_written_as_people_mostly_write_them():
    texts = ["Companies: the prime rate", "company; prime rate", "company, primed rates, unique"]
    assert terms_of(texts) == {"company", "prime", "rate", '"prime rate"', '"company prime"'}


def test_a_stop_word_may_only_be_inside_a_phrase():
    assert terms_of(["the bank of japan is"] * 2) == {"bank", "japan", '"bank of japan"'}
    assert terms_of(["the bank of japan is"] * 2, longest_phrase=1) == {"bank", "japan"}


def test_any_word_can_be_a_cue_but_no_function_word_or_fragment_is_a_rule():
    texts = ["the card is not working, e.g. centers for vitamin d 404"] * 2
    assert {"the", '"not"', '"is not"', "g", "404"} <= terms_of(texts, kind="scales")
    rules = terms_of(texts, kind="is_rule")
    assert {"card", '"not working"', '"vitamin d"', "404"} <= rules
    assert not {"the", '"not"', '"is not"', '"card is"', "g", '"g centers"', '"working e"', "d"} & rules


def test_the_start_or_the_end_that_rare_words_share_is_a_term():
    texts = ["Asylverfahren", "Asylantrag", "Strafverfahren", "Verfahren", "Steuerberater"]
    terms = terms_of(texts, "german", 1, kind="scales")
    assert {"asyl*", "*verfahren"} <= terms
    assert not {"steuer*", "*rater"} & terms


def test_chinese_terms_are_runs_of_characters():
    assert {"地质", "地质构造"} <= terms_of(["地质构造", "该区地质构造特征"], "chinese")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_terms(language):
    assert terms_of(["xylofon", "Xylofon"], language) == {"xylofon"}
