"""Training with --vote meaning, and the rules that a teacher finds to be accidents."""

import json
import random
import re

import numpy as np
import pytest

from taxorule.dsl import Tagger
from taxorule.trainer.fitting import meaning
from tests.folders import contents, many_topics, write_lines
from tests.teaching.conftest import offers

KINDS = {
    "birds": "sparrow robin eagle falcon heron owl pigeon parrot swan finch crow stork hawk gull pelican woodpecker",
    "tools": "hammer wrench pliers chisel drill pincers saw mallet spanner clamp trowel file shovel vise axe lathe",
    "meals": "soup stew lasagna curry omelette risotto salad burger pizza gumbo goulash paella sushi taco pie chowder",
}


def sightings(first, last):
    """Each text has one of three everyday words, which hints at its kind, and a thing that no other text has."""
    rng = random.Random(first)
    for number, (kind, things) in enumerate(KINDS.items()):
        for thing in things.split()[first:last]:
            hint = ("red", "old", "big")[number if rng.random() < 0.4 else rng.randrange(3)]
            yield {"text": f"{hint} {thing}", "labels": [kind]}


@pytest.fixture
def train(taxorule, tmp_path):
    def run(*options, documents=None):
        corpus = write_lines(tmp_path / "train.jsonl", documents or sightings(0, 12))
        done = taxorule("train", corpus, "--out", tmp_path / "rules", *options)
        assert done.status == 0, done.err
        return done.err

    return run


def test_the_vote_knows_unseen_words_and_says_what_it_did(train, taxorule, tmp_path):
    rules, test = tmp_path / "rules", write_lines(tmp_path / "test.jsonl", sightings(12, 16))

    def first_answers():
        return json.loads(taxorule("eval", rules, test, "--json").out)["coding"]["first_answer"]["share"]

    train()
    plain = first_answers()
    assert re.search(r"reads the \d+% of held-out documents", train("--vote", "meaning"))
    assert plain < 0.85 and first_answers() > 0.9
    assert re.search(
        r"the vote took it from 0\.\d+ to 0\.\d+\n +\d of 5 neighbours", taxorule("explain", rules, "old pelican").out
    )
    assert "sparrow" not in (rules / "neighbours.index").read_text()
    trained = contents(rules)
    train()
    assert contents(rules) == trained
    train("--only", "birds")
    assert Tagger.load(rules).reader
    train("--vote", "words")
    assert not Tagger.load(rules).reader and Tagger.load(rules).model.neighbour_ids
    train("--no-second-level")
    assert not (rules / "neighbours.index").exists()


def test_a_vote_that_gains_nothing_has_no_say(train, tmp_path):
    assert "has no say" in train("--vote", "meaning", documents=list(offers(300)))
    assert not (tmp_path / "rules/neighbours.index").exists() and not Tagger.load(tmp_path / "rules").reader


def test_past_its_cap_the_index_has_as_many_examples_of_each_label(train, tmp_path, monkeypatch):
    monkeypatch.setattr(meaning, "MOST_EXAMPLES", 24)
    train("--vote", "meaning")
    rows = list(map(json.loads, (tmp_path / "rules/neighbours.index").read_text().splitlines()[2:]))
    assert np.unique([row["labels"] for row in rows], return_counts=True)[1].tolist() == [8 + 1] * 3


def test_only_stacked_votes_by_meaning(taxorule, tmp_path):
    corpus = write_lines(tmp_path / "train.jsonl", many_topics(50))
    run = taxorule("train", corpus, "--out", tmp_path / "r", "--method", "vprsvm-rknn", "--vote", "meaning")
    assert (run.status, "stacked" in run.err) == (2, True)


def test_a_teacher_drops_the_rules_that_are_accidents(train, tmp_path):
    documents = list(offers(400))
    for document in [each for each in documents if each["labels"] == ["fruit"]][:8]:
        document["text"] = "Hargreaves " + document["text"].split(" and ")[0]
    for options, is_kept in (((), True), (("--teacher", "sentence-transformers/all-MiniLM-L6-v2"), False)):
        train(*options, documents=documents)
        rules = "".join(file.read_text() for file in (tmp_path / "rules/rules").iterdir())
        assert ("(hargreaves)" in rules, "(bananas)" in rules) == (is_kept, True)
