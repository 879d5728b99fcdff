"""From labelled documents to a trained rule set."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...corpus.documents.spooled import NOBODY, Corpus
from ...corpus.parallel.workers import Workers
from ...corpus.words.stream import Stream
from ...dsl.embedding.models import default_model
from ...dsl.errors import input_error
from ...dsl.language.syntax import Expression, Term, terms_of
from ...dsl.native.arrays import Array, lists_of, take_lists
from ...dsl.text.fields import Content
from ...dsl.text.slips import may_be_slip, words_text
from ...dsl.text.words import BREAK
from ..fitting.scoring import votes_by_meaning
from ..indexing.embedder import Embedder
from ..indexing.guides import guided, measured
from ..indexing.sample import Sample
from ..indexing.sampling import Read, read_sample
from ..indexing.spellings import own_spellings
from ..indexing.teacher import Teacher
from ..indexing.word_list import word_list
from ..learned import Learned, LearnedRule
from ..learning.checkpoints import Checkpoints
from ..options import SLIPS, TEACHER, Options
from ..reading.guidance import Guidance
from ..reading.settling import Settled
from ..teaching.labelling import Ruling
from .attempts import Attempts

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

    def expression(self, category: int, rule: LearnedRule) -> Expression:
        return rule.expression(lambda term: self.spellings.get((category, term)) or self.sample.terms[term])

    def texts(self) -> Iterator[Content]:
        return islice(self.corpus.texts(), len(self.sample))


def train(
    corpus: Corpus, settled: Settled, options: Options, workers: Workers, guidance: Guidance, say: Callable[[str], None]
) -> Training:
    """Index the corpus, and run the chosen method on it. `say` is told of a download before it starts."""
    labels, taxonomy = settled.labels, settled.taxonomy
    if not (labels.given.starts[corpus.learned_from] or (corpus.origins == NOBODY).any()):
        raise input_error("no-labels", "no document has a label", fix='give each document "labels"')
    model = options[TEACHER] or (votes_by_meaning(options) and default_model(options.analysis.language))
    teacher = Teacher(Embedder(model, say), corpus.texts, options.analysis.html, taxonomy, workers) if model else None
    read = read_sample(corpus, labels, taxonomy, options, workers, guidance.tests)
    whole, matches = guided(read.sample, corpus.texts(), guidance, options, workers) if guidance else (read.sample, [])
    attempts, rulings = Attempts(whole, corpus, options, workers, teacher), list[Ruling]()
    for (category, rule, _), found in zip(guidance.rules, matches, strict=False):
        number = taxonomy.number[category]
        categories = sorted(taxonomy.with_descendants(number)) if rule.never else [number]
        rulings.append(Ruling(found, categories, 0 if rule.never else rule.strength))
    sample, _, learned = attempts.best(rulings)
    for category, _ in guidance.cues:
        if not (learned.weights and learned.weights.seen[taxonomy.number[category]]):
            message = f'"{category}" has cues of people\'s, and no scorer would weigh them'
            raise input_error("unscored-cue", message, fix="remove them, or use the stacked method")
    if learned.baseline:
        learned = learned._replace(baseline=learned.baseline._replace(unknown_words=_unknown_share(learned, read)))
    if learned.neighbours:
        places = {number: place for place, number in enumerate(learned.neighbours.ids)}
        for number, identifier in enumerate(corpus.ids()):
            if (place := places.get(str(number))) is not None:
                learned.neighbours.ids[place] = str(identifier)
    judged = replace(sample, members=np.union1d(sample.members, whole.members[corpus.learned_from :]))
    measures = measured(judged, guidance, matches, options)
    spellings = _spellings(learned, sample, read.stream)
    words = _known_words(learned, read, guidance, options)
    return Training(options, corpus, sample, learned, measures, attempts.checkpoints, spellings, words, attempts.notes)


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
    used = ({term for rule in each for term in rule.literals if 0 <= term < terms.learnable} for each in learned.rules)
    wanted = lists_of(list(map(sorted, used)))
    spreads = (each[:: len(each) // _SPELLERS + 1] for each in map(sample.positives, range(len(learned.rules))))
    return own_spellings(stream, terms, wanted, [sample.examples.names, lists_of(list(spreads))])
