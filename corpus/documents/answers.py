"""Reads what people answered in a table that `pick` wrote, or `tag` with a ranking."""

import re
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ...dsl.errors import InputError, input_error
from ...dsl.io.sheets import read_rows, unguarded
from .columns import TAG_COLUMNS

PROPOSED, CONFIRMED, LABELS, RANKED_CODE, REVISION = "proposed", "confirmed", "labels", "ranked_code", "revision"
NO_CATEGORY, FIELD = "-", "field: "

_YES, _NO = {"yes", "y", "x", "ok", "1", "true", "✓"}, {"", "no", "n", "0", "false"}


class Questions(NamedTuple):
    """The places of a table's columns."""

    proposals: list[int]
    """The first is what "yes" confirms."""
    confirmed: int
    labels: int
    ours: range
    """All that `tag` added; none for a table of `pick`'s."""

    def answer(self, cells: list[Any], file: str, line: int, counts_rejections: bool = False) -> Any:
        """The row's labels as a cell: those that a person gave or confirmed, a list of none, or the empty string."""
        answer, labels = str(cells[self.confirmed]).casefold(), _plain(cells[self.labels])
        rank = 1 if answer in _YES else int(answer) if answer.isdecimal() else 0 if answer in _NO else -1
        proposals = [_plain(cells[each]) for each in self.proposals]
        if not 0 <= rank <= len(proposals) or (rank and self.ours and not proposals[rank - 1]):
            choice = "yes or the number of a code that this row ranks" if self.ours else "yes"
            fix = f"write {choice}, or leave it empty; other categories go under {LABELS}"
            raise input_error("confirmed", f'{CONFIRMED} is "{cells[self.confirmed]}"', file, line, fix=fix)
        if counts_rejections and answer and not (rank or labels):
            return "(not the proposed one)"
        labels = labels or ((proposals[rank - 1] or NO_CATEGORY) if rank else "")
        return [] if labels in (NO_CATEGORY, "–", "—") else labels


def questions_in(titles: list[str]) -> Questions | None:
    """The last questions that a table has. `tag` numbers its columns if the input has their titles already."""
    place_of = {title.strip().casefold(): place for place, title in enumerate(titles)}
    confirmed = [title for title in place_of if re.fullmatch(rf"{CONFIRMED}(_\d+)?", title)]
    for ending in (title.removeprefix(CONFIRMED) for title in reversed(confirmed)):
        if LABELS + ending not in place_of:
            continue
        answers = place_of[CONFIRMED + ending], place_of[LABELS + ending]
        ranked = takewhile(place_of.__contains__, (f"{RANKED_CODE}_{rank}{ending}" for rank in count(1)))
        if proposals := [place_of[title] for title in ranked]:
            first = place_of.get(TAG_COLUMNS[0] + ending, min(answers))
            return Questions(proposals, *answers, range(first, place_of.get(REVISION + ending, proposals[-1] + 2) + 1))
        if PROPOSED in place_of and not ending:
            return Questions([place_of[PROPOSED]], *answers, range(0))
    return None


def refuse_answered(path: Path) -> None:
    """A table with people's answers is never written over."""
    line = 0
    with suppress(InputError):  # what is no table has no answers
        rows = iter(read_rows(path) if path.is_file() else ())
        questions = questions_in(list(map(str, next(rows, (0, []))[1])))
        places = (questions.confirmed, questions.labels) if questions else ()
        answered = (line for line, cells in rows if any(str(cells[i]).strip() for i in places if i < len(cells)))
        line = next(answered, 0) if places else 0
    if line:
        raise input_error("answered", "this has a person's answers", path, line, fix="give --out another name")


def _plain(cell: Any) -> Any:
    return unguarded(cell) if isinstance(cell, str) else cell
