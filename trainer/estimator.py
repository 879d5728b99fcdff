"""A scikit-learn estimator."""

import sys
import tempfile
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..corpus.documents.document import Document
from ..corpus.documents.resolving import Resolver
from ..corpus.parallel.workers import Workers, usable_cores
from ..corpus.taxonomies.reading import read_any_taxonomy
from ..dsl import Tagger
from ..dsl.compiler.compile import linked
from ..dsl.compiler.parts import Compiler
from ..dsl.editing.edited import ATTRIBUTES_FILE, read_texts
from ..dsl.editing.recovery import write_files, writing
from ..dsl.errors import input_error
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.native.arrays import Array
from ..dsl.tagging.loading import load_rule_set
from ..dsl.tagging.probe import scorer_of
from ..dsl.text.fields import Content
from .job import run
from .options import Job
from .reading.targets import is_missing, levels_of, plain_array, read_targets


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Learns a rule set from texts. The parameters are the options of `taxorule train`; None is its default.

    `y` has a label for each text, a list of labels for each, a column of names for each level, or is a 0/1 matrix.
    `predict` answers in the same form. After `fit`, `tagger_` is the Tagger, which also gives ancestors and reasons.
    """

    def __init__(
        self,
        taxonomy: str | PathLike[str] | None = None,
        method: str = "stacked",
        language: str = "english",
        max_cues: int | None = None,
        min_precision: float | None = None,
        mpos: float | None = None,
        gpos: float | None = None,
        min_supports: int | None = None,
        longest_phrase: int | None = None,
        jobs: int | None = None,
        second_level: bool | None = None,
        beta: float | None = None,
        vote: str | None = None,
    ) -> None:
        self.second_level, self.beta, self.vote = second_level, beta, vote
        self.taxonomy, self.method, self.language, self.jobs = taxonomy, method, language, jobs
        self.max_cues, self.min_precision, self.longest_phrase = max_cues, min_precision, longest_phrase
        self.mpos, self.gpos, self.min_supports = mpos, gpos, min_supports

    def __sklearn_tags__(self) -> Any:
        tags: Any = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        self.form_, self.classes_, rows = read_targets(y)
        if len(contents := _contents(X)) != len(rows) or not rows:
            raise ValueError(f"X has {len(contents):,} texts, and y {len(rows):,} targets; give as many of each")
        taxonomy = partial(read_any_taxonomy, Path(self.taxonomy)) if self.taxonomy else None
        pairs = enumerate(zip(contents, rows, strict=True), 1)
        documents = [Document(i, content, tuple(map(str, row)), "y", i) for i, (content, row) in pairs]
        stated = {k: v for k, v in self.get_params().items() if v is not None and k not in ("taxonomy", "jobs")}
        given = {k: v.item() if isinstance(v, np.generic) else v for k, v in stated.items()}
        jobs = self.jobs if self.jobs and self.jobs > 0 else max(1, usable_cores() + 1 + (self.jobs or -1))
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "rules")
            with writing(folder):
                run(Job(folder, documents, given, taxonomy), Workers(jobs), partial(print, file=sys.stderr))
            self.files_, rule_set = read_texts(folder), load_rule_set(folder)
        part = Compiler(rule_set.settings).part(rule_set.blocks)
        self.tagger_, self.scorer_ = Tagger(linked(rule_set, part)), scorer_of(rule_set, part)
        named = Resolver(rule_set.taxonomy).resolve(Document(0, "", (str(each),)) for each in self.classes_)
        self.columns_ = np.array([rule_set.taxonomy.number.get((each.labels or [""])[0], -1) for each in named])
        self.below_ = _columns_below(rule_set.taxonomy, self.columns_.tolist())
        places = {label: i for i, label in enumerate(self.classes_.tolist())}
        self.priors_ = np.bincount([places[label] for row in rows for label in row], minlength=len(places)) / len(rows)
        return self

    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`. With one label a text, rows sum to 1."""
        check_is_fitted(self)
        scores = self._scores(self.scorer_, X)
        voted = self._scores(self.tagger_, X) if self.tagger_.model.neighbour_ids else np.zeros_like(scores)
        if self.form_ not in ("labels", "paths"):
            return np.where(voted > 0, voted, scores)
        for column, below in self.below_.items():  # an ancestor's score includes its descendants'
            scores[:, column] = np.maximum(0, scores[:, column] - scores[:, below].max(axis=1))
        scores += np.maximum(1e-9, 1 - scores.sum(axis=1, keepdims=True)) * self.priors_
        scores += (voted > 0) * scores.max(axis=1, keepdims=True)  # what the second level chose comes first
        return scores / scores.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        if self.form_ == "labels":
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        if self.form_ == "paths":
            return levels_of(self.classes_, self.predict_proba(X).argmax(axis=1))
        tagged = self._scores(self.tagger_, X) > 0
        return tagged.astype(int) if self.form_ == "matrix" else [self.classes_[row].tolist() for row in tagged]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose labels are all right."""
        check_is_fitted(self)
        form, classes, wanted = read_targets(y)
        if self.form_ in ("labels", "paths"):
            given = self.classes_[self.predict_proba(X).argmax(axis=1), None].tolist()
        else:
            classes = classes if form == "matrix" else self.classes_  # a matrix's columns count by their places
            given = [classes[row].tolist() for row in self._scores(self.tagger_, X) > 0]
        return float(np.average([set(a) == set(b) for a, b in zip(given, wanted, strict=True)], weights=sample_weight))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the rule folder. To update one that exists, use `taxorule train`, which keeps people's edits."""
        check_is_fitted(self)
        with writing(path := Path(folder)):
            if (texts := read_texts(path)).keys() - {ATTRIBUTES_FILE}:
                raise input_error("exists", "this folder has rules already", path, fix="name a new one")
            write_files(path, self.files_ | texts, texts)

    def _scores(self, tagger: Tagger, X: Any) -> Array:
        return tagger.score_matrix(_contents(X)).tocsc()[:, self.columns_].toarray() * (self.columns_ >= 0)


def _columns_below(taxonomy: Taxonomy, categories: list[int]) -> dict[int, list[int]]:
    """For each column whose category is above that of others, those columns. Ancestors come first."""
    column_of = {category: column for column, category in enumerate(categories)}
    below = {c: (taxonomy.with_descendants(c) - {c}) & column_of.keys() for c in taxonomy.top_down if c in column_of}
    return {column_of[c]: [column_of[each] for each in sorted(found)] for c, found in below.items() if found}


def _contents(X: Any) -> list[Content]:
    """A table's columns are fields, unless there is only one. Bytes are UTF-8, and a missing value is no text."""
    if isinstance(X, str | bytes) or issparse(X):
        raise TypeError("expected several texts, and not one text or a sparse matrix")
    if getattr(X := plain_array(X), "ndim", 1) == 2 and not X.shape[1]:
        raise ValueError(f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
        X = np.asarray(X)[:, 0]
    elif getattr(X, "ndim", 1) == 2 and hasattr(X, "to_dict"):
        X = X.to_dict("records")
    elif getattr(X, "ndim", 1) == 2:
        X = [{f"column{i}": v for i, v in enumerate(row)} for row in X]

    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode()
        return value if isinstance(value, str) else "" if is_missing(value) else str(value)

    return [{str(k): text(v) for k, v in each.items()} if isinstance(each, Mapping) else text(each) for each in X]
