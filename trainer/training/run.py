"""From labelled documents to a trained rule set."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...dsl.errors import Diagnostic, InputError
from ...dsl.folder.taxonomy import Taxonomy
from ...dsl.language.syntax import Expression, Term, terms_of
from ...dsl.native.arrays import Array, lists_of, take_lists
from ...dsl.text.fields import Content
from ...dsl.text.slips import may_be_slip, words_text
from ...dsl.text.words import BREAK
from ..corpus.labels import Labels
from ..corpus.spooled import NOBODY, Corpus
from ..embedding.embedder import Embedder
from ..embedding.teacher import Teacher
from ..matrix.spellings import own_spellings
from ..matrix.stream import Stream
from ..matrix.word_list import word_list
from ..options import SLIPS, Options
from ..running.checkpoints import Checkpoints
from ..running.workers import Workers
from ..stages.learned import Learned, LearnedRule
from ..stages.sample import Sample
from ..teaching.lessons import Ruling
from .attempts import Attempts
from .guidance import Guidance, guided, measured
from .reading import Read, read_sample

_MOST_WORDS = 1 << 22  # that the share of unknown ones is estimated from
_SPELLERS = 300  # the most documents that vote on a category's spellings


class Training(NamedTuple):
    options: Options
    corpus: Corpus
    sample: Sample
    learned: Learned
    measured: dict[int, LearnedRule]
    """By the place of each of people's rules: its matches, and its confidence if that was to be measured."""
    checkpoints: list[Checkpoints]
    spellings: dict[tuple[int, int], Term]
    """By category and term, where the category spells it otherwise than most of the corpus."""
    known_words: str
    """The text of the folder's file of them, or nothing if slips are not to be read."""
    notes: list[str]

    @property
    def model_labelled(self) -> int:
        return self.sample.model_labelled

    def expression(self, category: int, rule: LearnedRule) -> Expression:
        return rule.expression(lambda term: self.spellings.get((category, term)) or self.sample.terms[term])

    def texts(self) -> Iterator[Content]:
        return islice(self.corpus.texts(), len(self.sample))


def train(
    corpus: Corpus,
    labels: Labels,
    taxonomy: Taxonomy,
    options: Options,
    workers: Workers,
    guidance: Guidance,
    embedder: Embedder | None = None,
) -> Training:
    """Run the chosen method. Without documents to validate on, a scorer is fitted on out-of-fold predictions."""
    if not (labels.given.starts[corpus.learned_from] or (corpus.origins == NOBODY).any()):
        raise InputError(Diagnostic("no-labels", "no document has a label", fix='give each document "labels"'))
    read = read_sample(corpus, labels, taxonomy, options, workers, guidance.tests)
    whole, matches = guided(read.sample, corpus.texts(), guidance, options, workers) if guidance else (read.sample, [])
    teacher = embedder and Teacher(embedder, corpus.texts, options.analysis.html, taxonomy, workers)
    attempts, rules = (
        Attempts(whole, corpus, options, workers, teacher),
        list(zip(guidance.rules, matches, strict=False)),
    )
    rulings = [
        Ruling(found, sorted(taxonomy.with_descendants(c)), 0) if rule.never else Ruling(found, [c], rule.strength)
        for (category, rule, _), found in rules
        for c in [taxonomy.number[category]]
    ]
    sample, _, learned = attempts.best(rulings)
    if learned.baseline:
        learned = learned._replace(baseline=learned.baseline._replace(unknown_words=_unknown_share(learned, read)))
    if learned.neighbours:
        places = {number: place for place, number in enumerate(learned.neighbours.ids)}
        for number, identifier in enumerate(corpus.ids()):
            if (place := places.get(str(number))) is not None:
                learned.neighbours.ids[place] = str(identifier)
    measures = measured(
        replace(sample, members=np.union1d(sample.members, whole.members[corpus.learned_from :])),
        guidance,
        matches,
        options,
    )
    return Training(
        options,
        corpus,
        sample,
        learned,
        measures,
        attempts.checkpoints,
        _spellings(learned, sample, read.stream),
        _known_words(learned, read, guidance, options),
        attempts.notes,
    )


def _are_used(learned: Learned, read: Read) -> Array:
    """By form: whether a learned rule or a cue has its stem."""
    terms = read.sample.terms
    of_rules = [max(literal, ~literal) for rules in learned.rules for rule in rules for literal in rule.literals]
    used = np.unique(np.concatenate([np.array(of_rules, np.int32), *(cues.terms for cues in learned.cues)]))
    return np.isin(terms.stem_of, terms.stem_of[take_lists(terms.vocabulary.spellings, used).items])


def _unknown_share(learned: Learned, read: Read) -> float:
    """Of the words of new documents. A stem that only one text has stands for those that none has yet."""
    stem_of, (starts, numbers) = read.sample.terms.stem_of, read.stream.words
    is_known = _are_used(learned, read) & (np.bincount(stem_of, read.counts)[stem_of] > 1)
    uses = np.bincount(numbers[: min(starts[len(read.sample)], _MOST_WORDS)], minlength=len(stem_of))
    uses *= np.array([form not in ("", BREAK) for form in read.stream.forms])
    return round(1 - float(uses[is_known].sum() / max(uses.sum(), 1)), 4)


def _known_words(learned: Learned, read: Read, guidance: Guidance, options: Options) -> str:
    """The file of known words. A slip can mean any word of people's rules, and any word of the texts whose stem a
    learned rule or a cue has.
    """
    terms, plain = read.sample.terms, options.analysis.plain
    if not (options[SLIPS] and (words := word_list(options.analysis))):
        return ""
    is_used = _are_used(learned, read)
    forms = [form for form in np.argsort(read.counts).tolist() if read.counts[form] and may_be_slip(terms.forms[form])]
    ranks = {plain(terms.forms[form]): int(read.counts[form]).bit_length() for form in forms if is_used[form]}
    peoples = (word for _, rule, _ in guidance.rules for term in terms_of(rule.expression) for word in term.words)
    ranks = {plain(word.casefold()): 1 for word in peoples if may_be_slip(word)} | ranks
    return words_text(words.known_words(ranks, (plain(terms.forms[form]) for form in forms)))


def _spellings(learned: Learned, sample: Sample, stream: Stream) -> dict[tuple[int, int], Term]:
    """A term is spelt as the category's documents do or, if none has it, as its name does."""
    terms = sample.terms
    wanted = lists_of(
        [sorted({t for rule in each for t in rule.literals if 0 <= t < terms.learnable}) for each in learned.rules]
    )
    spreads = (each[:: len(each) // _SPELLERS + 1] for each in map(sample.positives, range(len(learned.rules))))
    return own_spellings(stream, terms, wanted, [sample.examples.names, lists_of(list(spreads))])
