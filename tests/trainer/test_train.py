import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.trainer.methods import registry
from taxorule.trainer.methods.registry import METHODS
from tests.folders import TAXONOMY, contents, ids, news, write_lines


@pytest.fixture
def train(taxorule, tmp_path):
    (tmp_path / "taxonomy.tsv").write_text(TAXONOMY + "empty\tfarm\tNothing Here\n")

    def run(out, *options, documents=None):
        corpus = write_lines(tmp_path / "train.jsonl", news(300) if documents is None else documents)
        return taxorule("train", corpus, "--taxonomy", tmp_path / "taxonomy.tsv", "--out", tmp_path / out, *options)

    return run


@pytest.mark.parametrize(
    "options",
    [*(f"--method {method}" for method in METHODS), "--method boollear-h --meta per-leaf", "--decision top-down"],
)
def test_planted_topics_are_learned_the_same_with_any_number_of_jobs(train, taxorule, tmp_path, options):
    assert (
        train("one", *options.split(), "--jobs", 1).status == train("four", *options.split(), "--jobs", 4).status == 0
    )
    assert contents(tmp_path / "one") == contents(tmp_path / "four")
    test = write_lines(tmp_path / "test.jsonl", news(200, seed=1))
    assert json.loads(taxorule("eval", tmp_path / "one", test, "--json").out)["micro_f1"] > 0.95


def test_precision_and_support_are_what_the_tagger_finds(train, tmp_path, load):
    run = train("out", "--method", "boollear")
    assert "1 categories have no rule: empty." in run.err
    text = (tmp_path / "out/rules/money.rules").read_text()
    assert "category rates  # Money > Rates\n" in text
    precision, support = re.search(
        r'category rates.*?\("prime rate"\) @\S+  # precision (\S+), support (\d+)', text, re.S
    ).groups()
    matched = [document for document in news(300) if "prime rate" in document["text"]]
    right = sum(document["labels"] == ["rates"] for document in matched)
    assert (precision, int(support)) == (f"{right / len(matched):.2f}", right)


def test_a_parent_learns_from_its_descendants(train, tmp_path):
    train("out", "--method", "boollear")
    farm = next(tag for tag in Tagger.load(tmp_path / "out").tag("beef", reasons=True) if tag.category == "farm")
    assert [rule.text for rule in farm.reasons.rules] == ["(beef)"]


def test_the_scorer_can_be_fitted_on_a_validation_corpus(train, tmp_path):
    contrary = ({**document, "labels": []} if i % 2 else document for i, document in enumerate(news(300, seed=2)))
    train("out", "--method", "boollear-h", "--validation", write_lines(tmp_path / "validation.jsonl", contrary))
    (tag,) = Tagger.load(tmp_path / "out").tag("beef", most_specific=True)
    assert (tag.category, tag.score) == ("cattle", pytest.approx(0.5, abs=0.07))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [[""], ["wheat"], ["wheat", "wheat"], ["...", "the", "beef"]])
def test_tiny_corpora_train(train, tmp_path, method, texts):
    assert (
        train("out", "--method", method, documents=[{"text": text, "labels": ["wheat"]} for text in texts]).status == 0
    )
    assert Tagger.load(tmp_path / "out").tag("") == []


def test_awkward_names_stay_text(taxorule, tmp_path):
    names = {"wheat": '../"a" \\', "cattle": "NUL", "rates": "category", "stocks": "# x\u2028(y)"}
    corpus = write_lines(tmp_path / "c.jsonl", ({**each, "labels": [names[each["labels"][0]]]} for each in news(200)))
    assert taxorule("train", corpus, "--out", tmp_path / "out").status == 0
    tagged = Tagger.load(tmp_path / "out").tag_batch(["wheat", "cattle", "lending", "shares"])
    assert list(map(ids, tagged)) == [[name] for name in names.values()]


def test_an_unknown_label_is_located(train, tmp_path):
    run = train("out", documents=[*news(5), {"text": "x", "labels": ["weat"]}])
    assert run.status == 1
    assert 'train.jsonl:6: error[unknown-label]: "weat" is not in the taxonomy\n    did you mean "wheat"?' in run.err
    assert not (tmp_path / "out").exists()


def test_generated_files_of_two_runs_do_not_mix(train, tmp_path):
    train("a", "--method", "boollear-h")
    train("b", "--method", "boollear-h", documents=news(100))
    (tmp_path / "b/scorer.tsv").replace(tmp_path / "a/scorer.tsv")
    with pytest.raises(InputError, match="mixed-runs"):
        Tagger.load(tmp_path / "a")


@pytest.mark.parametrize("failing", range(1, 8))
def test_a_failed_write_leaves_the_folder_as_it_was(train, tmp_path, monkeypatch, failing):
    train("out", "--method", "boollear")
    before, replace, calls = contents(tmp_path / "out"), Path.replace, []

    def flaky(path, target):
        if path.is_relative_to(tmp_path):
            calls.append(path)
            if len(calls) == failing:
                raise OSError(28, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", flaky)
    assert train("out", "--method", "boollear-h", documents=news(100)).status == 1
    assert contents(tmp_path / "out") == before


def test_a_new_method_needs_one_file_and_one_line(tmp_path):
    shutil.copytree(Path(registry.__file__).parents[1], trainer := tmp_path / "taxorule/trainer")
    (trainer / "methods/constant.py").write_text(NEW_METHOD)
    listed = trainer / "methods/registry.py"
    listed.write_text(listed.read_text().replace('"vprsvm_rknn"', '"vprsvm_rknn", "constant"'))
    corpus = write_lines(tmp_path / "corpus.jsonl", news(30))
    command = [sys.executable, "-m", "taxorule.cli", "train", corpus, "--out", "out", "--method", "constant"]
    subprocess.run([*command, "--sureness", "0.25"], cwd=tmp_path, check=True)
    assert "sureness = 0.25" in (tmp_path / "out/taxorule.toml").read_text()
    assert {tag.score for tag in Tagger.load(tmp_path / "out").tag("anything")} == {0.25}


NEW_METHOD = """
from ..options import Method, Option
from ..learned import Learned, LearnedRule

SURENESS = Option("sureness", float, "The confidence of every rule.", 0.5, most=1)

def train(sample, splits, options, stages):
    return Learned([[LearnedRule((), size, 0, options[SURENESS])] for size in sample.sizes.tolist()], None)

METHOD = Method("constant", train, (SURENESS,), has_scorer=False)
"""
