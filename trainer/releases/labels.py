"""Gives the documents of earlier releases the codes of the present one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import row_of_each
from ...dsl.text.analysis import Analysis
from ..corpus.document import whole_text
from ..corpus.labels import ResolvedLabels
from ..corpus.spooled import Corpus
from .crosswalk import Codes
from .history import Move, present_codes
from .sharing import Sharing


class Carried(NamedTuple):
    """What became of the documents."""

    shared: int
    """How many of those of split codes went to one new code."""
    vague: list[int]
    """Those that are only known to be in one of several."""
    abolished: list[int]


def new_move(codes: Codes, labels: ResolvedLabels, corpus: Corpus, taxonomy: Taxonomy) -> Move:
    """A code that both releases use is the old one, unless its file has codes of only the new release."""
    moved = {old: new for old, new in codes.items() if new != [old]}
    older = {old: set[int]() for old in moved if old in taxonomy.number}
    only_new = {new for each in codes.values() for new in each} - codes.keys()
    owners, ids = row_of_each(labels.by_document.starts).tolist(), labels.ids
    places = list(corpus.places()) if older else []
    uses = [(places[d], d, ids[i]) for d, i in zip(owners, labels.by_document.items.tolist(), strict=True) if older]
    new_files = {file for (file, _), _, label in uses if label in only_new}
    old_files = {file for (file, _), _, label in uses if label not in taxonomy.number}
    for (file, line), document, label in uses:
        if label in older and (file in old_files or file not in new_files):
            if file in new_files and label not in moved[label]:
                message = f"this file has codes of both releases, and {label} means something else in each"
                fix = "give each release's documents in a file of their own"
                raise InputError(Diagnostic("crosswalk", message, file, line, fix=fix))
            older[label].add(int(corpus.checksums[document]))
    return Move(moved, older)


def carry_labels(
    labels: ResolvedLabels,
    corpus: Corpus,
    moves: Sequence[Move],
    taxonomy: Taxonomy,
    renamed: Mapping[str, str],
    analysis: Analysis,
) -> Carried:
    """Change `labels`. A document whose code was abolished loses that label.

    `renamed` has the present id for each former one, since a code may have been renamed after its release.
    """
    owners, items, ids = row_of_each(labels.by_document.starts), labels.by_document.items, list(labels.ids)
    is_moved = np.array([any(label in move.codes for move in moves) for label in ids], bool)
    changes = {
        place: [code if code in taxonomy.number else renamed.get(code, code) for code in codes]
        for place in np.flatnonzero(is_moved[items]).tolist()
        for label in [ids[items[place]]]
        if (codes := present_codes(label, int(corpus.checksums[owners[place]]), moves, taxonomy.number)) != [label]
    }
    split = {place: codes for place, codes in changes.items() if len(codes) > 1 and taxonomy.number.keys() >= {*codes}}
    if split:
        wanted = {code for codes in split.values() for code in codes}
        near = np.flatnonzero(np.array([label in wanted for label in ids], bool)[items]).tolist()
        sure = {place: changes.get(place, [ids[items[place]]]) for place in (*near, *changes) if place not in split}
        sure = {place: codes[0] for place, codes in sure.items() if len(codes) == 1 and codes[0] in wanted}
        needed, examples = set(owners[[*sure, *split]].tolist()), defaultdict[str, list[str]](list)
        texts = {number: whole_text(text) for number, text in enumerate(corpus.texts()) if number in needed}
        for place, code in sure.items():
            examples[code].append(texts[owners[place]])
        sharings = dict[tuple[str, ...], Sharing]()
        for place, codes in split.items():
            if (key := (ids[items[place]], *codes)) not in sharings:
                sharings[key] = Sharing(key[0], codes, taxonomy, examples, analysis)
            changes[place] = sharings[key].codes_of(texts[owners[place]])
    labels.replace(changes)
    vague = [int(owners[place]) for place in split if len(changes[place]) > 1]
    abolished = [int(owners[place]) for place, codes in changes.items() if not codes]
    return Carried(len(split) - len(vague), vague, abolished)
