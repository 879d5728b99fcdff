import csv
import json
import resource
import subprocess
import sys
from datetime import date, datetime
from functools import partial

import openpyxl
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from taxorule.dsl import Tagger
from tests.folders import TAXONOMY, write_folder, write_lines

RULES = "category wheat\ndurum @0.5\ncategory cattle\nbeef\n"


@pytest.fixture
def rules(tmp_path):
    return write_folder(tmp_path / "rules", RULES, taxonomy=TAXONOMY)


def read(path, delimiter=","):
    if path.suffix == ".xlsx":
        sheet = load_workbook(path).active
        assert "f" not in {cell.data_type for row in sheet for cell in row}
        return [["" if value is None else value for value in row] for row in sheet.values]
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_rows_keep_their_columns_and_text_stays_text(taxorule, rules, tmp_path, suffix):
    (tmp_path / "in.csv").write_text('SKU;Note;n;n\n007;"=beef\nü ";-5;1.10\n008;nothing\n', encoding="utf-8")
    out, given = tmp_path / f"out{suffix}", ("--text-column", "note", "--most-specific", "--reasons")
    assert taxorule("tag", rules, tmp_path / "in.csv", *given, "--out", out).status == 0
    score = "1,000" if suffix == ".csv" else "1.000"
    rows = read(out, ";")
    assert [row.pop() for row in rows] == ["revision", *[Tagger.load(rules).revision] * 2]
    assert rows == [
        ["SKU", "Note", "n", "n", "categories", "names", "scores", "reasons"],
        ["007", "'" * (suffix == ".csv") + "=beef\nü ", "-5", "1.10", "cattle", "Cattle", score, "Cattle: beef"],
        ["008", "nothing", "", "", "", "", "", ""],
    ]


def test_a_workbook_keeps_its_numbers_dates_and_own_categories(taxorule, rules, tmp_path):
    book, row = Workbook(), ["durum", 3, 2.5, datetime(2020, 5, 17, 9, 30), True, "mine"]
    for each in (["text", "count", "price", "seen", "ok", "Categories"], row):
        book.active.append(each)
    book.save(tmp_path / "in.xlsx")
    taxorule("tag", rules, tmp_path / "in.xlsx", "--out", tmp_path / "out.xlsx")
    header, written = read(tmp_path / "out.xlsx")
    assert header[5:] == ["Categories", "categories_2", "names_2", "scores_2", "revision_2"]
    assert written == [*row, "farm | wheat", "Farming | Wheat", "0.500 | 0.500", Tagger.load(rules).revision]


def test_numbers_keep_their_formats_and_errors_stay(taxorule, rules, tmp_path):
    book, cells = Workbook(), [(1.1, "0.00"), (0.256, "0.0%"), (0, "0.00"), ("#N/A", "General")]
    book.active.append(["text", "price", "share", "nil", "lookup"])
    book.active.append(["beef", *(value for value, _ in cells)])
    for cell, (_, form) in zip(book.active[2][1:], cells, strict=True):
        cell.number_format = form
    book.save(tmp_path / "in.xlsx")
    for name in ("out.xlsx", "out.csv"):
        assert taxorule("tag", rules, tmp_path / "in.xlsx", "--out", tmp_path / name).status == 0
    written = load_workbook(tmp_path / "out.xlsx").active[2][1:5]
    assert [(cell.value, cell.number_format) for cell in written] == cells
    assert [cell.data_type for cell in written] == ["n", "n", "n", "e"]
    assert read(tmp_path / "out.csv")[1][1:5] == ["1.10", "0.256", "0.00", "#N/A"]


def test_tagging_needs_no_label_column_and_so_reads_its_own_output(taxorule, rules, tmp_path):
    (tmp_path / "0.csv").write_text('description,category,tags,change\nbeef,a,b,"-1.234,50"\ndurum,c,d,-5%\n')
    for turn in range(2):
        assert taxorule("tag", rules, tmp_path / f"{turn}.csv", "--out", tmp_path / f"{turn + 1}.csv").status == 0
    assert [(row[3], row[8]) for row in read(tmp_path / "2.csv")][1:] == [
        ("-1.234,50", "cattle | farm"),
        ("-5%", "farm | wheat"),
    ]


def test_import_takes_names_and_diff_shows_a_new_one(taxorule, rules, tmp_path):
    new = write_folder(tmp_path / "new", RULES, taxonomy=TAXONOMY.replace("Wheat", "Cereals"))
    assert "wheat is renamed from Wheat to Cereals" in taxorule("diff", rules, new).out
    (tmp_path / "q.csv").write_text("category,query\nCereals,TITLE-ABS-KEY(barley)\nHens,TITLE-ABS-KEY(egg)\n")
    run = taxorule("import", tmp_path / "q.csv", "--from", "scopus", "--out", new)
    assert "category wheat\n" in (new / "q.rules").read_text() and '"Hens" is not in the taxonomy' in run.err


def test_json_keys_become_columns_and_a_sheets_limits_come_first(taxorule, rules, tmp_path):
    rows = [{"id": 10**17 + 1, "text": "beef"}, {"text": "x " * 20_000, "more": {"a": [1]}}]
    documents, out = write_lines(tmp_path / "d.jsonl", rows), tmp_path / "out.csv"
    taxorule("tag", rules, documents, "--out", out)
    header, first, second = read(out)
    assert (header[:3], first[0], json.loads(second[2])) == (["id", "text", "more"], str(10**17 + 1), {"a": [1]})
    refused = taxorule("tag", rules, documents, "--out", out := tmp_path / "out.xlsx")
    assert "d.jsonl:2: error[sheet]" in refused.err and "32,767" in refused.err and not out.exists()


def test_commands_take_and_show_names(taxorule, tmp_path):
    taxonomy = "id\tparent\tname\n10\t\tFarming\n11\t10\tWheat\n12\t10\tCattle\n20\t\tMoney\n"
    old = write_folder(tmp_path / "old", "category 11\ndurum\ncategory 20\nbeef", taxonomy=taxonomy)
    new = write_folder(tmp_path / "new", "category 11\ndurum\ncategory 12\nbeef\ncategory 20\nbeef", taxonomy=taxonomy)
    (corpus := tmp_path / "c.csv").write_text("note,kind\ndurum,Wheat\nbeef,Cattle\n")
    columns = "--text-column", "note", "--label-column", "kind"
    assert "\nnot 12 Cattle\n" in taxorule("explain", new, "durum", "--category", "cattle").out
    assert "\n11 Wheat  1.000" in taxorule("explain", new, "durum").out
    assert "gains 12 Cattle (right), 10 Farming (right)" in taxorule("diff", old, new, "--corpus", corpus, *columns).out
    assert "never-fires" not in taxorule("check", new, "--corpus", corpus, *columns).out
    result = json.loads(taxorule("eval", new, corpus, *columns, "--category", "Farming", "--json").out)
    assert (result["micro_f1"], [row["name"] for row in result["categories"]]) == (1, ["Farming", "Wheat", "Cattle"])


def test_our_own_tags_are_a_models_labels_until_people_vouch_for_them(taxorule, rules, tmp_path):
    (tmp_path / "in.csv").write_text("text\nbeef\ndurum\n")
    taxorule("tag", rules, tmp_path / "in.csv", "--out", tagged := tmp_path / "out.csv")
    for options, count in (((), 2), (("--label-column", "categories"), 0)):
        assert json.loads(taxorule("eval", rules, tagged, "--json", *options).out)["model_labelled_documents"] == count


def test_a_named_label_column_is_not_taken_for_unread_text(taxorule, rules, tmp_path):
    (tmp_path / "in.csv").write_text("description,desk\nbeef,Cattle and other farm animals of all kinds\n")
    assert '"cattle"' in taxorule("tag", rules, tmp_path / "in.csv", "--label-column", "desk").out


def test_a_date_that_excel_lacks_is_written_as_text(taxorule, tmp_path):
    (rules := tmp_path / "a.rules").write_text("category oil\n(oil)\n")
    pd.DataFrame({"text": ["oil"] * 2, "day": [date(1859, 8, 27), date(1973, 10, 17)]}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert taxorule("tag", rules, tmp_path / "a.parquet", "--out", tmp_path / "a.xlsx").status == 0
    days = [row[1].value for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2)]
    assert days == ["1859-08-27", datetime(1973, 10, 17)]


@pytest.mark.parametrize(("rows", "room"), [(1, 3000), (5000, 3000), (5000, 100_000)])
def test_a_full_disk_gives_one_message(tmp_path, rows, room):
    (tmp_path / "a.rules").write_text("category oil\n(oil)\n")
    (tmp_path / "a.csv").write_text("text\n" + "oil rose\n" * rows)
    command = [sys.executable, "-m", "taxorule.cli", "tag", "a.rules", "a.csv", "--out", "a.xlsx"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    before, limit = (tmp_path / "a.xlsx").read_bytes(), partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, "nothing was written" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert (tmp_path / "a.xlsx").read_bytes() == before
