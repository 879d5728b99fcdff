"""Encodes results that have more than plain tags: reasons, names, the boundary, ranked labels, or errors."""

from collections.abc import Sequence

import numpy as np

from taxorule.v1 import tagger_pb2 as api

from ...dsl.compiler.model import Model, Places
from ...dsl.engine.evidence import EVIDENCE
from ...dsl.native.arrays import Array, Lists, starts_of, take_rows
from ...dsl.tagging.explaining import NO_ROW, Trace, explain_tags
from ...dsl.tagging.results import Results
from .messages import Column, column_of, doubles, joined, nested, numbers, strings

_LEAST_SPAN_BYTES = 10  # on the wire, in a field named text


class Details:
    """Holds one rule set's strings in encoded form. It is thread-safe."""

    def __init__(self, model: Model) -> None:
        self._model, self._categories, self._files = model, strings(model.categories), strings(model.files)
        self._rules, self._cues, self._ids = map(strings, (model.rules.texts, model.cues.texts, model.neighbour_ids))

    def encode(self, results: Results, ids: Column, errors: Sequence[str | None], room: int, names: bool) -> Array:
        """Field 1 of a response, with a Result for each document. Raises TooManySpans if that cannot fit the room."""
        tags, marks, trace = results.tags, results.marks, results.trace
        more = [nested(api.Tag.REASONS_FIELD_NUMBER, *self._reasons(results, trace, room))] if trace else []
        more += [numbers(api.Tag.REGION_FIELD_NUMBER, marks.regions)] if marks else []
        message, refusals = api.Result, strings([error or "" for error in errors])
        scored = self._scored(tags.categories, tags.scores, names)
        parts = [
            nested(message.ID_FIELD_NUMBER, ids).only(ids.ends > ids.begins),
            nested(message.TAGS_FIELD_NUMBER, *scored, *more).grouped(tags.starts),
            nested(message.ERROR_FIELD_NUMBER, refusals).only(refusals.ends > refusals.begins),
        ]
        lists = {message.BOUNDARY_FIELD_NUMBER: marks and marks.boundary, message.RANKED_FIELD_NUMBER: results.ranked}
        for field, rows in lists.items():
            if rows:
                parts.append(nested(field, *self._scored(rows.categories, rows.scores, names)).grouped(rows.starts))
        return nested(api.TagBatchResponse.RESULTS_FIELD_NUMBER, *parts).data

    def _scored(self, categories: Array, scores: Array, with_names: bool) -> list[Column]:
        ids = nested(api.Tag.CATEGORY_FIELD_NUMBER, self._categories.take(categories))
        return [ids, doubles(api.Tag.SCORE_FIELD_NUMBER, scores), *([self._names(categories)] if with_names else [])]

    def _names(self, categories: Array) -> Column:
        distinct, places = np.unique(categories, return_inverse=True)
        return column_of([self._encode_name(category) for category in distinct.tolist()]).take(places)

    def _encode_name(self, category: int) -> bytes:
        path = self._model.taxonomy.named_path(category)
        return api.Tag(name=path[-1], path=path).SerializeToString()

    def _reasons(self, results: Results, trace: Trace, room: int) -> list[Column]:
        """The fields of each tag's Reasons. A FiredRule and a CueHit number their first five fields alike."""
        model, tags, message, rule = self._model, results.tags, api.Reasons, api.FiredRule
        why, sources = explain_tags(model, tags, trace, room // _LEAST_SPAN_BYTES), model.tables.sources
        fields, starts, ends = trace.matches.spans.T
        names = nested(api.Span.FIELD_FIELD_NUMBER, strings(trace.matches.fields)).take(fields)
        places = numbers(api.Span.START_FIELD_NUMBER, starts), numbers(api.Span.END_FIELD_NUMBER, ends)
        spans = nested(rule.SPANS_FIELD_NUMBER, names, *places)
        confidences = doubles(rule.CONFIDENCE_FIELD_NUMBER, sources.rule_confidence[why.rules])
        rules = nested(
            message.RULES_FIELD_NUMBER,
            *self._written(self._rules, model.rules, why.rules),
            confidences.only(sources.rule_kind[why.rules] == EVIDENCE),
            spans.take(why.rule_spans.items).grouped(why.rule_spans.starts),
            nested(rule.CATEGORY_FIELD_NUMBER, self._categories.take(sources.rule_category[why.rules])),
        )
        cues = nested(
            message.CUES_FIELD_NUMBER,
            *self._written(self._cues, model.cues, why.cues.items),
            doubles(api.CueHit.LOG_ODDS_FIELD_NUMBER, why.cue_log_odds),
            spans.take(why.cue_spans.items).grouped(why.cue_spans.starts),
        )
        log_odds = (doubles(field.number, why.log_odds[:, field.index]) for field in api.LogOdds.DESCRIPTOR.fields)
        lifted_by = nested(message.LIFTED_BY_FIELD_NUMBER, self._categories.take(tags.origins))
        return [
            rules.take(why.shown.items).grouped(why.shown.starts),
            cues.grouped(why.cues.starts),
            nested(message.LOG_ODDS_FIELD_NUMBER, *log_odds).only(why.is_weighed),
            lifted_by.only(tags.origins != tags.categories),
            *([self._neighbours(trace, why.rows)] if len(trace.told.voters.starts) else []),
            *([self._slips(trace, why.slips, [names, *places])] if trace.matches.slips else []),
            *([self._before_vote(trace, why.rows)] if len(trace.told.voters.starts) else []),
        ]

    def _before_vote(self, trace: Trace, rows: Array) -> Column:
        scores, voters = np.append(trace.told.scoring.scores.scores, 0), np.append(np.diff(trace.told.voters.starts), 0)
        return doubles(api.Reasons.BEFORE_VOTE_FIELD_NUMBER, scores[rows]).only(voters[rows] > 0)

    def _slips(self, trace: Trace, of_tags: Lists, spans: list[Column]) -> Column:
        """`spans` has the fields of all the matches' spans, of which the slips' are the last."""
        (typed, read), message = zip(*trace.matches.slips, strict=True), api.Slip
        rows = np.arange(len(trace.matches.spans) - len(typed), len(trace.matches.spans))
        parts = joined(
            nested(message.TYPED_FIELD_NUMBER, strings(typed)),
            nested(message.READ_AS_FIELD_NUMBER, strings(read)),
            nested(message.SPAN_FIELD_NUMBER, *(each.take(rows) for each in spans)),
        )
        return nested(api.Reasons.SLIPS_FIELD_NUMBER, parts).take(of_tags.items).grouped(of_tags.starts)

    def _written(self, texts: Column, places: Places, rows: Array) -> list[Column]:
        """The text, the file and the line of some rules or cues."""
        rule, text, file = api.FiredRule, texts.take(places.text[rows]), self._files.take(places.file[rows])
        line = numbers(rule.LINE_FIELD_NUMBER, places.line[rows])
        return [nested(rule.TEXT_FIELD_NUMBER, text), nested(rule.FILE_FIELD_NUMBER, file), line]

    def _neighbours(self, trace: Trace, rows: Array) -> Column:
        voters, message, has_row = trace.told.voters, api.Neighbour, rows != NO_ROW
        starts, at = take_rows(voters.starts, rows[has_row])
        parts = joined(
            nested(message.ID_FIELD_NUMBER, self._ids.take(voters.documents[at])),
            doubles(message.SIMILARITY_FIELD_NUMBER, voters.similarities[at]),
            numbers(message.IN_CATEGORY_FIELD_NUMBER, voters.are_members[at].astype(np.int64)),
        )
        return nested(api.Reasons.NEIGHBOURS_FIELD_NUMBER, parts).grouped(starts[starts_of(has_row)])
