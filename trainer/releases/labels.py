"""Gives the documents of earlier releases the codes of the present one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...corpus.documents.history import Move, present_codes
from ...corpus.documents.labels import ResolvedLabels
from ...corpus.documents.spooled import Corpus
from ...dsl.errors import input_error
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.native.arrays import row_of_each
from ...dsl.text.analysis import Analysis
from ...dsl.text.fields import whole_text
from .sharing import Sharing


class Carried(NamedTuple):
    """What became of the documents."""

    shared: int
    """How many of those of split codes went to one new code."""
    vague: list[int]
    """Those that are only known to be in one of several."""
    abolished: list[int]


def tell_releases(move: Move, labels: ResolvedLabels, corpus: Corpus, taxonomy: Taxonomy) -> list[str]:
    """Add to the move the documents that have a reused code in its old meaning. Their file's other codes tell that.

    Where they do not, the training that first reuses the code takes the old meaning, and later ones the new.
    Gives the files of which that was assumed.
    """
    changed = {old for old, new in move.codes.items() if new != [old]}
    if not (reused := changed & {*taxonomy.number, *move.older}):
        return []
    only_new = {new for each in move.codes.values() for new in each} - move.codes.keys()
    owners, ids, places = row_of_each(labels.by_document.starts).tolist(), labels.ids, list(corpus.places())
    uses = [
        (*places[d], int(corpus.checksums[d]), ids[i])
        for d, i in zip(owners, labels.by_document.items.tolist(), strict=True)
    ]
    new_files = {file for file, _, _, label in uses if label in only_new}
    old_files = {file for file, _, _, label in uses if label in changed and label not in reused}
    uses, known = [each for each in uses if each[3] in reused], Counter[str]()
    for file, _, checksum, label in uses:
        known[file] += 1 if checksum in move.older.get(label, ()) else -1
    is_fresh = {code: code not in move.older for code in reused}
    move.older.update({code: set() for code in reused - move.older.keys()})
    for file, line, checksum, label in uses:
        is_old = file in old_files or (is_fresh[label] and file not in new_files)
        if is_old and (known[file] <= 0 or is_fresh[label]):
            if file in new_files and label not in move.codes[label]:
                message = f"this file has codes of both releases, and {label} means something else in each"
                fix = "give each release's documents in a file of their own"
                raise input_error("crosswalk", message, file, line, fix=fix)
            move.older[label].add(checksum)
    assumed = () if any(is_fresh.values()) else known.keys() - new_files - old_files
    return sorted(file for file in assumed if known[file] <= 0)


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
