"""What people stored with a release must open, whole, in every later one. Each folder here is a format's sample."""

import shutil
from pathlib import Path

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.bundle import codec
from taxorule.dsl.bundle.container import unpack
from tests.folders import read_lines, write_lines

SAMPLES = [path for path in sorted(Path(__file__).parent.iterdir()) if path.name[0].isdigit()]
WORDS = Path(__file__).with_name("words-of-1")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize(("rules", "engine_is_newer"), [("rules", 0), ("rules.bundle", 0), ("rules.bundle", 1)])
def test_stored_rules_give_their_tags(taxorule, monkeypatch, sample, rules, engine_is_newer):
    monkeypatch.setattr(codec, "ENGINE", codec.ENGINE + engine_is_newer)
    found = read_lines(taxorule("tag", sample / rules, sample / "documents.jsonl").out)
    for line, expected in zip(found, read_lines((sample / "tags.jsonl").read_text()), strict=True):
        scores, expected_scores = ({tag["category"]: tag["score"] for tag in each["tags"]} for each in (line, expected))
        assert scores == pytest.approx(expected_scores)
        assert [tag.get("region") for tag in line["tags"]] == [tag.get("region") for tag in expected["tags"]]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_stored_rules_keep_their_revision(sample):
    header, _ = unpack((sample / "rules.bundle").read_bytes())
    assert Tagger.load(sample / "rules").revision == Tagger.load(sample / "rules.bundle").revision == header["revision"]


@pytest.mark.parametrize("rules", ["rules", "rules.bundle"])
def test_words_that_format_1_cut_otherwise_give_the_same_categories(taxorule, rules):
    found = read_lines(taxorule("tag", WORDS / rules, WORDS / "documents.jsonl").out)
    expected = read_lines((WORDS / "tags.jsonl").read_text())
    assert [{tag["category"] for tag in line["tags"]} for line in found] == [
        {tag["category"] for tag in line["tags"]} for line in expected
    ]
    tagger = Tagger.load(WORDS / rules)
    for text in ("up 2.5 percent", "Crohn's disease", "McDonald's tablets", "O'Brien tablets", "Zorvex's"):
        assert tagger.tag(text)[0].score == 1, "people's decisive rules still fire"


def test_retraining_takes_no_new_cut_of_a_word_for_an_edit(taxorule, tmp_path):
    folder = shutil.copytree(WORDS / "rules", tmp_path / "rules")
    assert taxorule("train", WORDS / "documents.jsonl", "--out", folder).status == 0
    assert (folder / "ours.rules").read_text() == (WORDS / "rules/ours.rules").read_text()
    lines = [line.split()[0] for file in folder.glob("rules/*") for line in file.read_text().splitlines() if line]
    assert [line for line in lines if line[0] in "r+-"] == []


def test_a_folder_from_a_models_labels_keeps_its_marks_and_remembers_peoples_labels(taxorule, tmp_path):
    sample = Path(__file__).with_name("2-model-labelled")
    folder, out = shutil.copytree(sample / "rules", tmp_path / "rules"), tmp_path / "next.csv"
    rows = read_lines((sample / "training.jsonl").read_text())
    texts = write_lines(tmp_path / "texts.jsonl", [{"id": row["id"], "text": row["text"]} for row in rows])
    assert taxorule("pick", folder, texts, "--count", len(rows), "--out", out).status == 0
    picked = {line.partition(",")[0] for line in out.read_text().splitlines()[1:]}
    assert picked == {row["id"] for row in rows if row.get("model_labelled")}
    assert taxorule("train", sample / "training.jsonl", "--out", folder).status == 0
    assert "model_labelled = true" in (folder / "taxorule.toml").read_text()
    assert "reject" not in "".join(file.read_text() for file in folder.glob("rules/*"))


def test_an_index_of_vectors_gives_its_first_answers(taxorule):
    """Its bundle would hold the model, and so is too large to keep here."""
    sample = Path(__file__).with_name("neighbours-2")
    found = read_lines(taxorule("tag", sample / "rules", sample / "documents.jsonl", "--top", 1).out)
    for line, expected in zip(found, read_lines((sample / "tags.jsonl").read_text()), strict=True):
        assert line["revision"] == expected["revision"]
        assert line["ranked"] == [pytest.approx(each, abs=0.1) for each in expected["ranked"]]


def test_a_remembered_crosswalk_still_carries_the_old_labels(taxorule, tmp_path):
    sample = Path(__file__).with_name("3-crosswalk")
    folder = shutil.copytree(sample / "rules", tmp_path / "rules")
    assert taxorule("train", sample / "training.jsonl", "--out", folder).status == 0
    assert [Tagger.load(folder).rank(text)[0].category for text in ("beef", "lending", "oxen")] == [
        "wheat",
        "credit",
        "wheat",
    ]
