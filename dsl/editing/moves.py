"""Categories that have moved in the taxonomy since their folder was trained."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import Diagnostic
from ..folder.generated import LEDGER_FILE
from ..folder.ledger import parents_in
from ..folder.taxonomy import TAXONOMY_FILE, Taxonomy, reachable
from ..io.files import read_text
from ..io.tsv import tsv_rows

Parents = Mapping[str, Sequence[str]]


def parents_of(taxonomy: Taxonomy) -> dict[str, list[str]]:
    """The parents of each category that has any."""
    pairs = zip(taxonomy.ids, taxonomy.parents, strict=True)
    return {category: [taxonomy.ids[each] for each in parents] for category, parents in pairs if parents}


def categories_that_lost_descendants(trained: Parents, taxonomy: Taxonomy, renames: Mapping[str, str]) -> set[str]:
    """What these categories learned from the documents of a former descendant no longer holds."""
    renamed = {renames.get(c, c): [renames.get(each, each) for each in parents] for c, parents in trained.items()}
    return set().union(*_lost_ancestors(renamed, taxonomy).values())


def move_findings(folder: Path, taxonomy: Taxonomy) -> list[Diagnostic]:
    """A warning for each category whose former ancestors still have what they learned from its documents."""
    if not (ledger := folder / LEDGER_FILE).is_file():
        return []
    lost = _lost_ancestors(parents_in(read_text(ledger)), taxonomy)
    rows = list(tsv_rows(read_text(folder / TAXONOMY_FILE))) if lost else []
    column = [cell.casefold() for cell in rows[0][1]].index("id") if rows else 0
    lines = {cells[column]: line for line, cells in rows[::-1]}
    findings = list[Diagnostic]()
    for category, ancestors in lost.items():
        message = f'"{category}" has moved, and its documents can still be tagged {" and ".join(sorted(ancestors))}'
        place = str(folder / TAXONOMY_FILE), lines[category]
        findings.append(Diagnostic("moved-category", message, *place, fix="train again", severity="warning"))
    return findings


def _lost_ancestors(trained: Parents, taxonomy: Taxonomy) -> dict[str, set[str]]:
    """For each category that has left a parent, the ancestors that it had through that parent and has no longer."""
    now, lost = parents_of(taxonomy), {}
    for category, parents in trained.items():
        if category in taxonomy.number and (left := [each for each in parents if each not in now.get(category, ())]):
            former = reachable(left, lambda each: trained.get(each, ()))
            present = {taxonomy.ids[each] for each in taxonomy.with_ancestors([taxonomy.number[category]])}
            if ancestors := {each for each in former - present if each in taxonomy.number}:
                lost[category] = ancestors
    return lost
