"""Runs a method on people's labels, and then with a model's labels too. The real labels choose between the two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...corpus.documents.spooled import A_MODEL, NOBODY, PEOPLE, Corpus
from ...corpus.parallel.workers import Workers
from ...dsl.errors import input_error
from ...dsl.native.arrays import Array
from ..fitting.decisions import MIN_PRECISION
from ..indexing.sample import Sample, Split
from ..indexing.teacher import Teacher
from ..learned import Learned
from ..learning.checkpoints import Checkpoints
from ..learning.folds import FOLDS, NO_FOLD, splits_of, with_folds
from ..learning.passes import Stages
from ..options import Options
from ..teaching.labelling import Ruling, labelled, votes_of
from ..teaching.material import embed

_FEWEST_TO_JUDGE, _TOLERANCE = 30, 0.01  # held-out real documents, and the loss in F1 that may be chance


class Attempt(NamedTuple):
    sample: Sample
    splits: list[Split]
    learned: Learned


class Attempts:
    """`whole` has all the documents of the corpus. `notes` say what became of a model's labels."""

    def __init__(
        self, whole: Sample, corpus: Corpus, options: Options, workers: Workers, teacher: Teacher | None = None
    ) -> None:
        self._teacher = teacher
        self._whole, self._corpus, self._options, self._workers = whole, corpus, options, workers
        self.notes, self.checkpoints = list[str](), list[Checkpoints]()
        self._origins, self._validation = corpus.origins[: corpus.learned_from], whole.members[corpus.learned_from :]

    def best(self, rulings: Sequence[Ruling]) -> Attempt:
        is_real = self._origins == PEOPLE
        if is_real.all():
            return self._on(is_real, self._options)
        lenient = self._options.without(MIN_PRECISION)  # which would blur the comparison
        alone = self._on(is_real, lenient) if self._has_labels(is_real) else None
        helped = self._helped(alone, rulings, lenient)
        best = alone if alone and not self._helps(helped.learned, alone.learned) else helped
        return self._run(best.sample, best.splits, self._options) if self._options[MIN_PRECISION] else best

    def _helped(self, alone: Attempt | None, rulings: Sequence[Ruling], options: Options) -> Attempt:
        """The attempt with the labels of the user's own model and of the teacher, as far as there are any."""
        digests, is_real = self._corpus.digests, self._origins == PEOPLE
        is_overruled = np.isin(digests, digests[self._corpus.origins == PEOPLE])[: len(is_real)]
        is_models = (self._origins == A_MODEL) & ~is_overruled
        known = self._on(is_real | is_models, options) if self._has_labels(is_models) else alone
        if self._teacher and (taught := self._taught(self._teacher, known, rulings)):
            return self._run(*taught, options)
        if not known:
            message = "no document is left to learn from; each has no category, or repeats one in --validation"
            raise input_error("no-labels", message)
        return known

    def _has_labels(self, is_chosen: Array) -> bool:
        return bool(np.diff(self._whole.labels.given.starts)[: len(is_chosen)][is_chosen].any())

    def _on(self, is_chosen: Array, options: Options) -> Attempt:
        sample = self._whole.take(np.flatnonzero(is_chosen))
        if len(self._validation):
            return self._run(sample, [Split(replace(sample), self._whole.take(self._validation))], options)
        real, real_folds = with_folds(sample.of_real_labels())
        fold_of = sample.checksums % FOLDS
        fold_of[real.members] = real_folds
        fold_of = np.where(self._corpus.is_vague, NO_FOLD, fold_of.astype(np.int64))
        sample = real if len(real) == len(sample) else sample
        return self._run(sample, splits_of(sample, fold_of[sample.members]), options)

    def _run(self, sample: Sample, splits: list[Split], options: Options) -> Attempt:
        whole = replace(self._whole, labels=sample.labels, members=sample.members)
        stages = Stages(whole, options, self._workers, self._teacher)
        self.checkpoints.append(stages.checkpoints)
        return Attempt(sample, splits, options.method.train(sample, splits, options, stages))

    def _taught(
        self, teacher: Teacher, known: Attempt | None, rulings: Sequence[Ruling]
    ) -> tuple[Sample, list[Split]] | None:
        """Each split has the labels of a vote that did not see its held-out documents, so that those can judge it."""
        whole, origins, workers = self._whole, self._corpus.origins, self._workers
        digests, is_open = self._corpus.digests, np.zeros(len(origins), bool)
        is_open[np.unique(digests, return_index=True)[1]] = True
        is_open &= ~np.isin(digests, digests[origins != NOBODY])
        if not is_open.any():
            return None
        vectors = embed(teacher, whole)
        votes = votes_of(whole, is_open, known, workers)
        *partial, sample = labelled(whole, is_open, vectors, votes, rulings, workers)
        placed, lengths = sample.members[is_open[sample.members]], np.diff(sample.labels.given.starts)
        if not lengths.any():
            fix = "check the names in the taxonomy, and --language"
            raise input_error("no-labels", "the teacher found no document that fits a category", fix=fix)
        given = np.count_nonzero(lengths[placed])
        self.notes.append(
            f"Of {is_open.sum():,} unlabelled documents, the teacher gave {given:,} a category, found that"
            f" {len(placed) - given:,} belong nowhere, and was unsure of {is_open.sum() - len(placed):,}."
        )
        if not known:
            splits = splits_of(sample, whole.checksums[sample.members] % FOLDS)
            validation = replace(sample, members=self._validation)
            return sample, [Split(replace(sample), validation)] if len(validation) else splits
        splits = []
        for fold, (own, (fitted, held_out)) in enumerate(zip(partial, known.splits, strict=True)):
            is_held = is_open[own.members] & (whole.checksums[own.members] % FOLDS == fold)
            is_held &= not len(self._validation)
            is_fitted = np.where(is_open[own.members], ~is_held, np.isin(own.members, fitted.members))
            held = replace(own, members=np.union1d(own.members[is_held], held_out.members))
            splits.append(Split(own.take(np.flatnonzero(is_fitted)), held))
        return sample, splits

    def _helps(self, helped: Learned, alone: Learned) -> bool:
        """Whether held-out real labels allow the model's. Too few of them cannot show that it does harm."""
        if min(helped.real.documents, alone.real.documents) < _FEWEST_TO_JUDGE:
            return True
        does_help = sum(helped.real[1:]) >= sum(alone.real[1:]) - _TOLERANCE
        with_them, without = (f"{each.micro_f1:.3f} / {each.macro_f1:.3f}" for each in (helped.real, alone.real))
        self.notes.append(
            f"On {alone.real.documents:,} held-out documents with real labels, micro-F1 / macro-F1 is {with_them} with"
            f" the model's labels, and {without} without." + " So they were not used." * (not does_help)
        )
        return does_help
