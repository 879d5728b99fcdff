import random

import numpy as np
import pytest

from taxorule.cli import progress
from taxorule.corpus.documents.labels import with_ancestors
from taxorule.dsl import Tagger
from taxorule.dsl.folder.taxonomy import Edge, build_taxonomy
from taxorule.dsl.native.arrays import lists_of
from taxorule.trainer.indexing import rows, vocabulary
from taxorule.trainer.learning import drafts, folds
from taxorule.trainer.learning import rules as boollear
from tests.folders import contents, many_topics, sample_of, write_lines


@pytest.fixture
def train(taxorule, tmp_path, monkeypatch):
    monkeypatch.setenv("TAXORULE_CACHE", str(tmp_path / "cache"))

    def run(out, *options, documents=None):
        corpus = write_lines(tmp_path / "c.jsonl", documents or many_topics(1000))
        return taxorule("train", corpus, "--out", tmp_path / out, *options)

    return run


def interrupt(train, monkeypatch, at):
    def stop(_, stage, done):
        if stage == at and done > 0.5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(progress.Log, "__call__", stop)
        assert train("out").status == 130


def test_an_interrupted_run_resumes_with_the_same_result(train, tmp_path, monkeypatch):
    train("whole")
    interrupt(train, monkeypatch, "Learning for validation 2")
    assert not (tmp_path / "out").exists()
    learned, fit = [], drafts.fit_cues
    monkeypatch.setattr(drafts, "fit_cues", lambda *given: (learned.append(1), fit(*given))[1])
    assert "Learning for validation 2, resumed at 5" in train("out", "--jobs", 1).err
    assert 2 * 60 < len(learned) < 3 * 60, "of four passes over 60 categories, one and a part were done"
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert not list((tmp_path / "cache/training").iterdir())


@pytest.mark.parametrize("change", ["option", "label", "text", "edit"])
def test_a_different_training_resumes_nothing(train, tmp_path, monkeypatch, change):
    interrupt(train, monkeypatch, "Learning rules and cues")
    documents = list(many_topics(1000))
    documents[5] |= {"label": {"labels": documents[6]["labels"]}, "text": {"text": "other"}}.get(change, {})
    if change == "edit":
        (tmp_path / "out").mkdir()
        (tmp_path / "out/ours.rules").write_text("category t3\n    reject (t3ax)\n")
    run = train("out", *["--gpos", 9] * (change == "option"), documents=documents)
    assert (run.status, "resumed" in run.err) == (0, False)


def test_a_damaged_checkpoint_is_learned_again(train, tmp_path, monkeypatch):
    train("whole")
    interrupt(train, monkeypatch, "Learning rules and cues")
    for file in list((tmp_path / "cache/training").iterdir())[::2]:
        file.write_bytes(file.read_bytes()[:-9])
    train("out")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_log_says_how_long_is_left(monkeypatch, capsys):
    times, log = iter([0, 10, 40]), progress.Log()
    monkeypatch.setattr(progress, "monotonic", lambda: next(times))
    for done in (0.2, 0.25, 0.4):
        log("Learning", done)
    assert capsys.readouterr().err == "Learning, resumed at 20%...\nLearning: 40%, about 0:02:00 left\n"


def test_a_large_corpus_holds_out_part_of_one_fold(train, tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "MOST_HELD_OUT", 200)
    ((fitted, held_out),) = folds.splits_of(*folds.with_folds(sample_of([each["text"] for each in many_topics(1000)])))
    assert (len(held_out), len(fitted) > 600, set(held_out.members) & set(fitted.members)) == (200, True, set())
    assert "validation 2" not in train("out").err
    assert [tag.category for tag in Tagger.load(tmp_path / "out").tag("t7ax t7bx")] == ["t7"]


def test_the_matrix_is_the_same_in_any_pieces(monkeypatch):
    def built(jobs):
        found = sample_of([each["text"] for each in many_topics(2500)], jobs)
        return [found.terms[i] for i in range(len(found.terms))], [
            each.tolist() for each in (*found.matrix.rows, *found.matrix[1:])
        ]

    whole = built(1)
    monkeypatch.setattr(rows, "_WORDS_A_PIECE", 100)
    monkeypatch.setattr(vocabulary, "_WORDS_A_PART", 1000)
    assert built(3) == whole


def test_ancestors_are_those_of_the_taxonomy():
    rng = random.Random(0)
    edges = [Edge(f"{i:02}", f"{parent:02}") for i in range(1, 40) for parent in rng.choices(range(i), k=2)]
    taxonomy = build_taxonomy([Edge("00"), *edges], "")
    labels = [rng.choices(range(40), k=rng.randrange(4)) for _ in range(300)]
    starts, items = with_ancestors(lists_of(labels), taxonomy)
    assert [each.tolist() for each in np.split(items, starts[1:-1])] == [
        sorted(taxonomy.with_ancestors(each)) for each in labels
    ]


def test_a_rule_that_is_nearly_always_wrong_is_not_learned(train, tmp_path):
    documents = [
        {"text": "common" if i % 6 == 0 else "other", "labels": ["rare"] * (i in (0, 6, 12))} for i in range(20_000)
    ]
    assert "0 added" in train("out", "--method", "boollear", documents=documents).err
    assert "1 added" in train("fewer", "--method", "boollear", documents=documents[:10_000]).err


def test_a_vast_category_is_searched_in_a_part_and_measured_in_all(train, tmp_path, monkeypatch):
    monkeypatch.setattr(boollear, "MOST_SEARCHED", 100)
    documents = [{"text": "common" if i % 2 else "other", "labels": ["a"] * (i % 2)} for i in range(2000)]
    documents += [{"text": "seldom", "labels": ["a"]}] * 8
    train("out", "--method", "boollear", documents=documents)
    assert (
        tmp_path / "out/rules/a.rules"
    ).read_text() == "category a\n    (common) @0.99  # precision 1.00, support 1000\n"


def test_a_category_has_at_most_so_many_rules(train):
    documents = [each | {"labels": ["a"] * (len(each["labels"][0]) == 2)} for each in many_topics(1000)]
    assert " 7 added" in train("out", "--method", "boollear", "--max-rules", 7, documents=documents).err
