"""Example data for a coding office, from ICD-10-CM. The second release is invented.

python examples/coding.py FOLDER               writes two code lists, a crosswalk and two workbooks
python examples/coding.py FOLDER SHEET.xlsx    answers a sheet's doubtful rows, with the publisher's codes
"""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import icd
import openpyxl

NEW_CODES = {
    "J09-J18": {"J09-J11": "Influenza", "J12-J18": "Pneumonia"},
    "I10-I1A": {"I10-I19": "Hypertensive diseases"},
}


def write_csv(file: Path, rows: Iterable[Sequence[object]]) -> None:
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)


def codes_of(folder: Path, split: str) -> dict[str, str]:
    rows = map(json.loads, (folder / f"{split}.jsonl").read_text(encoding="utf-8").splitlines())
    return {row["text"]: row["labels"][0] for row in rows}


def write_data(folder: Path) -> None:
    names = icd.write_data(folder / "source")
    for file, changes in (("codes-2026.csv", {}), ("codes-2027.csv", NEW_CODES)):
        listed = (pair for code, name in names.items() for pair in changes.get(code, {code: name}).items())
        write_csv(folder / file, [("Level", "Code", "Title"), *((2 - c.isdecimal(), c, name) for c, name in listed)])
    write_csv(folder / "crosswalk.csv", [("2026", "2027"), *((o, n) for o, new in NEW_CODES.items() for n in new)])
    history = [("text", "label"), *list(codes_of(folder / "source", "train").items())[::3]]
    inbox = [("text",), *zip(list(codes_of(folder / "source", "test"))[::5])]
    for file, rows in (("history.xlsx", history), ("inbox.xlsx", inbox)):
        book = openpyxl.Workbook()
        for row in rows:
            book.worksheets[0].append(row)
        book.save(folder / file)


def answer(folder: Path, file: Path) -> None:
    book, codes = openpyxl.load_workbook(file), codes_of(folder / "source", "test")
    header, *rows = book.worksheets[0].rows
    for row in ({str(title.value): cell for title, cell in zip(header, each, strict=True)} for each in rows):
        if "region" not in row or row["region"].value != "certain":
            row["labels"].value = codes[str(row["text"].value)]  # pyright: ignore[reportAttributeAccessIssue]
    book.save(file)


if __name__ == "__main__":
    if sys.argv[2:]:
        answer(Path(sys.argv[1]), Path(sys.argv[2]))
    else:
        write_data(Path(sys.argv[1]))
