"""Code lists as publishers ship them give their hierarchy, or an error that says what is unclear."""

import json

import pytest

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.taxonomies.reading import read_any_taxonomy
from taxorule.dsl import InputError, Tagger
from tests.folders import ids, write_lines
from tests.shared import SHARED, needs_shared, shared_lines


def parents_in(file, by="ids"):
    taxonomy = read_any_taxonomy(file, "english")
    keys = getattr(taxonomy, by)
    return {key: "".join(keys[each] for each in parents) for key, parents in zip(keys, taxonomy.parents, strict=True)}


@pytest.mark.parametrize("case", shared_lines("cases/code-lists/expected.jsonl"), ids=lambda case: case["file"])
def test_case(taxorule, tmp_path, case):
    file = SHARED / "cases/code-lists" / case["file"]
    if "taxonomy" in case:
        found = parents_in(file, "names")
        assert (sorted(found), found) == (sorted(case["taxonomy"]), case.get("parents", found))
        return
    assert taxorule("train", file, "--out", tmp_path / "out").status == 0
    tagger = Tagger.load(tmp_path / "out")
    assert tagger.categories == case["categories"]
    for document in case.get("documents", ()):
        tags = set(ids(tagger.tag(document["text"])))
        assert tags >= set(document["has"]) and not tags & set(document["lacks"])


def counted(last, stem=""):
    return " ".join(f"{stem}{number}" for number in range(1, last + 1))


def code_list(tmp_path, codes):
    (file := tmp_path / "t.csv").write_text("Code,Title\n" + "".join(f"{code},Thing\n" for code in codes))
    return file


@pytest.mark.parametrize(
    "listed",
    [
        f"{counted(25)} 98 99",
        " ".join(sorted(counted(120).split())),
        counted(12, "Q"),
        f"0 {counted(12)} 99 77",
        f"{counted(9)} 98 99",
        "I II III IV",
        "IT ITA FIN",
        "I A00-A09<I A00<A00-A09 II I10-I15<II I10<I10-I15",
        "01 02 09 10 11 12",
        "100 101 102 103 104 105 106 107 108 109 110 111",
        "1 " + counted(12, "1.").replace(" ", "<1 ") + "<1 2",
        "1 11<1 111<11 12<1 2 21<2",
        "1 2 11<1 12<1 21<2",
        "0 00<0 001<00 01<0 1 11<1",
        "A 01<A 01.1<01 01.11<01.1 B 05<B 05.1<05 05.10<05.1",
        "11 111<11 31-33 311<31-33 3111<311 339<31-33 42",
        "A00-B99 A00-A09<A00-B99 A00<A00-A09 A00.0<A00 B99-B99<A00-B99 B99<B99-B99 C00-D48 C00.1<C00-D48",
        "01 01-01<01 01-02<01 02 02-03<02",
        "01 01.01<01 0101.21<01.01 02",
        "1 101<1 10121<101 2 201<2 10 1001<10",
        "1000 1100<1000 1110<1100 1111<1110 2000",
        "11-0000 11-1000<11-0000 11-1010<11-1000 11-1011<11-1010 13-0000",
        "10000000 10100000<10000000 10101500<10100000 10101501<10101500 10110000<10000000 11000000",
        "30000000-9 30100000-0<30000000-9 30110000-3<30100000-0 31000000-6",
    ],
    ids=lambda listed: listed[:25],
)
def test_parents_by_codes(tmp_path, listed):
    expected = dict(each.partition("<")[::2] for each in listed.split())
    assert parents_in(code_list(tmp_path, expected)) == expected


@pytest.mark.parametrize(
    "codes",
    ["1 2 3 5 12 15 40", "1 2 12 5", "Q1 Q2 Q5 Q12", "1 1.1 1.2 1.10", "A B 01 05", "10000000 10100000 10110000"],
)
def test_unclear_codes_are_refused(tmp_path, codes):
    with pytest.raises(InputError, match="unclear-taxonomy"):
        parents_in(code_list(tmp_path, codes.split()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "Farm\n  Wheat\nOre\n"),
        ("t.txt", "Category\n- Farm\n\t- Wheat\n- Ore\n"),
        ("t.txt", "1. Farm\n  1. Wheat\n2. Ore\n"),
        ("t.txt", "- Farm\n  - Wheat\n- Ore\n"),
        ("t.txt", "Our list\nDE Farm\nDE1 Wheat\nFR Ore\n"),
        ("t.csv", "Name,Parent\nFarm,\nWheat,Farm\nOre,\n"),
        ("t.csv", "Code,Parent category,Title\n7,,Farm\n3,Farm,Wheat\n9,,Ore\n"),
        ("t.csv", "1,Farm,\n32,Farm,Wheat\n2,Ore,\n"),
        ("t.csv", "CNTR_CODE,NUTS_ID,LEVL_CODE,NUTS_NAME\nDE,DE,0,Farm\nDE,DE1,1,Wheat\nFR,FR,0,Ore\n"),
        ("t.csv", "Level 1,Level 2,Description\nFarm,Wheat,All about it\nOre,,The same\n"),
        ("t.csv", "SegmentCode,SegmentTitle,FamilyCode,FamilyTitle\n10,Farm,1010,Wheat\n11,Ore,,\n"),
        ("t.csv", "Farm,\n,Wheat\nOre,\n"),
        ("t.txt", "01 Farm\n011 Wheat\n02 Ore\n"),
        ("t.txt", "1. Farm\n1.1 Wheat\n2. Ore\n"),
        ("t.csv", "01;Farm\n011;Wheat\n02;Ore\n"),
        ("t.csv", "Level,Code,Description\n1,I,Farm\n2,10,Wheat\n1,V,Ore\n"),
        ("t.csv", "Level,Code,Title FR,Title EN\n1,1,Ferme,Farm\n1,2,Minerai,Ore\n2,11,Blé,Wheat\n"),
        ("t.csv", "CODE,DE,EN\n03000000-1,Hof,Farm\n03100000-2,Weizen,Wheat\n14000000-1,Erz,Ore\n"),
        ("t.csv", "Section,Division,Activity\nA,,Farm\nA,01,Wheat\nB,,Ore\n"),
        ("t.csv", "Segment,Segment Title,Family,Family Title\n10,Farm,1010,Wheat\n11,Ore,,\n"),
    ],
)
def test_other_shapes(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert parents_in(tmp_path / name, "names") == {"Farm": "", "Wheat": "Farm", "Ore": ""}


@pytest.mark.parametrize(
    "names",
    [["Card lost", "Card stolen"], ["Wi-Fi problems", "Late delivery"], ["Fruit, nuts", "Oil", "Tea, coffee, cocoa"]],
)
def test_a_list_of_names_is_no_table(tmp_path, names):
    (file := tmp_path / "t.txt").write_text("\n".join(names))
    assert parents_in(file) == dict.fromkeys(names, "")


def test_a_level_with_a_strange_title_is_read_and_an_id_names_one_category(tmp_path):
    (file := tmp_path / "t.csv").write_text("Category,Subcategory,Issue\nFarm,Wheat,Rust\nFarm,Wheat,Price\n")
    assert parents_in(file, "names") == {"Farm": "", "Wheat": "Farm", "Rust": "Wheat", "Price": "Wheat"}
    file.write_text("Code,Title\n1,Cheap\n1,Dear\n")
    with pytest.raises(InputError, match=r"t\.csv:3: .*both"):
        parents_in(file)


@needs_shared
def test_the_shape_is_told():
    told = []
    read_any_taxonomy(SHARED / "formats/naics-2022-codes.xlsx", "english", told.append)
    assert "20 at the top, on 5 levels" in told[0] and told[0].endswith("; parents by the codes.")


def test_prodigys_answers(tmp_path):
    rows = [("a", "x", "accept"), ("a", "y", "reject"), ("b", "x", "reject"), ("b", "y", "reject")]
    rows += [("c", "x", "reject"), ("d", "y", "ignore"), ("c", "x", "accept"), ("c", "x", "reject")]
    listed = [dict(zip(("text", "label", "answer"), row, strict=True)) for row in rows]
    file = write_lines(tmp_path / "p.jsonl", [*listed, {"text": "e", "accept": ["x", "y"], "answer": "accept"}])
    found = {each.content: each.labels for each in read_documents([file])}
    assert json.dumps(found) == json.dumps({"a": ["x"], "b": [], "c": None, "d": None, "e": ["x", "y"]})
