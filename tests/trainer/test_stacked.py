import json
import math
import random
import tomllib

import numpy as np
import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.trainer.fitting.logistic import fit_logistic
from taxorule.trainer.learning import svm as cues
from tests.folders import TAXONOMY, TOPICS, ids, news, sample_of, write_lines


def noisy(count, seed):
    """Documents with a word of their topic's vocabulary, and others drawn from all topics alike."""
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(list(TOPICS))
        words = [
            f"{topic if rng.random() < 0.4 else rng.choice(list(TOPICS))}{'abcdefgh'[rng.randrange(8)]}x"
            for _ in range(5)
        ]
        yield {"text": " ".join(words), "labels": [topic]}


@pytest.fixture
def train(taxorule, tmp_path):
    def run(documents, *options, taxonomy=TAXONOMY, out="out"):
        (tmp_path / "taxonomy.tsv").write_text(taxonomy)
        corpus = write_lines(tmp_path / "train.jsonl", documents)
        done = taxorule("train", corpus, "--taxonomy", tmp_path / "taxonomy.tsv", "--out", tmp_path / out, *options)
        assert done.status == 0, done.err
        return tmp_path / out

    return run


@pytest.fixture
def measure(taxorule, tmp_path):
    test = write_lines(tmp_path / "test.jsonl", noisy(3000, seed=9))
    return lambda folder: json.loads(taxorule("eval", folder, test, "--json").out)


def test_scores_are_calibrated_and_reasons_add_up(train, measure):
    folder = train(noisy(2000, 0))
    result = measure(folder)
    assert 0.7 < result["micro_f1"] < 0.9
    assert result["calibration_error"] < 0.03
    for tags in Tagger.load(folder).tag_batch([each["text"] for each in noisy(100, 1)], reasons=True):
        scores = {tag.category: tag.score for tag in tags}
        for _, score, reasons, _ in tags:
            own = 1 / (1 + math.exp(-sum(reasons.log_odds)))
            assert score == pytest.approx(max(own, scores[reasons.lifted_by]) if reasons.lifted_by else own)
            assert sum(cue.log_odds for cue in reasons.cues) == pytest.approx(reasons.log_odds.cues, abs=1e-5)


def test_min_precision_holds_on_new_documents(train, measure):
    usual = measure(train(noisy(2000, 0)))
    careful = measure(train(noisy(2000, 0), "--min-precision", 0.93, out="careful"))
    assert usual["micro_precision"] < 0.9 < 0.92 < careful["micro_precision"]
    assert 0.2 < careful["micro_recall"] < usual["micro_recall"]


def test_min_precision_also_binds_categories_without_documents(train):
    assert (
        Tagger.load(train(news(300), "--min-precision", 0.99, taxonomy=TAXONOMY + "solar\t\tSolar\n")).tag("solar")
        == []
    )


def test_a_scorer_without_its_cues_is_refused(train):
    folder = train(news(300))
    (folder / "cues/money.rules").unlink()
    with pytest.raises(InputError, match="missing-cues"):
        Tagger.load(folder)


@pytest.mark.parametrize("most", [0, 3])
def test_max_cues(train, measure, most):
    folder = train(noisy(600, 0), "--max-cues", most)
    assert measure(folder)["sizes"]["cues"]["most"] == most
    assert (folder / "cues").exists() == bool(most)


def test_single_is_chosen_only_where_it_wins(train):
    pairs = zip(news(300), news(300, 1), strict=True)
    double = ({"text": f"{a['text']} {b['text']}", "labels": a["labels"] + b["labels"]} for a, b in pairs)
    assert tomllib.loads((train(double) / "taxorule.toml").read_text())["decision"] == "flat"
    tagger = Tagger.load(train(news(300), "--decision", "single", out="single"))
    assert ids(tagger.tag("beef cattle shares")) == ["cattle", "farm"]


def test_categories_with_few_documents_or_none_start_from_their_names(train):
    more = "sheep\tfarm\tSheep and Lambs\tewes|mutton\nbonds\tmoney\tGovernment Bonds\n"
    documents = [*news(300), {"text": "gilts were firm", "labels": ["bonds"]}]
    tagger = Tagger.load(train(documents, taxonomy=TAXONOMY.replace("name\n", "name\tsynonyms\n") + more))
    texts = ["lamb", "mutton prices", "bonds of the government", "government"]
    assert [ids(tags) for tags in tagger.tag_batch(texts, most_specific=True)] == [["sheep"], ["sheep"], ["bonds"], []]


def test_peoples_rules_override_the_scorer(train):
    folder = train(news(300), "--decision", "flat")
    (folder / "ours.rules").write_text("category farm\n  never recipe\ncategory stocks\n  bourse\n")
    tagger = Tagger.load(folder)
    assert ids(tagger.tag("beef cattle slaughter")) == ["cattle", "farm"]
    assert tagger.tag("beef cattle slaughter recipe") == []
    tags = {category: score for category, score, _, _ in tagger.tag("beef cattle slaughter bourse")}
    assert (tags["stocks"], tags["money"], "cattle" in tags) == (1, 1, True)


def test_no_rule_repeats_a_more_general_one(train):
    text = (train(news(600)) / "rules/farming.rules").read_text()
    assert text.count("(wheat)") == 1
    assert "(wheat ^" not in text
    assert '"wheat ' not in text


@pytest.mark.parametrize("seed", range(3))
def test_cues_come_near_the_optimum_of_their_objective(seed):
    documents = list(noisy(400, seed))
    sample = sample_of([each["text"] for each in documents], longest_phrase=1)
    terms, (rows, values, _, _) = sample.terms, sample.matrix
    signs = np.array([1 if each["labels"] == ["wheat"] else -1 for each in documents])
    matrix = cues.cue_matrix(sample.matrix, sample.members, terms.vocabulary.scales, 1)
    problem, positives = cues.new_cue_problem(matrix), np.flatnonzero(signs > 0).astype(np.int32)
    chosen, weights, bias = cues.learn_cues(problem, positives, *np.zeros((3, 0), np.int32), 12)
    chosen, weights = chosen[weights != 0], weights[weights != 0]
    assert len(chosen) == 12
    assert sum(terms[term].words[0].startswith("wheat") for term in chosen) == 8

    dense = np.zeros((len(signs), len(terms)))
    dense[np.repeat(np.arange(len(signs)), np.diff(rows.starts)), rows.items] = values
    scales = matrix[-2][chosen]
    x = np.c_[dense[:, chosen] * scales, np.full(len(signs), cues._BIAS_SCALE**0.5)]

    def loss(w):
        return (w**2).sum() / 2 + (np.maximum(0, 1 - signs * (x @ w - 1)) ** 2).sum() / (2 * cues._RIDGE)

    best = np.zeros(13)
    for _ in range(20000):  # plain gradient descent, without the small L1 term
        best -= 1e-3 * (best - x.T @ (signs * np.maximum(0, 1 - signs * (x @ best - 1))) / cues._RIDGE)
    assert loss(np.r_[weights / scales, (bias + 1) / cues._BIAS_SCALE**0.5]) < 1.1 * loss(best) < 0.6 * loss(0 * best)


def test_selection_is_that_of_sorting():
    rng = np.random.default_rng(0)
    for _ in range(300):
        values, n = rng.integers(0, 9, rng.integers(0, 20)).astype(float), int(rng.integers(0, 20))
        assert cues._nth_largest(values.copy(), n) == [*sorted(values, reverse=True), *[0] * 20][n]


def test_logistic_regression_finds_the_true_weights():
    features, truth = np.c_[np.ones(50), np.random.default_rng(0).normal(size=(50, 2))], np.array([-1.0, 2.0, 0.5])
    totals = np.full(50, 1e6)
    fitted = fit_logistic(features, totals / (1 + np.exp(-features @ truth)), totals, np.array([9.0, -9.0, 0.0]), 1.0)
    assert fitted == pytest.approx(truth, abs=1e-3)
