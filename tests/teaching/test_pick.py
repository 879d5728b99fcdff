import csv

import pytest
from openpyxl import load_workbook

from taxorule.corpus.documents.reading import read_documents
from tests.folders import write_lines
from tests.teaching.conftest import offers


@pytest.fixture
def folder(taxorule, shop):
    """It has seen no furniture."""
    write_lines(shop / "first.jsonl", [each for each in offers(60) if "furniture" not in each["labels"]])
    taxorule("train", shop / "first.jsonl", "--taxonomy", shop / "taxonomy.tsv", "--out", shop / "rules")
    return shop / "rules"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_pick_asks_for_what_the_rules_lack_and_only_answers_count(taxorule, shop, folder):
    truth, out = {each["id"]: each["labels"] for each in offers(300)}, shop / "a.csv"
    assert taxorule("pick", folder, shop / "texts.jsonl", "--count", 10, "--out", out).status == 0
    assert sum("furniture" in truth[row["id"]] for row in rows_of(out)) >= 4
    assert "may hold people's answers" in taxorule("pick", folder, shop / "texts.jsonl", "--out", out).err
    assert {each.labels for each in read_documents([out])} == {None}

    taxorule("pick", folder, shop / "texts.jsonl", "--count", 999, "--out", out := shop / "b.csv")
    rows = rows_of(out)
    assert not {row["text"] for row in rows} & {each.content for each in read_documents([shop / "first.jsonl"])}
    rows = [row for row in rows if row["proposed"] == "Fruit"][:4]
    answers = [{"confirmed": "Yes"}, {"confirmed": "no", "labels": "Furniture | footwear"}, {"labels": "-"}, {}]
    with out.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writerows([{key: key for key in rows[0]}, *map(dict.__or__, rows, answers)])
    assert [each.labels for each in read_documents([out])] == [("Fruit",), ("Furniture | footwear",), (), None]
    assert "Left out 1 documents" in taxorule("train", shop / "first.jsonl", out, "--out", folder).err
    taxorule("pick", folder, shop / "texts.jsonl", "--count", 999, "--out", shop / "c.csv")
    assert [row["id"] in {each["id"] for each in rows_of(shop / "c.csv")} for row in rows] == [
        False,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_picked_text_stays_text_and_comes_back_the_same(taxorule, shop, folder, name):
    document = {"id": "007", "title": "=1+1", "text": '@sofa, "ü"\n\x01 _x0041_ armchair'}
    taxorule("pick", folder, write_lines(shop / "odd.jsonl", [document]), "--out", shop / name)
    (back,) = read_documents([shop / name])
    assert (back.id, back.content) == ("007", {"title": "=1+1", "text": document["text"]})
    if name == "a.csv":
        assert rows_of(shop / name)[0]["field: title"] == "'=1+1"
    else:
        assert "f" not in {cell.data_type for row in load_workbook(shop / name).active for cell in row}
