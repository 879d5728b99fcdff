"""Why a document has a tag."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from .engine.decide import Tags
from .engine.evidence import DECISIVE, NEVER, cue_values
from .engine.stack import FEATURES, RELATIVE_FEATURES
from .model import Model
from .workspace import Trace

_CUES, _DAMPED_CUES = FEATURES.index("cues"), FEATURES.index("damped_cues")
_RULE_FEATURES = [FEATURES.index(feature) for feature in ("rule", "confidence", "more_rules")]
_HIERARCHY_FEATURES = [FEATURES.index(feature) for feature in RELATIVE_FEATURES]


class Span(NamedTuple):
    """Characters `start` to `end` of one of the document's fields, as it was given."""

    field: str
    start: int
    end: int


class FiredRule(NamedTuple):
    text: str
    file: str
    line: int
    confidence: float | None
    """None for a decisive rule."""
    spans: list[Span]
    """Where the terms are that it asks for."""


class CueHit(NamedTuple):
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
    rules: list[FiredRule]
    cues: list[CueHit]
    """The strongest first. They add up to `log_odds.cues`."""
    log_odds: LogOdds | None
    """None where the scorer had no say: it has not seen the category, or a decisive rule fired."""
    lifted_by: str | None
    """The descendant that brought this tag, or raised its score."""
    neighbours: list[Neighbour]
    """Those that the second level asked, the nearest first."""


def plain(value: Any) -> Any:
    """Reasons, or a part of them, as the dicts and lists that JSON and protobuf take."""
    if isinstance(value, tuple):
        return {name: plain(part) for name, part in zip(getattr(value, "_fields", ()), value, strict=True)}
    return list(map(plain, value)) if isinstance(value, list) else value


class Explainer:
    """Reads reasons out of the trace of a slice of documents."""

    def __init__(self, model: Model, tags: Tags, trace: Trace) -> None:
        self._model, self._tags, self._trace = model, tags, trace
        self._values = cue_values(trace.hits)

    def reasons(self, document: int) -> list[Reasons]:
        """Those of each of the document's tags."""
        model, tags, (_, _, scores, features, _, _) = self._model, self._tags, self._trace
        span = slice(tags.starts[document], tags.starts[document + 1])
        categories, origins = tags.categories[span].tolist(), tags.origins[span].tolist()
        spans = self._spans(document)
        rules, cues = self._rules(document, spans), self._cues(document, set(categories), spans)
        rows = range(scores.starts[document], scores.starts[document + 1])
        row_of = dict(zip(scores.categories[rows.start : rows.stop].tolist(), rows, strict=True))
        all_reasons = []
        for category, origin in zip(categories, origins, strict=True):
            log_odds, weighed = None, []
            is_decided = any(rule.confidence is None for rule in rules[category])
            if model.tables.scorer.seen[category] and category in row_of and not is_decided:
                weights, own = model.tables.scorer.weights[category], features[row_of[category]]
                parts = (weights * own).tolist()
                of_rules, of_hierarchy = (sum(parts[i] for i in each) for each in (_RULE_FEATURES, _HIERARCHY_FEATURES))
                log_odds = LogOdds(parts[0], of_rules, parts[_CUES] + parts[_DAMPED_CUES], of_hierarchy)
                if own[_CUES]:
                    scale = log_odds.cues / float(own[_CUES])
                    weighed = [cue._replace(log_odds=cue.log_odds * scale) for cue in cues[category]]
                    weighed.sort(key=lambda cue: -abs(cue.log_odds))
            lifted_by = None if origin == category else model.categories[origin]
            all_reasons.append(
                Reasons(rules[category], weighed, log_odds, lifted_by, self.neighbours(row_of.get(category)))
            )
        return all_reasons

    def neighbours(self, row: int | None) -> list[Neighbour]:
        """Those that voted on a row of the trace's scores."""
        starts, *columns = self._trace.voters
        if row is None or not len(starts):
            return []
        documents, *rest = (column[starts[row] : starts[row + 1]].tolist() for column in columns)
        return list(map(Neighbour, map(self._model.neighbour_ids.__getitem__, documents), *rest))

    def _spans(self, document: int) -> Callable[[int], list[Span]]:
        """What gives the spans of a term."""
        terms, starts, spans, fields = self._trace.matches
        first, end = terms.starts[document : document + 2].tolist()
        rows = dict(zip(terms.items[first:end].tolist(), pairwise(starts[first : end + 1].tolist()), strict=True))
        return lambda term: [Span(fields[at], a, b) for at, a, b in spans[slice(*rows.get(term, (0, 0)))].tolist()]

    def _rules(self, document: int, spans: Callable[[int], list[Span]]) -> dict[int, list[FiredRule]]:
        model, sources, fired = self._model, self._model.tables.sources, self._trace.fired
        texts, text, file, line = model.rules
        rules = defaultdict(list)
        for rule in sorted(fired.items[fired.starts[document] : fired.starts[document + 1]].tolist()):
            if sources.rule_kind[rule] != NEVER:
                confidence = None if sources.rule_kind[rule] == DECISIVE else float(sources.rule_confidence[rule])
                terms = model.rule_terms.items[model.rule_terms.starts[rule] : model.rule_terms.starts[rule + 1]]
                found = sorted({span for term in terms.tolist() for span in spans(term)})
                reason = FiredRule(texts[text[rule]], model.files[file[rule]], int(line[rule]), confidence, found)
                rules[int(sources.rule_category[rule])].append(reason)
        return rules

    def _cues(self, document: int, wanted: set[int], spans: Callable[[int], list[Span]]) -> dict[int, list[CueHit]]:
        """The cues that were hit, each with its weight times its value."""
        model, sources, hits = self._model, self._model.tables.sources, self._trace.hits
        texts, text, file, line = model.cues
        cues = defaultdict(list)
        for hit in range(hits.starts[document], hits.starts[document + 1]):
            first, end = sources.cues.starts[hits.terms[hit] : hits.terms[hit] + 2].tolist()
            for cue, category in enumerate(sources.cues.items[first:end].tolist(), first):
                if category in wanted:
                    part = float(sources.cue_weights[cue]) * float(self._values[hit])
                    place = model.files[file[cue]], int(line[cue])
                    cues[category].append(CueHit(texts[text[cue]], *place, part, spans(int(hits.terms[hit]))))
        return cues
