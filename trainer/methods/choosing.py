"""Chooses the options of a training, from those of its folder and those that were given."""

from ...corpus.documents.spooled import PEOPLE, Corpus
from ...dsl.editing.edited import EditedFolder
from ...dsl.embedding.models import default_model
from ...dsl.errors import InputError, input_error
from ...dsl.folder.settings import SETTINGS_FILE, WORDS_FILE, WORDS_NOTE, line_of_key
from ...dsl.folder.weights import GATED, SCORER_FILE, kind_of
from ..fitting.scoring import SECOND_LEVEL, votes_by_words
from ..options import DECISION, LONGEST_PHRASE, SLIPS, TEACHER, Job, Options
from .registry import options_in, overridden


def earlier_options(folder: EditedFolder) -> Options:
    """Those that the folder was trained with, as people have changed them since."""
    settings = folder.settings
    is_chosen = settings.decision != (folder.ledger.decision or ("" if folder.ledger.run else "flat"))
    try:
        options = options_in(settings, settings.decision if is_chosen else None)
    except InputError as error:
        fault = error.diagnostics[0]
        line = line_of_key(folder.texts[SETTINGS_FILE], fault.message.split()[0])
        raise input_error("setting", fault.message, folder.path / SETTINGS_FILE, line, fix=fault.fix) from None
    if options[SLIPS] and not settings.slips and WORDS_NOTE in folder.texts.get(WORDS_FILE, ""):
        options = overridden(options, {SLIPS.name: False})
    is_turned_off = folder.ledger.neighbours and not settings.neighbours and options[SECOND_LEVEL]
    return overridden(options, {SECOND_LEVEL.name: False}) if is_turned_off else options


def given_options(job: Job, folder: EditedFolder) -> Options:
    options = overridden(earlier := earlier_options(folder), job.options)
    for name, value in job.options.items() if SETTINGS_FILE in folder.texts else ():
        if value != (old := earlier.stated().get(name)):
            job.notes.append(f"{name} is now {value}; the folder had {'the default' if old is None else old}.")
    if job.validation is not None and not options.method.has_scorer:
        raise input_error("option", f"{options.method.name} has no scorer to fit on --validation")
    if job.unlabelled is None:
        return options
    return overridden(options, {TEACHER.name: options[TEACHER] or default_model(options.analysis.language)})


def suited_to(corpus: Corpus, options: Options) -> Options:
    if (corpus.origins != PEOPLE).any() and (votes_by_words(options) or not options.method.is_rules_first):
        message = "only the stacked method, without a vote by words, can learn from a model's labels"
        raise input_error("option", message)
    return overridden(options, {LONGEST_PHRASE.name: 1}) if corpus.has_bags else options


def is_as_before(folder: EditedFolder, options: Options) -> bool:
    """Whether what the folder has was learned in the same way, and so may stay."""
    scorer = folder.texts.get(SCORER_FILE)
    is_outdated = options.method.is_rules_first and scorer and kind_of(scorer, folder.path / SCORER_FILE) != GATED
    return options == earlier_options(folder) and not is_outdated


def with_kept_decision(job: Job, folder: EditedFolder, options: Options) -> Options:
    """Training never takes away a folder's freedom to give several tags, unless it starts afresh."""
    stays = job.only or (is_as_before(folder, options) and folder.ledger.decision == folder.settings.decision == "flat")
    return overridden(options, {DECISION.name: folder.settings.decision}) if stays else options
