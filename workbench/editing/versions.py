"""A rule folder as it was compiled, and versions of it in which the rules of some categories differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...corpus.evaluation.trained_on import TrainedOn, share_present
from ...dsl import InputError, Tagger
from ...dsl.bundle.remembered import part_of_project
from ...dsl.compiler.compile import compile_rule_set
from ...dsl.engine.decide import Selection
from ...dsl.engine.scores import Scores, joined_scores
from ...dsl.folder.generated import LEDGER_FILE, run_of
from ...dsl.folder.layout import is_rule_file
from ...dsl.folder.ledger import documents_in
from ...dsl.folder.project import Project
from ...dsl.folder.record import LABELLED
from ...dsl.io.files import read_text
from ...dsl.language.canonical import Forms
from ...dsl.language.lists import fill_in_lists
from ...dsl.language.parser import blocks_of
from ...dsl.language.syntax import Block, Cue, Example, Rule
from ...dsl.native.arrays import Array
from ...dsl.tagging.amended import Amended, Base
from ...dsl.tagging.loading import load_rule_set
from ...dsl.text.fields import Content, whole_text
from ...dsl.text.markup import without_markup
from ...dsl.text.patterns import Patterns
from ...dsl.text.texts import encode
from ...dsl.text.words import is_pattern, with_unit_apart
from ...dsl.tools.explain import explain
from ..indexed.store import Store
from .edits import NEW_FILE, Edit, RuleText, parsed, with_edits

_BY_CATEGORY = Selection(by_score=False, regions=False)


class Compiled:
    """RULES as they were read. `files` has the rule files that people edit; a bundle has none. Raises InputError."""

    def __init__(self, path: Path) -> None:
        self._project = project = Project(path) if path.is_dir() or is_rule_file(path) else None
        self.rule_set = project.rule_set() if project else load_rule_set(path)
        files = project.files.items() if project else ()
        self.files = {name: RuleText.of(file.text, file.statements) for name, file in files if not run_of(file.text)}
        self.generated = {name for name, _ in files} - self.files.keys()
        self.folder, self.new_file = (path, NEW_FILE) if path.is_dir() else (path.parent, path.name)
        self.lists = project.definitions() if project else []
        self.blocks: dict[str, list[Block]] = defaultdict(list)
        for block in self.rule_set.blocks:
            self.blocks[block.category].append(block)

    @cached_property
    def base(self) -> Base:
        return Base(self.rule_set, self._project and part_of_project(self._project, self.rule_set))

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self.base.model)

    def trained_share(self, store: Store) -> float:
        """About what share of a corpus the rules were trained on."""
        trained_on = TrainedOn(self.rule_set.settings.record.get(LABELLED, ""))
        trained_on.add(store.digests)
        if trained_on.share is not None:
            return trained_on.share
        witnesses = documents_in(read_text(file)) if (file := self.folder / LEDGER_FILE).is_file() else ""
        return share_present(witnesses, store.checksums) if witnesses else 0.0

    def with_edits(self, files: dict[str, RuleText], edits: Iterable[Edit]) -> dict[str, RuleText]:
        return with_edits(files, edits, self.rule_set.settings, self.new_file)

    def filled(self, rule: Rule) -> Rule:
        """The rule with the folder's lists filled in. Raises InputError."""
        block = Block("", rules=[rule])
        if faults := fill_in_lists([block], self.lists, Path()):
            raise InputError(*(replace(each, file="") for each in faults))
        return block.rules[0]

    def cues_for(self, content: Content) -> list[Block]:
        """Blocks with the cues that a text could hold, since it has their first word."""
        analysis, text = self.rule_set.settings.analysis, whole_text(content)
        words = analysis.words(without_markup(text) if analysis.html else text)
        words += analysis.slips(words).values()
        spellings = {"", *analysis.stems(words), *(self._patterns[i] for i in self._fitting(words, words)[1].tolist())}
        found = (pair for stem in sorted(spellings) for pair in self._cues.get(stem, ()))
        return [replace(block, rules=[], cues=[cue]) for block, cue in found]

    @cached_property
    def _cues(self) -> dict[str, list[tuple[Block, Cue]]]:
        """By the stem or the pattern that is their first word, or under the empty string if that minds letter case."""
        forms, cues = Forms(self.rule_set.settings.analysis), defaultdict(list)
        for block in self.rule_set.blocks:
            for cue in block.cues:
                word = cue.term.words[0]
                cues["" if word.startswith("==") else forms[self._first_part(word)]].append((block, cue))
        return cues

    def _first_part(self, word: str) -> str:
        return with_unit_apart(word)[0] if self.rule_set.settings.parts_units else word

    @cached_property
    def _patterns(self) -> list[str]:
        return [each for each in self._cues if each and is_pattern(each)]

    @cached_property
    def _fitting(self) -> Callable[[list[str], list[str]], tuple[Array, Array]]:
        return Patterns(self._patterns, self.rule_set.settings.analysis).fitting


class NeedsCompiling(Exception):
    """More than rules has changed: a list, a cue, an `@manual` line, or the categories."""


class Version:
    """The compiled rules, but with these texts for the files that people edit. Raises NeedsCompiling."""

    def __init__(self, compiled: Compiled, files: dict[str, RuleText]) -> None:
        self.compiled, self.files, self.taxonomy = compiled, files, compiled.rule_set.taxonomy
        self.language, self._blocks = compiled.rule_set.settings.language, dict[str, list[Block]]()
        names = [name for name in {*files, *compiled.files} if files.get(name) is not compiled.files.get(name)]
        old, new = (
            Counter(pair for n in names if n in side for pair in zip(side[n].categories, side[n].blocks, strict=True))
            for side in (compiled.files, files)
        )
        gone, come = old - new, new - old
        self.changed = {category for category, _ in gone + come} - {""}
        is_broken = any(parsed(text, self.language).faults for _, text in come)
        is_known = self.changed <= self.taxonomy.number.keys()
        if is_broken or not is_known or self._not_rules(gone) != self._not_rules(come):
            raise NeedsCompiling
        for category in self.changed:
            self.blocks(category)

    def _not_rules(self, chunks: Iterable[tuple[str, str]]) -> Counter[Any]:
        found = Counter[Any]()
        for category, text in chunks:
            for kind, value, _ in parsed(text, self.language).statements:
                found.update([(category, *cue._replace(line=0)) for cue in value] if kind == "cues" else ())
                found.update([value[:2]] if kind == "list" else [category] if kind == "manual" else ())
        return found

    def edited(self, edits: Iterable[Edit]) -> "Version":
        return Version(self.compiled, self.compiled.with_edits(self.files, edits))

    def lacks(self, edit: Edit) -> bool:
        """Whether the line that an edit replaces or deletes is gone."""
        try:
            self.compiled.with_edits(self.files, [edit._replace(new=None)])
        except InputError:
            return True
        return False

    def without(self, rules: Iterable[tuple[int, Rule]]) -> "Version":
        """A version that tags as if some categories lacked a rule, even one of a bundle. It cannot be saved."""
        other = copy(self)
        other.__dict__ = {name: each for name, each in vars(self).items() if name != "_tagger"}
        other._blocks, other.changed = dict(self._blocks), set(self.changed)
        for category, gone in ((self.taxonomy.ids[number], rule) for number, rule in rules):
            blocks = other.blocks(category)
            other._blocks[category] = [replace(b, rules=[r for r in b.rules if r[:3] != gone[:3]]) for b in blocks]
            other.changed.add(category)
        return other

    def blocks(self, category: str) -> list[Block]:
        """A category's rules and tests, with their present lines, and their lists filled in."""
        if category not in self._blocks:
            own = self.compiled.blocks.get(category, [])
            edited = {name: file for name, file in self.files.items() if file is not self.compiled.files.get(name)}
            gone = edited.keys() | self.compiled.files.keys() - self.files.keys()
            found = [replace(each, cues=[]) for each in own if each.file not in gone and (each.rules or each.examples)]
            for name, file in edited.items():
                for place in file.places.get(category, ()):
                    block = blocks_of(parsed(file.blocks[place], self.language).statements, name)[0][0]
                    before = file.lines_before[place]
                    rules = [rule._replace(line=rule.line + before) for rule in block.rules]
                    found.append(Block(category, name, block.line + before, rules, examples=block.examples))
            unfilled = [each for each in found if each.file in edited]
            if fill_in_lists(unfilled, self.compiled.lists, self.compiled.folder):
                raise NeedsCompiling
            self._blocks[category] = sorted(found, key=lambda block: block.file.split("/"))
        return self._blocks[category]

    def rules(self, category: int) -> list[Rule]:
        """A category's rules. Their lines are those of the compiled files, unless it has changed."""
        return [rule for block in self._quickly(self.taxonomy.ids[category]) for rule in block.rules]

    def examples(self) -> list[tuple[int, Example]]:
        """The `test` lines of all categories."""
        ids = self.changed | {block.category for block in self.compiled.rule_set.blocks if block.examples}
        blocks = (block for category in sorted(ids) for block in self._quickly(category))
        return [(self.taxonomy.number[block.category], each) for block in blocks for each in block.examples]

    def _quickly(self, category: str) -> list[Block]:
        return self.blocks(category) if category in self.changed else self.compiled.blocks.get(category, [])

    def tags(self, documents: Sequence[Content]) -> Scores:
        """Each document's tags, in the order of the categories."""
        return joined_scores([part.tags for part in self._tagger.slices(documents, _BY_CATEGORY)])

    def ranked(self, documents: Sequence[Content], top: int) -> Scores:
        parts = self._tagger.slices(documents, _BY_CATEGORY._replace(top=top))
        return joined_scores([part.ranked for part in parts if part.ranked])

    @cached_property
    def _tagger(self) -> Tagger | Amended:
        rule_set = self.compiled.rule_set
        if not self.changed:
            return self.compiled.tagger
        if rule_set.settings.decision != "first-match":
            numbers = map(self.taxonomy.number.__getitem__, self.changed)
            return Amended(self.compiled.base, {category: self.rules(category) for category in numbers})
        blocks = [block for category in self.taxonomy.ids for block in self.blocks(category)]
        blocks.sort(key=lambda block: (block.file.split("/"), block.line))
        return Tagger(compile_rule_set(replace(rule_set, blocks=blocks)))

    def concerned(self, content: Content) -> set[int]:
        """The categories of which a rule may fire on a text, and their ancestors."""
        base = self.compiled.base
        fired = base.workspace.found(next(encode([content])))[1].items
        found = base.model.tables.sources.rule_category[fired].tolist()
        return self.taxonomy.with_ancestors([*found, *map(self.taxonomy.number.__getitem__, self.changed)])

    def explain(self, content: Content, categories: Sequence[int] = ()) -> dict[str, Any]:
        """What `taxorule explain` gives, from only those rules and cues that can matter to the text."""
        withdrawing = self.compiled.base.model.tables.edits.categories.tolist()
        concerned = sorted(self.concerned(content) | self.taxonomy.with_ancestors([*categories, *withdrawing]))
        blocks = [block for category in concerned for block in self.blocks(self.taxonomy.ids[category])]
        blocks.sort(key=lambda block: (block.file.split("/"), block.line))
        rule_set = replace(self.compiled.rule_set, blocks=blocks + self.compiled.cues_for(content))
        if weights := rule_set.weights:  # or the rules that are left out here would pass for deleted ones
            fitted = np.where(np.isin(np.arange(len(weights.seen)), concerned), weights.fitted, "")
            rule_set = replace(rule_set, weights=weights._replace(fitted=fitted))
        return explain(Tagger(compile_rule_set(rule_set)), content, [self.taxonomy.ids[each] for each in categories])
