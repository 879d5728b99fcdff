"""A crosswalk carries labels and people's rules to the next release, and the folder remembers it."""

import json
import re

import pytest

from taxorule.dsl import InputError
from taxorule.trainer.releases.crosswalk import read_crosswalk
from tests.folders import TAXONOMY, contents, news, write_lines
from tests.trainer.test_retraining import Project

# Wheat and cattle swap their codes, rates is renamed, and stocks is split.
NEW = "id\tparent\tname\nfarm\t\tFarming\nmoney\t\tMoney\ncattle\tfarm\tGrain\nwheat\tfarm\tLivestock\n"
NEW += "credit\tmoney\tRates\npayout\tmoney\tDividends\nequity\tmoney\tOther stock news\n"
CROSSWALK = "old,new\nwheat,cattle\ncattle,wheat\nrates,credit\nstocks,payout\nstocks,equity\n"
OURS = """category cattle
    (oxen)  # ours
category stocks
    (special ^ dividend) @0.9
    (buyback)
    never (cube)
"""


@pytest.fixture
def project(tmp_path, taxorule):
    return Project(tmp_path, taxorule)


def move(project, *more, taxonomy=NEW, crosswalk=CROSSWALK, **options):
    (project.root / "taxonomy.tsv").write_text(taxonomy)
    (file := project.root / "crosswalk.csv").write_text(crosswalk)
    return project.train("--crosswalk", file, *more, **options)


def test_labels_and_rules_follow_swaps_renames_and_splits(project, taxorule):
    project.train()
    (project.rules / "ours.rules").write_text(OURS)
    project.edit("rates", r"    \(lending\).*\n", "")
    (project.rules / "taxonomy.tsv").write_text(TAXONOMY.replace("Rates", "Interest"))
    told = move(project)
    expected = {"bushels": "cattle", "beef": "wheat", "oxen": "wheat", "basis points": "credit", "interest": "credit"}
    expected |= {"dividends": "payout", "shares": "equity"}
    assert {text: project.tags(text) for text in expected} == {text: [tag] for text, tag in expected.items()}
    assert project.tags("lending") == project.tags("shares cube") == project.tags("dividends cube") == []
    assert re.search(r"category payout.*\n    \(special \^ dividend\) @0.9", project.text("ours.rules"))
    assert re.findall(r"Not placed: (\S+), of stocks, is kept in (\S+)\. ", told) == [
        ("(buyback)", "retired/ours.rules")
    ]
    assert "(buyback)" in project.text("retired/ours.rules")
    moved = contents(project.rules)
    project.train()
    assert contents(project.rules) == moved
    move(project)
    assert contents(project.rules) == moved


def test_later_documents_mean_the_new_codes_and_moves_add_up(project, taxorule):
    move(project)
    later = write_lines(project.root / "b.jsonl", ({"text": f"barley {i}", "labels": ["cattle"]} for i in range(9)))
    project.train(later)
    assert project.tags("barley") == project.tags("bushels") == ["cattle"]
    third = NEW.replace("cattle", "crops").replace("credit", "rates")
    move(project, later, taxonomy=third, crosswalk="from;to\ncattle;crops\ncredit;rates\n")
    project.train(later)
    assert [project.tags(each) for each in ("barley", "bushels", "beef", "lending")] == [
        ["crops"],
        ["crops"],
        ["wheat"],
        ["rates"],
    ]
    (project.root / "taxonomy.tsv").write_text(third.replace("wheat", "herds"))
    project.train(later, "--rename", "wheat=herds")
    assert project.tags("beef") == ["herds"]


def test_documents_that_nothing_shares_out_teach_every_new_code(project, taxorule):
    taxonomy = TAXONOMY.replace("stocks\tmoney\tStocks", "a\tmoney\tLondon\nb\tmoney\tParis")
    assert " 0 went to one new code" in move(project, taxonomy=taxonomy, crosswalk="stocks a\nstocks b\n")
    document = write_lines(project.root / "d.jsonl", [{"text": "dividends on shares"}])
    line = json.loads(taxorule("tag", project.rules, document, "--top", 2).out)
    assert {each["category"] for each in line["ranked"]} == {"a", "b"}
    assert [tag["category"] for tag in line["tags"] if tag["region"] == "certain"] in ([], ["money"])
    labelled = [
        {"text": f"{word} {i}", "labels": [c]} for c, word in (("a", "shares"), ("b", "dividends")) for i in "xy"
    ]
    project.train(write_lines(project.root / "b.jsonl", labelled))
    assert (project.tags("shares"), project.tags("dividends")) == (["a"], ["b"])


def test_a_file_with_both_releases_and_a_code_of_two_meanings_is_refused(project):
    documents = [*news(100), {"text": "coupon", "labels": ["credit"]}]
    assert "means something else in each" in move(project, documents=documents, status=1)


@pytest.mark.parametrize(
    "text",
    [
        "Concordance 2007 to 2012\n\n2007 code,2007 title,2012 code,2012 title\n"
        "01.1,A,01.2,B\n02.1,C,02.1*,C\n,,03.1,D\nNote: all parts\n",
        "New\tOld\n01.2\t01.1\nex 02.1\t02.1\n03.1\t02.1\n",
        'a,b\n11,12\n21,"21, 31"\n',
        "01.1 -> 01.2\n02.1 -> 02.1\n02.1 -> 03.1\n",
    ],
)
def test_forms_of_crosswalks(tmp_path, text):
    (file := tmp_path / "c.csv").write_text(text)
    assert read_crosswalk(file, ["01.1", "02.1"], ["01.2", "02.1", "03.1"]) == {
        "01.1": ["01.2"],
        "02.1": ["02.1", "03.1"],
    }


def test_a_code_that_the_new_release_lacks_is_named(tmp_path):
    (file := tmp_path / "c.csv").write_text("old,new\n1,2\n3,9\n")
    with pytest.raises(InputError, match=r'c\.csv:3: .*"9" is not in the new taxonomy'):
        read_crosswalk(file, ["1", "3"], ["2"])


def test_a_retired_code_that_a_later_release_gives_out_again_keeps_its_old_documents(project):
    move(project)
    move(project, taxonomy=NEW.replace("wheat", "rates"), crosswalk="old,new\nwheat,rates\n")
    project.train()
    assert [project.tags(each) for each in ("lending", "beef")] == [["credit"], ["rates"]]


def test_a_corrected_crosswalk_replaces_the_last_one(project):
    move(project, crosswalk=CROSSWALK.replace("rates,credit", "rates,"))
    assert project.tags("lending") == []
    assert "corrects the last crosswalk for rates." in move(project)
    assert [project.tags(each) for each in ("lending", "beef", "bushels")] == [["credit"], ["wheat"], ["cattle"]]


def test_eval_follows_reused_codes_from_a_folder_and_from_a_bundle(project, taxorule):
    move(project)
    taxorule("compile", project.rules, "--out", project.root / "r.bundle")
    for rules in (project.rules, project.root / "r.bundle"):
        found = json.loads(taxorule("eval", rules, project.root / "train.jsonl", "--category", "farm", "--json").out)
        assert found["micro_f1"] > 0.95


def test_a_file_of_the_old_release_that_comes_after_the_move_has_the_old_meanings(project):
    move(project)
    late = [
        {"text": f"{word} {i}", "labels": [c]} for word, c in (("oats", "wheat"), ("libor", "rates")) for i in range(9)
    ]
    project.train(write_lines(project.root / "late.jsonl", late))
    assert (project.tags("oats"), project.tags("libor")) == (["cattle"], ["credit"])


@pytest.mark.parametrize("owner", ["wheat", "cattle"])
def test_in_a_merge_one_codes_never_rule_does_not_bar_the_other(project, owner):
    project.train()
    (project.rules / "ours.rules").write_text(f"category {owner}\n    (oxen)\n    never (beef | bushels)\n")
    taxonomy = "".join(line for line in TAXONOMY.splitlines(True) if not line.startswith("cattle"))
    assert "Not placed: never (beef | bushels)" in move(project, taxonomy=taxonomy, crosswalk="old,new\ncattle,wheat\n")
    assert project.tags("beef") == project.tags("bushels") == project.tags("oxen") == ["wheat"]
    assert "never (beef | bushels)" in project.text("retired/ours.rules")
