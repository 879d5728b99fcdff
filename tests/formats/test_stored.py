"""What people stored with a release must open, whole, in every later one. Each folder here is a format's sample."""

from pathlib import Path

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.bundle import codec
from taxorule.dsl.bundle.container import unpack
from tests.folders import read_lines

SAMPLES = [path for path in sorted(Path(__file__).parent.iterdir()) if path.name[0].isdigit()]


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
