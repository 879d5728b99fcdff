"""A training's part in the releases of a code list: those that the folder remembers, and perhaps a new one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...corpus.documents.history import Codes, Move, moves_text, parse_moves
from ...corpus.documents.labels import ResolvedLabels
from ...corpus.documents.spooled import Corpus
from ...dsl.editing.edited import EditedFolder
from ...dsl.folder.generated import CROSSWALK_FILE
from ...dsl.folder.taxonomy import Edge, Taxonomy
from ...dsl.text.analysis import Analysis
from .crosswalk import read_crosswalk
from .labels import carry_labels, tell_releases
from .rules import carry_rules, peoples_lines


class Releases:
    """Call `read` and `move` if there is a crosswalk, and then `relabel`."""

    def __init__(self, folder: EditedFolder) -> None:
        self._folder = folder
        self._moves = parse_moves(folder.texts.get(CROSSWALK_FILE, ""), folder.path / CROSSWALK_FILE)
        self._codes, self._corrected = Codes(), Codes()
        self.old_codes = {old for move in self._moves for old in move.codes}
        self.set_aside = list[str]()
        self.moved = Codes()
        """The codes that change in this training."""

    def read(self, crosswalk: Path, corpus: Corpus, taxonomy: Taxonomy) -> None:
        earlier = self._folder.taxonomy
        written = (label for label, _ in corpus.first_uses)
        known = {*written, *ResolvedLabels(corpus, taxonomy).ids, *(earlier.ids if earlier else ())}
        self._codes = read_crosswalk(crosswalk, known | self.old_codes, taxonomy.number)
        self.old_codes |= self._codes.keys()

    def move(self, crosswalk: Path, taxonomy: Taxonomy) -> Iterator[str]:
        """Carry the rules over, unless the folder has made this move. Gives notes for a person."""
        folder, earlier, codes = self._folder, self._folder.taxonomy, self._codes
        move = Move({old: new for old, new in codes.items() if new != [old]}, {})
        if not move.codes or (self._moves and move.codes.items() <= self._moves[-1].codes.items()):
            return
        # A folder that has the new taxonomy already needs only the labels of older documents carried over.
        has_moved = earlier and (earlier.ids, earlier.names) == (taxonomy.ids, taxonomy.names)
        self.moved = {} if has_moved else dict(move.codes)
        self.set_aside = carry_rules(folder, self.moved, taxonomy)
        kinds = Counter(min(len(new), 2) for new in move.codes.values())
        yield (
            f"Read {crosswalk}: {kinds[1]:,} codes are renamed or merged, {kinds[2]:,} are split,"
            f" and {kinds[0]:,} are abolished."
        )
        if has_moved and self._moves and move.codes.keys() & (last := self._moves[-1]).codes.keys():
            changed = [old for old, new in codes.items() if last.codes.get(old, [old]) != new]
            yield f"This corrects the last crosswalk for {', '.join(changed)}. People's rules stay where they are now."
            kept = {old: new for old, new in self._moves.pop().codes.items() if old not in codes and new != [old]}
            move = Move(kept | move.codes, {old: each for old, each in last.older.items() if old in kept | move.codes})
            self._corrected = {old: codes[old] for old in changed}
        move.codes.update(_former_names(earlier, codes, taxonomy) if earlier and not has_moved else {})
        self._moves.append(move)
        targets = {new for each in move.codes.values() for new in each}
        older = {*codes, *(earlier.ids if earlier and not has_moved else ())}
        move.codes.update({code: [code] for code in (targets & older) - move.codes.keys()})

    def former_ids(self, former: Mapping[str, str], taxonomy: Taxonomy) -> dict[str, str]:
        """The present id for each former one that has just one, so that `eval` can read older corpora too."""
        renamed = {old: new[0] for old, new in (self._corrected | self.moved).items() if len(new) == 1}
        former = {old: new for old, new in former.items() if old not in self._corrected}
        chained = {old: renamed.get(new, new) for old, new in former.items() if new in renamed or new not in self.moved}
        return {old: new for old, new in (chained | renamed).items() if old not in taxonomy.number}

    def relabel(
        self, labels: ResolvedLabels, corpus: Corpus, taxonomy: Taxonomy, renamed: Mapping[str, str], analysis: Analysis
    ) -> Iterator[str]:
        if not self._moves:
            return
        for move in self._moves:
            for file in tell_releases(move, labels, corpus, taxonomy):
                yield f"{file} has codes that changed their meaning with a release. They are read with the new one."
        shared, vague, abolished = carry_labels(labels, corpus, self._moves, taxonomy, renamed, analysis)
        corpus.is_vague[vague + abolished] = True
        if shared or vague:
            yield (
                f"Of the documents of split codes, {shared:,} went to one new code by their words, and {len(vague):,}"
                " count for several. New labels, or synonyms for the new codes, share them out better."
            )
        if abolished:
            yield f"Documents whose code was abolished, and that now have none: {len(abolished):,}."

    def unplaced(self, retired: list[str], rows: list[Edge]) -> Iterator[str]:
        """A note for each of people's lines, and rows of the taxonomy, that the move has left without a category."""
        for row in rows:
            yield f"Not placed: what people called {row.category}, which is {'; '.join((row.name, *row.synonyms))}."
        for old in retired if self.moved else ():
            choice = " or ".join(self.moved.get(code := old.split(" (")[0], [code])) or "a new code"
            for name, block in self._folder.retired.blocks[old]:
                for item in peoples_lines(block):
                    line = " ".join(" ".join(item.lines).split())
                    yield f"Not placed: {line}, of {old}, is kept in {name}. If it still holds, move it under {choice}."

    @property
    def files(self) -> dict[str, str]:
        return {CROSSWALK_FILE: moves_text(self._moves)} if self._moves else {}


def _former_names(earlier: Taxonomy, codes: Codes, taxonomy: Taxonomy) -> Codes:
    """Labels may be names too. A name that only the old release has goes where its code does."""
    present = {*taxonomy.names, *taxonomy.ids}
    uses = Counter(earlier.names[earlier.number[c]] for c in codes if c in earlier.number)
    pairs = zip(earlier.ids, earlier.names, strict=True)
    return {name: codes[old] for old, name in pairs if old in codes and uses[name] == 1 and name not in present}
