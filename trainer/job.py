"""A whole training, from documents to a written rule folder.

The command line, the workbench and the estimator all start here. An empty folder is the simplest case of an edited one.
"""

from collections.abc import Callable
from dataclasses import replace

from ..corpus.parallel.workers import Workers
from ..dsl.folder.project import Project
from ..dsl.native.jit import stop_interpreting
from ..dsl.tools.examples import run_examples
from .fitting.warming import compiling_ahead
from .methods.choosing import given_options, suited_to, with_kept_decision
from .methods.training import Training, train
from .options import TEACHER, Job
from .reading.documents import read_corpus
from .reading.folder import open_folder
from .reading.guidance import guidance_in
from .reading.settling import settle
from .reading.splits import older_documents
from .steadying.rulings import Rulings
from .steadying.scope import scope_of
from .steadying.steady import Steadying
from .writing.files import folder_files, index_to_keep, with_fitted_rules, write_folder
from .writing.lines import LearnedLines
from .writing.record import next_ledger


def run(job: Job, workers: Workers, say: Callable[[str], None]) -> tuple[Training, LearnedLines]:
    """The caller has the folder open for `writing`. `say` is told of a download before it starts."""
    # Read.
    folder = open_folder(job)
    options = given_options(job, folder)
    taxonomy = job.taxonomy(options.analysis.language) if job.taxonomy else None
    workers.report("Reading documents", 0)
    corpus, corrections = read_corpus(job, bool(options[TEACHER]))
    options = suited_to(corpus, options)
    workers.report("Reading documents", 1)
    stop_interpreting()
    settled = settle(job, folder, taxonomy, corpus, options)
    scope = scope_of(job, folder, settled, options)
    kept_index = index_to_keep(folder, options, bool(job.only) and not job.renames)
    guidance = guidance_in(folder, older_documents(settled.splits, corpus.checksums))

    # Index, learn and fit.
    with compiling_ahead(workers.jobs if options.method.is_rules_first else 1):
        training = train(corpus, settled, with_kept_decision(job, folder, options), workers, guidance, say)
    job.notes.extend(training.notes)

    # Steady.
    workers.report("Writing", 0)
    rulings = Rulings(guidance, training)
    steadied = Steadying(folder, training, rulings, scope).result()

    # Write.
    lines = LearnedLines(folder, training, rulings.forms)
    lines.update(steadied.rules, guidance.lines)
    cue_files, cues = lines.cue_texts(steadied.cues)
    weights = with_fitted_rules(folder, steadied, rulings, settled.taxonomy)
    training = training._replace(learned=training.learned._replace(weights=weights))
    ledger = replace(next_ledger(job, folder, settled, training, options), cues=cues)
    write_folder(job, folder, folder_files(folder, settled, training, ledger, cue_files, kept_index), corrections)
    for each in training.checkpoints:
        each.drop()
    for failed in run_examples(Project(job.folder))[1] if guidance.tests else ():
        job.notes.append(f"A test fails: {failed.file}:{failed.line}: {failed.message}.")
    return training, lines
