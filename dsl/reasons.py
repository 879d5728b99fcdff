"""Why a document has a tag."""

from collections import defaultdict
from typing import NamedTuple

from .engine.decide import Tags
from .engine.evidence import DECISIVE, NEVER, cue_values
from .engine.pipeline import Trace
from .engine.stack import FEATURES, RELATIVE_FEATURES
from .model import Model

_CUES, _DAMPED_CUES = FEATURES.index("cues"), FEATURES.index("damped_cues")
_RULE_FEATURES = [FEATURES.index(feature) for feature in ("rule", "confidence", "more_rules")]
_HIERARCHY_FEATURES = [FEATURES.index(feature) for feature in RELATIVE_FEATURES]


class FiredRule(NamedTuple):
    text: str
    file: str
    line: int
    confidence: float | None
    """None for a decisive rule."""


class CueHit(NamedTuple):
    term: str
    file: str
    line: int
    log_odds: float


class LogOdds(NamedTuple):
    """Parts that add up to the log-odds of a category's own score."""

    bias: float
    rules: float
    cues: float
    hierarchy: float


class Reasons(NamedTuple):
    rules: list[FiredRule]
    cues: list[CueHit]
    """The strongest first. They add up to `log_odds.cues`."""
    log_odds: LogOdds | None
    """None where the scorer had no say: it has not seen the category, or a decisive rule fired."""
    lifted_by: str | None
    """The descendant that brought this tag, or raised its score."""


class Explainer:
    """Reads reasons out of the trace of a slice of documents."""

    def __init__(self, model: Model, tags: Tags, trace: Trace) -> None:
        self._model, self._tags, self._trace = model, tags, trace
        self._values = cue_values(trace.hits)

    def reasons(self, document: int) -> list[Reasons]:
        """Those of each of the document's tags."""
        model, tags, (_, _, scores, features) = self._model, self._tags, self._trace
        span = slice(tags.starts[document], tags.starts[document + 1])
        categories, origins = tags.categories[span].tolist(), tags.origins[span].tolist()
        rules, cues = self._rules(document), self._cues(document, set(categories))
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
            all_reasons.append(Reasons(rules[category], weighed, log_odds, lifted_by))
        return all_reasons

    def _rules(self, document: int) -> dict[int, list[FiredRule]]:
        model, sources, fired = self._model, self._model.tables.sources, self._trace.fired
        texts, text, file, line = model.rules
        rules = defaultdict(list)
        for rule in sorted(fired.items[fired.starts[document] : fired.starts[document + 1]].tolist()):
            if sources.rule_kind[rule] != NEVER:
                confidence = None if sources.rule_kind[rule] == DECISIVE else float(sources.rule_confidence[rule])
                reason = FiredRule(texts[text[rule]], model.files[file[rule]], int(line[rule]), confidence)
                rules[int(sources.rule_category[rule])].append(reason)
        return rules

    def _cues(self, document: int, wanted: set[int]) -> dict[int, list[CueHit]]:
        """The cues that were hit, each with its weight times its value."""
        model, sources, hits = self._model, self._model.tables.sources, self._trace.hits
        texts, text, file, line = model.cues
        cues = defaultdict(list)
        for hit in range(hits.starts[document], hits.starts[document + 1]):
            first, end = sources.cues.starts[hits.terms[hit] : hits.terms[hit] + 2].tolist()
            for cue, category in enumerate(sources.cues.items[first:end].tolist(), first):
                if category in wanted:
                    part = float(sources.cue_weights[cue]) * float(self._values[hit])
                    cues[category].append(CueHit(texts[text[cue]], model.files[file[cue]], int(line[cue]), part))
        return cues
