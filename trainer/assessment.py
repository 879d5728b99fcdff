"""How well a rule set tags a labelled corpus: what `taxorule eval` reports."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..dsl import Tagger
from ..dsl.arrays import Array, Lists, lists_of
from ..dsl.engine.decide import Selection
from ..dsl.errors import Diagnostic, InputError
from .corpus.document import Document, batches
from .corpus.resolving import Resolver
from .evaluation import Measures, Outcomes, are_true, count_outcomes

_CALIBRATION_BINS = 10


def assess(tagger: Tagger, documents: Iterable[Document]) -> dict[str, Any]:
    """True and given tags both count with their ancestors. A label that the rule set lacks is a miss."""
    taxonomy, count = tagger.model.taxonomy, len(tagger.categories)
    outcomes, unknown = Outcomes(*np.zeros((3, count), np.int64)), Counter[str]()
    excess, seen = np.zeros(_CALIBRATION_BINS), 0
    for batch in batches(document for document in Resolver(taxonomy).resolve(documents) if document.labels is not None):
        labels = [set(document.labels or ()) for document in batch]
        unknown.update(label for each in labels for label in each if label not in taxonomy.number)
        known = ([taxonomy.number[label] for label in each if label in taxonomy.number] for each in labels)
        rows = (sorted(taxonomy.with_ancestors(each)) for each in known)
        for tags, _ in tagger.slices([document.content for document in batch], Selection(by_score=False)):
            tagged, true = Lists(tags.starts, tags.categories), lists_of([next(rows) for _ in tags.starts[1:]])
            outcomes = outcomes.plus(count_outcomes(tagged, true, count))
            bins = np.minimum(tags.scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
            excess += np.bincount(bins, tags.scores - are_true(tagged, true), _CALIBRATION_BINS)
        seen += len(batch)
    if not seen:
        raise InputError(Diagnostic("no-labels", 'no document has "labels"', fix="give a labelled corpus"))
    missed = sorted(unknown)
    more = np.array([[unknown[label] for label in missed], [0] * len(missed), [0] * len(missed)], np.int64)
    outcomes = Outcomes(*np.concatenate([outcomes, more], axis=1))
    levels = np.array(taxonomy.levels + [1] * len(missed))
    return {
        "revision": tagger.revision,
        "documents": seen,
        **_averages(outcomes),
        "calibration_error": float(np.abs(excess).sum() / max(outcomes.tagged.sum(), 1)),
        "sizes": _sizes(tagger),
        "unknown_labels": missed,
        "levels": [{"level": level, **_averages(outcomes.of(levels == level))} for level in np.unique(levels).tolist()],
        "categories": _by_category([*taxonomy.ids, *missed], [*taxonomy.names, *missed], levels, outcomes),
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
