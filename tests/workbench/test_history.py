import pytest

from taxorule.dsl import InputError
from taxorule.workbench.bench import Bench
from taxorule.workbench.web.calls import Calls
from tests.folders import contents, write_lines
from tests.workbench.driving import replace


def calls_on(desk):
    return Calls(Bench(desk[0], [desk[1]], with_draft=True))


def test_a_rule_that_was_there_all_along_is_nobodys_version_of_a_deleted_one(desk):
    replace(file := desk[0] / "a.rules", "(durum)", "(durum ^ pasta)\n    (durum ^ flour)")
    calls_on(desk).edit([{"category": "wheat", "old": "(durum ^ pasta)", "new": "(durum ^ pasta ^ ¬rye)"}])
    replace(file, "    (durum ^ pasta)\n", "")
    assert calls_on(desk).status()["changes"][0]["theirs"] == [None]


def test_new_work_ends_what_can_be_redone(desk):
    calls = calls_on(desk)
    key = calls.documents("doubts", 0)["documents"][0]["key"]
    calls.undo(step := calls.relabel(key, ["wheat"])["id"])
    calls.relabel(key, ["cattle"])
    calls.redo(step)
    assert calls.document(key)["labels"] == ["cattle"] and not calls.status()["redo"]


def test_the_taxonomy_cannot_take_a_labels_meaning_away(desk):
    write_lines(desk[1], [{"text": "Beef.", "labels": ["Cattle"]}, {"text": "Wool.", "labels": ["Sheep"]}])
    calls, before = calls_on(desk), contents(desk[0])
    with pytest.raises(InputError, match='"Cattle" would change its meaning'):
        calls.add_category("Cattle", "Cattle", "money")
    with pytest.raises(InputError, match='"Cattle" is the name of'):
        calls.rename_category("wheat", "Cattle")
    assert contents(desk[0]) == before and not calls.status()["faults"]
    calls.add_category("sheep", "Sheep", "farm")
    calls.rename_category("cattle", "Oxen")
    assert not calls.overview()["unknown"]


@pytest.mark.parametrize("parents", [[], ["money"], ["money", "rates"]])
def test_a_category_with_several_parents_gets_just_those_that_are_chosen(desk, parents):
    replace(file := desk[0] / "taxonomy.tsv", "rates\t", "wheat\tmoney\tWheat\nrates\t")
    calls_on(desk).move_category("wheat", parents)
    assert [row.split("\t")[1] for row in file.read_text().splitlines() if row.startswith("wheat")] == (parents or [""])
