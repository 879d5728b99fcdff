import json
import re
import tomllib
from itertools import chain

import numpy as np
import pytest
from pyarrow import parquet

from taxorule.dsl import Tagger
from taxorule.trainer import RuleClassifier
from taxorule.trainer.fitting.regions import CUTS, Tally, groups_of
from tests.folders import contents, ids, many_topics, read_lines, write_lines


@pytest.mark.parametrize("seed", range(8))
def test_thresholds_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    beta, categories = rng.choice([0.7, 0.9, 0.99]), np.minimum(rng.geometric(0.3, 1500), 20) - 1
    scores = rng.beta(0.4, 0.6, 1500).round(rng.choice([2, 9]))
    is_true = rng.random(1500) < scores ** rng.choice([0.3, 1, 9])
    positives = np.bincount(categories[is_true], minlength=22) + rng.integers(0, 2, 22)  # some were never scored
    groups = groups_of(positives, positives)
    lower, upper = Tally(categories, scores, is_true, positives, groups).regions(beta)
    enough = {0.7: 4, 0.9: 10, 0.99: 20}[beta]
    for category in range(22):
        kin = [c for c in range(22) if groups[c] == groups[category]]
        assert kin == [category] or positives[kin].max() < 30
        above = {cut: is_true[np.isin(categories, kin) & (scores >= cut)] for cut in CUTS}
        precise = [
            cut
            for cut, right in above.items()
            if cut >= 0.7 and len(right) >= enough and right.sum() >= beta * len(right)
        ]
        keeping = [cut for cut, right in above.items() if cut <= 0.5 and 0 < right.sum() >= beta * positives[kin].sum()]
        assert (lower[category], upper[category]) == (max(keeping, default=0.02), min(precise, default=2))


@pytest.fixture
def train(taxorule, tmp_path):
    def run(*options, out="rules"):
        done = taxorule(
            "train", write_lines(tmp_path / "c.jsonl", many_topics(2500)), "--out", tmp_path / out, *options
        )
        assert done.status == 0, done.err
        return tmp_path / out

    return run


@pytest.mark.parametrize(
    "options",
    [
        ["--method", "vprsvm-rknn"],
        ["--second-level", "--beta", 0.99, "--decision", "single"],
        ["--second-level", "--beta", 0.99],
    ],
)
def test_a_second_level_trains_evaluates_and_compiles(taxorule, train, tmp_path, options):
    folder, documents = train(*options), write_lines(tmp_path / "d.jsonl", many_topics(500, 1))
    assert contents(train(*options, "--jobs", 1, out="again")) == contents(folder) == contents(train())
    assert json.loads(taxorule("eval", folder, documents, "--json").out)["micro_f1"] > 0.7
    assert taxorule("compile", folder, "--out", tmp_path / "b").status == 0
    lines = read_lines(taxorule("tag", folder, documents, "--reasons", "--boundary").out)
    assert lines == read_lines(taxorule("tag", tmp_path / "b", documents, "--reasons", "--boundary").out)
    labels = {document["id"]: document["labels"] for document in many_topics(2500)}
    voters = [
        (tag["category"], each) for line in lines for tag in line["tags"] for each in tag["reasons"]["neighbours"]
    ]
    assert voters
    assert all((labels[voter["id"]] == [category]) == voter["in_category"] for category, voter in voters)


def test_regions_keep_their_promises_on_new_documents(taxorule, train, tmp_path):
    folder, documents = train("--beta", 0.9), list(many_topics(3000, 1))
    path = write_lines(tmp_path / "d.jsonl", documents)
    pairs = list(zip(documents, read_lines(taxorule("tag", folder, path, "--boundary").out), strict=True))
    certain = [
        [tag["category"]] == d["labels"] for d, line in pairs for tag in line["tags"] if tag["region"] == "certain"
    ]
    kept = [d["labels"][0] in [each["category"] for each in line["tags"] + line["boundary"]] for d, line in pairs]
    assert (np.mean(certain) > 0.87, np.mean(kept) > 0.87, 1500 < len(certain) < 2900) == (True, True, True)
    taxorule("tag", folder, path, "--boundary", "--out", tmp_path / "t.parquet")
    assert parquet.read_table(tmp_path / "t.parquet").to_pylist() == [line for _, line in pairs]


def test_the_index_is_written_only_when_asked_for(train):
    def has_index(*options):
        folder = train(*options)
        is_named = "neighbours" in tomllib.loads((folder / "taxorule.toml").read_text())
        assert is_named == any(b'"0-7"' in data for data in contents(folder).values())
        return is_named

    steps = [[], ["--second-level"], ["--no-second-level"], ["--method", "vprsvm-rknn"], ["--method", "stacked"]]
    assert [has_index(*options) for options in steps] == [False, True, False, True, False]


def test_peoples_rules_beat_the_neighbours(train):
    folder = train("--method", "vprsvm-rknn")
    (folder / "ours.rules").write_text("category t1\n    never (veto)\ncategory t2\n    (surely)\n")
    tagger = Tagger.load(train())
    assert ids(tagger.tag("t1ax t1bx")) == ["t1"]
    assert "t1" not in ids(chain(*tagger.review("t1ax t1bx t3ax veto")))
    assert [(tag.score, tag.region) for tag in tagger.tag("t1ax t3ax surely") if tag.category == "t2"] == [
        (1, "certain")
    ]


def test_an_edited_index_is_neither_lost_nor_copied(taxorule, train, tmp_path):
    index = train("--second-level") / "neighbours.index"
    index.write_text(edited := "".join(index.read_text().splitlines(True)[:-1]))
    assert "edited-index" in taxorule("train", tmp_path / "c.jsonl", "--out", index.parent).err
    train("--only", "t1")
    assert index.read_text().partition("\n")[2] == edited.partition("\n")[2]
    index.unlink()
    train("--beta", 0.6)
    index.write_text(edited)
    assert "mixed-runs" in taxorule("tag", index.parent, tmp_path / "c.jsonl").err
    settings = index.with_name("taxorule.toml")
    settings.write_text(settings.read_text().replace("neighbours =", "# neighbours ="))
    assert not list(train().rglob("*.index"))


def test_the_index_lacks_words_that_only_one_document_holds(taxorule, tmp_path):
    corpus = write_lines(tmp_path / "c.jsonl", [*many_topics(300), {"text": "t1ax zorblax", "labels": ["t1"]}])
    taxorule("train", corpus, "--out", tmp_path / "rules", "--second-level", "--min-documents", 1)
    assert re.findall("t1ax|zorblax", (tmp_path / "rules/neighbours.index").read_text().splitlines()[-1]) == ["t1ax"]


def test_the_estimator_predicts_what_its_second_level_tags():
    documents, texts = list(many_topics(1500)), [each["text"] for each in many_topics(400, 1)]
    model = RuleClassifier(method="vprsvm-rknn").fit(
        [d["text"] for d in documents], [d["labels"][0] for d in documents]
    )
    pairs = [
        (label, ids(tags)) for label, tags in zip(model.predict(texts), model.tagger_.tag_batch(texts), strict=True)
    ]
    assert sum(label in tags for label, tags in pairs) == sum(bool(tags) for _, tags in pairs) > 300
