"""Reads what a person has done to a folder since git merged it as best it could."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from ..editing.branches import Edits, carry_edits, edits_of
from ..editing.edited import EditedFolder
from ..folder.generated import run_of
from ..folder.settings import SETTINGS_FILE
from ..folder.weights import SCORER_FILE
from .git import OURS, THEIRS, resolved


def carry_hand_edits(
    ours: EditedFolder, theirs: EditedFolder, automatic: Mapping[str, str], now: Mapping[str, str]
) -> None:
    """Make in `ours` the edits that lead from git's `automatic` rule files to those that there are `now`."""
    of_sides = {name: text for name, text in now.items() if text in (ours.texts.get(name), theirs.texts.get(name))}
    # To take one side's file of cues is only a way to end git's conflict.
    now = {**now, **{name: automatic[name] for name, text in of_sides.items() if run_of(text) and name in automatic}}
    if now == automatic:
        return
    before, after = _edits_in(automatic, ours, theirs), _edits_in(now, ours, theirs)
    # Whoever takes one side's rule file does not mean to reject what only the other side learned.
    implied = _edits_in({**automatic, **of_sides}, ours, theirs).keys - before.keys
    lines = [edit for edit in after.lines if edit.file or edit.key not in implied]
    carry_edits(before, ours, after._replace(lines=lines))


def _edits_in(texts: Mapping[str, str], ours: EditedFolder, theirs: EditedFolder) -> Edits:
    """All on either side of the files' conflicts, apart from what either branch learned."""
    rules, run = defaultdict(list), f", run {ours.ledger.run}"
    for category, learned in (*ours.ledger.rules.items(), *theirs.ledger.rules.items()):
        rules[category] += learned
    ledger, found = replace(ours.ledger, rules=rules), list[Edits]()
    for side in (OURS, THEIRS):
        own = {name: resolved(text, side) for name, text in texts.items()}
        own |= {name: re.sub(r", run \w+", run, text, count=1) for name, text in own.items() if run_of(text)}
        own |= {name: ours.texts[name] for name in (SETTINGS_FILE, SCORER_FILE) if name in ours.texts}
        found.append(edits_of(EditedFolder(ours.path, texts=own, ledger=ledger)))
    (lines, learned), known = found[0], found[0].keys
    return Edits(lines + [edit for edit in found[1].lines if edit.key not in known], learned | found[1].learned)
