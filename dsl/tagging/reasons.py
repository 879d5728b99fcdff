"""Why a document has a tag."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise, product
from typing import Any, NamedTuple

from ..compiler.model import Model
from ..engine.decide import Tags
from ..engine.evidence import DECISIVE, NEVER, cue_values
from ..engine.pipeline import Told
from ..folder.weights import ADDITIVE, RULES_FIRST
from ..native.arrays import Array, Lists

# The part of LogOdds that each feature of a scorer goes into, if that is not `hierarchy`.
_PARTS = {
    "bias": ("bias",),
    "rules": (
        "rule",
        "confidence",
        "more_rules",
        "damped_more_rules",
        "repeats",
        "damped_repeats",
        "in_passing",
        "length",
    ),
    "cues": ("cues", "damped_cues", "tied_cues", "damped_tied_cues"),
}


class Matches(NamedTuple):
    """Where terms occur: the cues that were hit, and the terms that fired rules ask for."""

    terms: Lists  # by document
    starts: Array  # beside terms.items: its first row of `spans`
    spans: Array  # an index into `fields`, and a start and an end in characters
    fields: list[str]


class Trace(NamedTuple):
    """What reasons are read from."""

    told: Told
    matches: Matches


class Span(NamedTuple):
    """Characters `start` to `end` of one of the document's fields, as it was given."""

    field: str
    start: int
    end: int


class FiredRule(NamedTuple):
    """A rule that fired, as it is written and where. `file` is relative to the rule folder."""

    text: str
    file: str
    line: int
    confidence: float | None
    """None for a decisive rule."""
    spans: list[Span]
    """Where the terms are that it asks for."""
    category: str


class CueHit(NamedTuple):
    """A cue that the document holds, and what it added to the category's log-odds."""

    term: str
    file: str
    line: int
    log_odds: float
    spans: list[Span]


class LogOdds(NamedTuple):
    """Parts that add up to the log-odds of a category's own score."""

    bias: float
    rules: float
    cues: float
    hierarchy: float


class Neighbour(NamedTuple):
    """A training document that voted."""

    id: str
    similarity: float
    in_category: bool


class Reasons(NamedTuple):
    """Why a document has a tag."""

    rules: list[FiredRule]
    """The category's own rules that fired. Where rules are in charge, its descendants' follow: they propose it too."""
    cues: list[CueHit]
    """The cues that counted, the strongest first. They add up to `log_odds.cues`."""
    log_odds: LogOdds | None
    """None where the scorer had no say: it has not seen the category, or a decisive rule fired."""
    lifted_by: str | None
    """The descendant that brought this tag, or raised its score."""
    neighbours: list[Neighbour]
    """The training documents that the second level asked, the nearest first."""


_Fired = dict[int, list[FiredRule]]


def plain(value: Any) -> Any:
    """Reasons, or a part of them, as the dicts and lists that JSON and protobuf take."""
    if isinstance(value, tuple):
        return {name: plain(part) for name, part in zip(getattr(value, "_fields", ()), value, strict=True)}
    return list(map(plain, value)) if isinstance(value, list) else value


class TooManySpans(Exception):
    """The reasons would have more spans than the caller has room for."""


class Explainer:
    """Reads reasons out of the trace of a slice of documents. It stops as soon as they pass `most_spans` in all."""

    def __init__(self, model: Model, tags: Tags, trace: Trace, most_spans: float = math.inf) -> None:
        self._room = most_spans
        self._model, self._tags, self._matches = model, tags, trace.matches
        self._hits, self._scoring, self._voters = trace.told
        self._values, self._is_rules_first = cue_values(self._hits), len(model.tables.weigher.weights) > 0

    def reasons(self, document: int) -> list[Reasons]:
        """The reasons of each of one document's tags."""
        span = slice(self._tags.starts[document], self._tags.starts[document + 1])
        return self.reasons_for(document, self._tags.categories[span].tolist(), self._tags.origins[span].tolist())

    def reasons_for(self, document: int, categories: list[int], origins: list[int]) -> list[Reasons]:
        """The reasons of some categories, tagged or not. An origin is the descendant that lifted one, or itself."""
        model, spans, row_of = self._model, self._spans(document), self.rows(document)
        own, below, asked = self._rules(document, set(categories), spans)
        cues, all_reasons = self._cues(document, set(categories), asked, spans), []
        for category, origin in zip(categories, origins, strict=True):
            log_odds, weighed, row = None, [], row_of.get(category)
            is_decided = any(rule.confidence is None for rule in own[category])
            if row is not None and not is_decided and (parts := self.parts(category, row)):
                bias, of_rules, of_cues = (sum(parts.get(name, 0.0) for name in names) for names in _PARTS.values())
                named = {name for names in _PARTS.values() for name in names}
                log_odds = LogOdds(bias, of_rules, of_cues, sum(parts[name] for name in parts if name not in named))
                for is_tied, feature in ((False, "cues"), (True, "tied_cues")):
                    if total := sum(cue.log_odds for cue in cues[category, is_tied]):
                        scale = (parts[feature] + parts[f"damped_{feature}"]) / total
                        weighed += (cue._replace(log_odds=cue.log_odds * scale) for cue in cues[category, is_tied])
                weighed.sort(key=lambda cue: -abs(cue.log_odds))
            lifted_by = None if origin == category else model.categories[origin]
            all_reasons.append(
                Reasons(own[category] + below[category], weighed, log_odds, lifted_by, self.neighbours(row))
            )
        return all_reasons

    def rows(self, document: int) -> dict[int, int]:
        """By category, its row of the trace's scores."""
        starts, categories, scores = self._scoring.scores
        rows = slice(starts[document], starts[document + 1])
        return {
            c: row
            for row, (c, score) in enumerate(
                zip(categories[rows].tolist(), scores[rows].tolist(), strict=True), int(rows.start)
            )
            if score
        }

    def parts(self, category: int, row: int) -> dict[str, float]:
        """What each feature adds to the log-odds of a row of the trace's scores. Empty where the scorer had no say."""
        tables = self._model.tables
        if not tables.scorer.seen[category]:
            return {}
        kind, table = (RULES_FIRST, tables.weigher) if self._is_rules_first else (ADDITIVE, tables.scorer)
        return dict(zip(kind.features, (table.weights[category] * self._scoring.features[row]).tolist(), strict=True))

    def neighbours(self, row: int | None) -> list[Neighbour]:
        """The training documents that voted on a row of the trace's scores."""
        starts, *columns = self._voters
        if row is None or not len(starts):
            return []
        documents, *rest = (column[starts[row] : starts[row + 1]].tolist() for column in columns)
        return list(map(Neighbour, map(self._model.neighbour_ids.__getitem__, documents), *rest))

    def _spend(self, spans: int) -> None:
        self._room -= spans
        if self._room < 0:
            raise TooManySpans

    def _spans(self, document: int) -> Callable[[int], list[Span]]:
        """What gives the spans of a term."""
        terms, starts, spans, fields = self._matches
        first, end = terms.starts[document : document + 2].tolist()
        rows = dict(zip(terms.items[first:end].tolist(), pairwise(starts[first : end + 1].tolist()), strict=True))
        return lambda term: [Span(fields[at], a, b) for at, a, b in spans[slice(*rows.get(term, (0, 0)))].tolist()]

    def _rules(
        self, document: int, wanted: set[int], spans: Callable[[int], list[Span]]
    ) -> tuple[_Fired, _Fired, set[tuple[int, int]]]:
        """Each category's own fired rules, those of its descendants, and the terms that they ask for."""
        model, sources, (starts, items) = self._model, self._model.tables.sources, self._scoring.fired
        (texts, text, file, line), fired = model.rules, sorted(items[starts[document] : starts[document + 1]].tolist())
        barring = {int(sources.rule_category[rule]) for rule in fired if sources.rule_kind[rule] == NEVER}
        own, below, asked = defaultdict(list), defaultdict(list), set()
        for rule in (rule for rule in fired if sources.rule_kind[rule] != NEVER):
            category, bounds = int(sources.rule_category[rule]), sources.rule_terms.starts[rule : rule + 2]
            confidence = None if sources.rule_kind[rule] == DECISIVE else float(sources.rule_confidence[rule])
            terms = sources.rule_terms.items[bounds[0] : bounds[1]].tolist()
            lineage = model.taxonomy.with_ancestors([category]) if self._is_rules_first else {category}
            shown = len(lineage & wanted) if not lineage & barring else category in wanted
            found = sorted({span for term in terms for span in spans(term)}) if shown else []
            self._spend(len(found) * shown)
            place = model.files[file[rule]], int(line[rule])
            own[category].append(FiredRule(texts[text[rule]], *place, confidence, found, model.categories[category]))
            if self._is_rules_first and not lineage & barring:
                asked.update(product(lineage, terms))
                for ancestor in lineage - {category}:
                    below[ancestor].append(own[category][-1])
        return own, below, asked

    def _cues(
        self, document: int, wanted: set[int], asked: set[tuple[int, int]], spans: Callable[[int], list[Span]]
    ) -> dict[tuple[int, bool], list[CueHit]]:
        """By category and whether they are tied: the cues that count, each with its weight times its value."""
        model, sources, hits = self._model, self._model.tables.sources, self._hits
        texts, text, file, line = model.cues
        cues = defaultdict(list)
        for hit in range(hits.starts[document], hits.starts[document + 1]):
            term = int(hits.terms[hit])
            first, end = sources.cues.starts[term : term + 2].tolist()
            for cue, category in enumerate(sources.cues.items[first:end].tolist(), first):
                if category in wanted and (
                    not (is_tied := bool(sources.cue_is_tied[cue])) or (category, term) in asked
                ):
                    part = float(sources.cue_weights[cue]) * float(self._values[hit])
                    place = model.files[file[cue]], int(line[cue])
                    cues[category, is_tied].append(CueHit(texts[text[cue]], *place, part, found := spans(term)))
                    self._spend(len(found))
        return cues
