"""How well a rule set tags a labelled corpus: what `taxorule eval` reports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...dsl import Tagger
from ...dsl.engine.decide import Selection
from ...dsl.engine.scores import Scores
from ...dsl.errors import input_error
from ...dsl.folder.record import LABELLED
from ...dsl.native.arrays import Array, Lists, lists_of, starts_of, take_lists, take_rows
from ...dsl.tagging.results import Results
from ...dsl.text.fields import Content, text_digest
from ..documents.document import Document, ModelLabels, batches
from ..documents.labels import with_ancestors
from ..documents.resolving import Resolver, category_named
from ..parallel.workers import Workers
from .coding import TOP, Coding
from .measures import Measures, Outcomes, are_true, micro_intervals
from .trained_on import TrainedOn

_CALIBRATION_BINS = 10


def assess(
    tagger: Tagger, documents: Iterable[Document], workers: Workers | None = None, only: Sequence[str] = ()
) -> dict[str, Any]:
    """True and given tags both count with their ancestors. A label that the rule set lacks is a miss.

    `only` names the categories to measure, each with its descendants.
    """
    taxonomy, resolver = tagger.model.taxonomy, Resolver.for_rules(tagger.model.taxonomy, tagger.model.settings)
    outcomes, unknown = Outcomes(*np.zeros((3, len(taxonomy.ids)), np.int64)), Counter[str]()
    excess, seen, by_model = np.zeros(_CALIBRATION_BINS), 0, 0
    is_measured = np.full(len(taxonomy.ids), not only)
    for name in only:
        top = category_named(taxonomy, name, tagger.model.settings.renamed)
        is_measured[list(taxonomy.with_descendants(top))] = True

    coding, trained_on, moments = Coding(), TrainedOn(tagger.model.settings.record.get(LABELLED, "")), np.zeros((4, 4))

    def numbered(batch: list[Document]) -> tuple[list[Content], Lists, Array]:
        nonlocal seen, by_model
        seen, by_model = seen + len(batch), by_model + sum(isinstance(d.labels, ModelLabels) for d in batch)
        labels = [set(document.labels or ()) for document in resolver.resolve(batch)]
        unknown.update(label for each in labels for label in each if label not in taxonomy.number)
        known = [[taxonomy.number[label] for label in each if label in taxonomy.number] for each in labels]
        trained_on.add(np.array([int(text_digest(document.content), 16) for document in batch], np.uint64))
        lacking = np.array([len(given) - len(found) for given, found in zip(labels, known, strict=True)])
        return [document.content for document in batch], lists_of(known), lacking * (not only)

    def judge(batch: tuple[list[Content], Lists, Array]) -> list[tuple[Results, Lists, Array]]:
        true, parts, first = with_ancestors(batch[1], taxonomy), [], 0
        for part in tagger.slices(batch[0], Selection(by_score=False, regions=False, top=TOP)):
            rows = np.arange(first, first := first + len(part.tags.starts) - 1)
            parts.append((part, take_lists(true, rows), batch[2][rows]))
        return parts

    def add(parts: list[tuple[Results, Lists, Array]]) -> None:
        for (_, tags, _, _, ranked, _), true, lacking in parts:
            assert ranked, "it was asked for"
            tagged = Lists(tags.starts, tags.categories)
            is_true, is_counted = are_true(tagged, true), is_measured[tagged.items]
            for counts, categories in zip(outcomes, (true.items, tagged.items, tagged.items[is_true]), strict=True):
                np.add.at(counts, categories, 1)
            bins = np.minimum(tags.scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
            excess[:] += np.bincount(bins, (tags.scores - is_true) * is_counted, _CALIBRATION_BINS)
            flags = (is_measured[true.items], true), (is_counted, tagged), (is_counted & is_true, tagged)
            own = [np.diff(starts_of(each)[lists.starts]) for each, lists in flags]
            rows = np.stack([np.ones(len(lacking)), own[0] + lacking, own[1], own[2]])
            moments[:] += rows @ rows.T
            chosen = np.flatnonzero(own[0] > 0) if only else np.arange(len(lacking))
            starts, places = take_rows(ranked.starts, chosen)
            coding.add(Scores(starts, ranked.categories[places], ranked.scores[places]), take_lists(true, chosen))

    def has_labels(document: Document) -> bool:
        nonlocal unlabelled
        unlabelled += document.labels is None
        return document.labels is not None

    labelled, unlabelled = filter(has_labels, documents), 0
    (workers or Workers()).stream(judge, (), map(numbered, batches(labelled)), add)
    if not seen:
        raise input_error("no-labels", 'no document has "labels"', fix="give a labelled corpus")
    missed, measured = [] if only else sorted(unknown), np.flatnonzero(is_measured).tolist()
    more = np.array([[unknown[label] for label in missed], [0] * len(missed), [0] * len(missed)], np.int64)
    outcomes = Outcomes(*np.concatenate([outcomes.of(is_measured), more], axis=1))
    levels = np.array([taxonomy.levels[each] for each in measured] + [1] * len(missed))
    ids, names = ([*(column[each] for each in measured), *missed] for column in (taxonomy.ids, taxonomy.names))
    return {
        "revision": tagger.revision,
        "documents": seen,
        "unlabelled_documents": unlabelled,
        "model_labelled_documents": by_model,
        "learned_from_model_labels": tagger.model.settings.model_labelled,
        "trained_on": trained_on.share,
        **_averages(outcomes),
        "intervals": micro_intervals(moments),
        "coding": coding.figures(),
        "calibration_error": float(np.abs(excess).sum() / max(outcomes.tagged.sum(), 1)),
        "sizes": _sizes(tagger),
        "unknown_labels": missed,
        "levels": [{"level": level, **_averages(outcomes.of(levels == level))} for level in np.unique(levels).tolist()],
        "categories": _by_category(ids, names, levels, outcomes),
    }


def _averages(outcomes: Outcomes) -> dict[str, float]:
    kinds = {"micro": outcomes.micro(), "macro": outcomes.macro()}
    return {f"{kind}_{name}": value for kind, each in kinds.items() for name, value in each._asdict().items()}


def _by_category(ids: list[str], names: list[str], levels: Array, outcomes: Outcomes) -> list[dict[str, Any]]:
    keys = ("category", "name", "level", "true", "tagged", "right", *Measures._fields)
    columns = [ids, names, *(each.tolist() for each in (levels, *outcomes, *outcomes.each().T))]
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]


def _sizes(tagger: Tagger) -> dict[str, dict[str, float]]:
    sources, count = tagger.model.tables.sources, max(len(tagger.categories), 1)
    owners = {"rules": sources.rule_category, "cues": sources.cues.items}
    sizes = {kind: np.bincount(categories, minlength=count) for kind, categories in owners.items()}
    return {
        kind: {"total": int(each.sum()), "median": float(np.median(each)), "most": int(each.max())}
        for kind, each in sizes.items()
    }
