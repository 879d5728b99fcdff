import json

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.folder.settings import Settings
from taxorule.workbench.advice.subjects import subjects
from taxorule.workbench.editing.edits import Edit, in_one_step
from tests.folders import contents, ids, write_folder, write_lines

TAXONOMY = "id\tparent\tname\ngoods\t\tGoods\noil\tgoods\tCrude Oil\ndrinks\tgoods\tDrinks\nsport\t\tSport\n"
DOCUMENTS = [
    ("Brent fell to 60 dollars a barrel.", "oil"),
    ("A barrel of crude costs more.", "oil"),
    ("Each barrel is shipped by tanker.", "oil"),
    ("Crude stocks rose.", "oil"),
    ("Crude output fell.", "oil"),
    ("The whisky rests in a barrel.", "drinks"),
    ("A barrel of whisky was stolen.", "drinks"),
    ("The match ended in a draw.", "sport"),
]
WHISKY = "Old whisky costs more a barrel."


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "r", "category oil\n    (barrel) @0.9  # the unit\n", taxonomy=TAXONOMY)


@pytest.fixture
def corpus(tmp_path):
    return write_lines(tmp_path / "c.jsonl", [{"text": text, "labels": [label]} for text, label in DOCUMENTS])


def test_search_measures_and_suggests(taxorule, folder, corpus):
    result = json.loads(taxorule("search", folder, "barrels", corpus, "--category", "Crude Oil", "--json").out)
    assert [result[key] for key in ("matches", "precision", "recall")] == [5, 0.6, 0.6]
    assert (result["narrow"][0]["term"], result["narrow"][0]["wrong"]) == ("¬whisky", -2)
    assert (result["widen"][0]["term"], result["widen"][0]["right"]) == ("crude", 2)
    out = taxorule("search", folder, "crude", corpus, "--category", "oil").out
    assert "«Crude» stocks rose." in out and "the present rules do not tag 2: 2 right and 0 wrong" in out


def test_search_suggests_the_exact_word_and_no_two_terms_with_one_effect(taxorule, folder, corpus):
    rows = [(f"Crude rose {i}.", "oil") for i in range(3)] + [(f"A {x} foul, crudely done.", "sport") for x in "xyz"]
    write_lines(corpus, [{"text": text, "labels": [label]} for text, label in rows])
    narrow = json.loads(taxorule("search", folder, "crude", corpus, "--category", "oil", "--json").out)["narrow"]
    assert [(each["term"], each["right"], each["wrong"]) for each in narrow] == [("=crude", 0, -3)]


def test_a_fix_shows_a_rule_that_it_adds_and_then_raises_as_one_edit():
    edits = [Edit("a", None, "(x) @0.5"), Edit("b", None, "(x) @0.5"), Edit("b", "(x) @0.5", "(x) @0.7")]
    assert in_one_step(edits) == [edits[0], Edit("b", None, "(x) @0.7")]
    assert in_one_step([edits[0], Edit("a", "(x) @0.5", None)]) == []


def test_search_sees_a_changed_corpus_and_needs_no_labels(taxorule, folder, corpus):
    assert json.loads(taxorule("search", folder, "whisky", corpus, "--json").out)["matches"] == 2
    write_lines(corpus, [{"text": "whisky"}] * 3)
    result = json.loads(taxorule("search", folder, "whisky", corpus, "--category", "oil", "--json").out)
    assert (result["matches"], result["precision"]) == (3, None)


def test_search_names_the_fault_in_an_expression(taxorule, folder, corpus):
    run = taxorule("search", folder, "(barrel ^ $drinks)", corpus)
    assert run.status and "$drinks" in run.err


def test_fix_writes_nothing_unless_asked(taxorule, folder, corpus):
    before = contents(folder)
    result = json.loads(taxorule("fix", folder, WHISKY, "--want", "Drinks", "--corpus", corpus, "--json").out)
    assert (result["wrong"], result["missing"]) == (["oil"], ["drinks"])
    assert (result["fixes"][0]["mends"], result["fixes"][0]["harms"]) == (2, 0)
    assert contents(folder) == before


def test_fix_writes_what_a_person_would_and_keeps_it_fixed(taxorule, folder, corpus):
    assert taxorule("fix", folder, WHISKY, "--want", "drinks", "--corpus", corpus, "--apply").status == 0
    assert "    (barrel ^ ¬whisky) @0.9  # the unit\n" in (folder / "a.rules").read_text()
    texts = [WHISKY, DOCUMENTS[5][0], DOCUMENTS[0][0]]
    assert list(map(ids, Tagger.load(folder).tag_batch(texts))) == [["drinks", "goods"]] * 2 + [["goods", "oil"]]
    assert taxorule("test", folder).status == 0
    (folder / "z.rules").write_text("category oil\n(costs)\n")
    assert taxorule("test", folder).status == 1


def test_fix_revises_the_tests_of_its_own_text_and_breaks_no_other(taxorule, folder, corpus):
    taxorule("fix", folder, WHISKY, "--want", "drinks", "--corpus", corpus, "--apply")
    before = contents(folder)
    assert taxorule("fix", folder, f"{WHISKY}!", "--want-none", "--corpus", corpus, "--apply").status == 1
    assert contents(folder) == before
    assert taxorule("fix", folder, WHISKY, "--want", "oil", "--corpus", corpus, "--apply").status == 0
    assert (ids(Tagger.load(folder).tag(WHISKY)), taxorule("test", folder).status) == (["goods", "oil"], 0)


def test_the_subject_of_a_text_is_the_end_of_its_title_or_a_repeated_common_word():
    text = "Alabama Tide Game Day Umbrella - Black\nKeep dry with this nylon umbrella. Tide fans love its nylon canopy."
    chances = {" ".join(term.words): chance for term, chance in subjects(text, Settings().analysis).items()}
    assert max(chances, key=chances.get) == "umbrella"
    assert chances["nylon"] > chances["alabama"] > chances["alabama tide"]
    assert "umbrella tide" not in chances


def test_a_fixs_test_keeps_the_blank_lines_of_its_text(taxorule, tmp_path):
    (rules := tmp_path / "a.rules").write_text("category oil\nsentence(oil, rose)\n")
    (corpus := tmp_path / "c.csv").write_text("text,label\noil rose,oil\n")
    for text in ("oil\n\nrose C:\\n\\new", "oil\n - \nrose"):
        assert taxorule("fix", rules, text, "--corpus", corpus, "--want-none", "--apply").status == 0
    rules.write_text(rules.read_text() + 'test not "oil\\n\\nrose"\n')
    assert taxorule("test", rules).status == 0
    run = taxorule("fix", rules, "oil \udcff", "--corpus", corpus, "--want-none")
    assert (run.status, "not UTF-8" in run.err) == (2, True)


def test_a_fix_that_harms_is_written_only_if_it_is_chosen(taxorule, folder, corpus):
    before, command = contents(folder), ("fix", folder, DOCUMENTS[0][0], "--want-none", "--corpus", corpus)
    run = taxorule(*command, "--apply")
    assert (run.status, contents(folder)) == (1, before) and "harms 1" in run.out
    assert taxorule(*command, "--choose", 1).status == 0 and not Tagger.load(folder).tag(DOCUMENTS[0][0])
