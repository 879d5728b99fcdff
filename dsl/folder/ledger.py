"""learned.tsv: the record by which retraining tells people's changes from what it wrote itself.

Each row is a kind, a key and values:

    rule      CATEGORY  the canonical form  the same in unstemmed words  the confidence  the rank, or 0
    cues      CATEGORY  weight and words, with | between cues; a tied cue's weight is in brackets
    category  CATEGORY  a hash of its rows in the taxonomy that training was given
    parents   CATEGORY  those that it had in training
    older     the checksums of a parent's documents from before a split  the children that it added
    decision  the one that training chose, if it was left to choose
    scorer    a hash of the scorer's file
    neighbours  a hash of the neighbour index
    documents  a sample of the checksums of the training documents
    labelled  a hash of each of the documents that people labelled; of many documents, the lowest hashes
    held_out  how the documents fared in cross-validation, as JSON
    examples  each category that those are labelled with, and then how many are, if those are few
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import input_error
from ..io.files import read_text
from ..io.tsv import tsv_cells, tsv_rows, tsv_text
from ..language.canonical import Forms
from ..language.postfix import conjunction_cell, conjunction_of, stored_term
from ..language.syntax import Cue, Rule, terms_of
from ..text.analysis import Analysis
from .generated import LEDGER_FILE, run_of
from .record import HELD_OUT, LABELLED

_CHECKSUMS = r"[0-9a-f]{1,8}(?: [0-9a-f]{1,8})*+"
_SINGLE_VALUES = ("decision", "scorer", "neighbours", "documents", LABELLED, HELD_OUT)


@dataclass(frozen=True)
class Ledger:
    run: str = ""
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    cues: dict[str, str] = field(default_factory=dict)
    categories: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    older: dict[str, str] = field(default_factory=dict)
    decision: str = ""
    scorer: str = ""
    neighbours: str = ""
    documents: str = ""
    labelled: str = ""
    held_out: str = ""
    examples: dict[str, int] = field(default_factory=dict)

    def cues_of(self, category: str) -> list[Cue]:
        cues = (cue.partition(" ") for cue in self.cues.get(category, "").split("|") if cue)
        return [Cue(stored_term(words), float(weight.strip("()")), 0, weight[:1] == "(") for weight, _, words in cues]


def read_ledger(folder: Path) -> Ledger:
    """An empty one, if the folder has none."""
    return parse_ledger(read_text(file), file) if (file := folder / LEDGER_FILE).is_file() else Ledger()


def parse_ledger(text: str, path: Path) -> Ledger:
    ledger, singles, line = Ledger(run_of(text)), {}, 1
    try:
        if text.strip() and not ledger.run:
            raise ValueError
        for line, (kind, key, *values) in tsv_rows(text.partition("\n")[2]):  # noqa: B007
            if kind == "rule":
                rule = Rule(conjunction_of(values[1]), float(values[2]), rank=int(values[3]))
                ledger.rules.setdefault(key, []).append(rule)
            elif kind == "cues":
                ledger.cues[key] = values[0]
                ledger.cues_of(key)
            elif kind == "category":
                ledger.categories[key] = values[0]
            elif kind == "parents":
                ledger.parents[key] = values
            elif kind == "older":
                ledger.older.update(dict.fromkeys(values, _checksums(key)))
            elif kind == "examples":
                ledger.examples.update(zip([key, *values[1::2]], map(int, values[::2]), strict=True))
            elif kind in _SINGLE_VALUES:
                singles[kind] = _checksums(key) if kind in ("documents", "labelled") else key
            else:
                raise ValueError
    except (ValueError, IndexError):
        fix = "restore it from version control; in a git merge, run `taxorule merge`"
        message = "this is not the record that training wrote"
        raise input_error("ledger", message, path, line + bool(ledger.run), fix=fix) from None
    return replace(ledger, **singles)


def documents_in(text: str) -> str:
    """The `documents` of a ledger's text, found without reading all its rules; empty if it has no sound ones."""
    found = re.search(rf"\ndocuments\t({_CHECKSUMS})\r?$", text, re.MULTILINE)
    return found[1] if found else ""


def parents_in(text: str) -> dict[str, list[str]]:
    """The `parents` of a ledger's text, found without reading all its rules."""
    return {category: parents for category, *parents in map(tsv_cells, re.findall(r"\nparents\t(.*)", text))}


def _checksums(text: str) -> str:
    if not re.fullmatch(_CHECKSUMS, text):
        raise ValueError
    return text


def ledger_text(ledger: Ledger, analysis: Analysis) -> str:
    """The text of learned.tsv, without its stamp."""
    rules = [(category, rule) for category, each in sorted(ledger.rules.items()) for rule in each]
    stems = Forms(analysis)
    stems.add(term for _, rule in rules for term in terms_of(rule.expression))
    children: dict[str, list[str]] = defaultdict(list)
    for category, checksums in sorted(ledger.older.items()):
        children[checksums].append(category)
    rows: list[tuple[str, ...]] = [(kind, value) for kind in _SINGLE_VALUES if (value := getattr(ledger, kind))]
    if ledger.examples:
        rows.append(("examples", *(str(cell) for pair in sorted(ledger.examples.items()) for cell in pair)))
    rows += (("category", *pair) for pair in sorted(ledger.categories.items()))
    rows += (("parents", category, *parents) for category, parents in sorted(ledger.parents.items()))
    rows += (("older", checksums, *categories) for checksums, categories in children.items())
    for category, rule in rules:
        forms = stems.of(rule.expression), conjunction_cell(rule.expression) or ""
        rows.append(("rule", category, *forms, f"{rule.confidence:g}", str(rule.rank)))
    rows += (("cues", category, cell) for category, cell in sorted(ledger.cues.items()) if cell)
    return tsv_text(rows)
