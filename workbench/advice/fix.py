"""Finds the smallest edits that give a text exactly its right tags, and measures what else they do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from ...dsl.errors import InputError
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.text.fields import Content
from ..bench import Bench
from ..editing.edits import Edit, example_code, in_one_step
from ..editing.standing import Effect, Standing
from ..editing.versions import Version
from .effects import effect_figures
from .moves import Move, Moves

_SHOWN, _FOLLOWED, _MEASURED = 3, 2, 20
_HARM, _EDIT, _BROKEN_TEST = 3, 0.5, 100  # what each costs, beside a mended document's 1


@dataclass
class _Attempt:
    moves: tuple[Move, ...]
    version: Version
    tags: set[int]
    before: Standing

    @property
    def edits(self) -> list[Edit]:
        return [edit for move in self.moves for edit in move.edits]

    @property
    def merit(self) -> float:
        return min(move.sense for move in self.moves) - _EDIT * (len(self.edits) - 1)

    @cached_property
    def effect(self) -> Effect:
        return self.before.effect_of(self.version)

    @property
    def measured_merit(self) -> float:
        changed, better, worse, *_ = self.effect
        unjudged = len(changed) - int(self.before.truth.is_labelled[changed].sum())
        return self.merit + len(better) - _HARM * len(worse) - unjudged / 50


def fixes(bench: Bench, content: Content, wanted: Sequence[int]) -> dict[str, Any]:
    """The text's wrong and missing tags, the best few fixes, and the `test` lines that go with any of them.

    The best of the fixes that do no harm comes first.
    """
    taxonomy, version, ids = bench.taxonomy, bench.now.version, bench.taxonomy.ids
    true, start = taxonomy.with_ancestors(wanted), _Attempt((), version, _tags(version, [content])[0], bench.now)
    found = _complete_attempts(Moves(bench, content, wanted), content, true, start) if start.tags != true else []
    # An earlier fix of this very text may have left tests that the new categories contradict.
    outdated = [
        Edit(ids[category], code, None)
        for category, each in version.examples()
        if (code := example_code(each.fields, each.wanted)) == example_code(content, category not in true)
    ]
    failing = _failing_tests(version) | {f"{each.category}: {each.old}" for each in outdated}
    by_merit = sorted((_rated(bench, each, failing) for each in _likeliest(found)), key=lambda pair: -pair[0])
    rated = [fix for _, fix in by_merit]
    harmless = [each for each in rated if not (each["harms"] or each["broken_tests"])][:1]
    tests = [(each, True) for each in taxonomy.most_specific(sorted(true))]
    tests += ((each, False) for each in _topmost(taxonomy, start.tags - true))
    added = [Edit(ids[each], None, example_code(content, is_wanted)) for each, is_wanted in tests]
    return {
        "wrong": [ids[each] for each in sorted(start.tags - true)],
        "missing": [ids[each] for each in sorted(true - start.tags)],
        "fixes": [*harmless, *(each for each in rated if each not in harmless)][:_SHOWN],
        "tests": [each._asdict() for each in (*dict.fromkeys(outdated), *added)],
    }


def _complete_attempts(moves: Moves, content: Content, true: set[int], start: _Attempt) -> list[_Attempt]:
    """Follow the most promising attempts, a move at a time, until one step after a right and harmless one."""
    found, following, seen = list[_Attempt](), [start], set[frozenset[Edit]]()
    for _ in range(len(start.tags ^ true) + 6):
        is_last, tried = any(each.measured_merit > -_HARM for each in _likeliest(found)), []
        for attempt in following:
            for move in _next_moves(moves, attempt, true):
                if (key := frozenset([*attempt.edits, *move.edits])) not in seen:
                    seen.add(key)
                    try:
                        version = attempt.version.edited(move.edits)
                    except InputError:  # the rule is in a generated file
                        continue
                    tags = _tags(version, [content])[0]
                    if tags != attempt.tags or move.edits[0].old:
                        tried.append(_Attempt((*attempt.moves, move), version, tags, start.before))
        found += (each for each in tried if each.tags == true)
        unfinished = sorted((each for each in tried if each.tags != true), key=lambda e: (len(e.tags ^ true), -e.merit))
        if is_last or not unfinished:
            break
        harmless = (each for each in unfinished[:_MEASURED] if each.measured_merit > -_HARM)
        following = list(islice(harmless, _FOLLOWED)) or [max(unfinished[:_MEASURED], key=lambda e: e.measured_merit)]
    return found


def _likeliest(attempts: list[_Attempt]) -> list[_Attempt]:
    """Those that are worth measuring on the corpus."""
    return sorted(attempts, key=lambda each: -each.merit)[:_MEASURED]


def _next_moves(moves: Moves, attempt: _Attempt, true: set[int]) -> Iterator[Move]:
    taxonomy, missing, wrong = attempt.version.taxonomy, true - attempt.tags, attempt.tags - true
    for category in taxonomy.most_specific(sorted(missing))[:1]:
        yield from moves.to_add(attempt.version, category)
    for category in _topmost(taxonomy, wrong)[:1]:
        yield from moves.to_remove(attempt.version, category)


def _rated(bench: Bench, attempt: _Attempt, failing: set[str]) -> tuple[float, dict[str, Any]]:
    broken = _failing_tests(attempt.version) - failing
    edits = [edit._asdict() for edit in in_one_step(attempt.edits)]
    fix = {"edits": edits, **effect_figures(bench, attempt.effect), "broken_tests": sorted(broken)}
    return attempt.measured_merit - _BROKEN_TEST * len(broken), fix


def _tags(version: Version, contents: Sequence[Content]) -> list[set[int]]:
    starts, categories, _ = version.tags(contents)
    return [set(categories[start:end].tolist()) for start, end in pairwise(starts.tolist())]


def _failing_tests(version: Version) -> set[str]:
    tests = version.examples()
    pairs = zip(tests, _tags(version, [example.fields for _, example in tests]), strict=True)
    failing = (test for test, tags in pairs if (test[0] in tags) != test[1].wanted)
    return {f"{version.taxonomy.ids[c]}: {example_code(each.fields, each.wanted)}" for c, each in failing}


def _topmost(taxonomy: Taxonomy, categories: set[int]) -> list[int]:
    return [each for each in sorted(categories) if not categories & set(taxonomy.parents[each])]
