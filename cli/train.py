"""taxorule train"""

import re
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from typer import Argument, BadParameter, Context, Option

from ..dsl.errors import InputError, printable
from .arguments import Jobs, Scheduler
from .columns import add_options, with_column_options
from .output import say
from .progress import progress
from .workers import workers_for

if TYPE_CHECKING:
    from ..trainer.methods.training import Training
    from ..trainer.options import Job
    from ..trainer.writing.lines import LearnedLines

_Step = Literal["very-low", "low", "medium", "high", "very-high"]

_DIALS = {  # medium is the paper's; the other steps are ours
    "generalization": {"mpos": (2.0, 4.0, 8.0, 16.0, 32.0)},
    "purity": {"gpos": (4.0, 6.0, 8.0, 11.0, 15.0)},
    "exhaustiveness": {"max_tries_out": (10, 25, 50, 100, 200), "max_tries_in": (30, 75, 150, 300, 600)},
}
_MOST_NAMED, _FEWEST_TO_TELL = 30, 100
_CHANGES = {
    "reject": "Deleted rules that are now `reject` lines",
    "ban": "Deleted or changed cues that are now `reject cue` lines",
    "cue": "People's cues that moved out of the generated files",
    "measured": "Edited rules that were measured again",
}


@with_column_options
def command(
    context: Context,
    out: Annotated[Path, Option(metavar="DIR", help="The rule folder to write.")],
    corpora: Annotated[list[Path] | None, Argument(metavar="[CORPUS...]", help="Labelled documents.")] = None,
    unlabelled: Annotated[list[Path] | None, Option(metavar="FILE", help="Documents for a teacher to label.")] = None,
    model_labelled: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Documents that a model labelled.")
    ] = None,
    taxonomy: Annotated[
        Path | None, Option(metavar="FILE", help="Without one, the labels and their paths make it.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    only: Annotated[list[str] | None, Option(metavar="CATEGORY", help="Change only this subtree.")] = None,
    rename: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Carry a category's rules over.")] = None,
    crosswalk: Annotated[
        Path | None, Option(metavar="FILE", help="A table of old and new codes, which leads to --taxonomy.")
    ] = None,
    corrections: Annotated[
        list[Path] | None, Option(metavar="FILE", help="New labels, for the folder to keep.")
    ] = None,
    replace_corpus: Annotated[bool, Option("--replace-corpus", help="Train without the earlier documents.")] = False,
    target: Annotated[
        Literal["binary", "multiclass"], Option(help="multiclass learns one ranked list in which the first match wins.")
    ] = "binary",
    pairs: Annotated[Path | None, Option(metavar="FILE", help="Parsed data: a table of documents and terms.")] = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="Parsed data: the table of those terms.")] = None,
    generalization: Annotated[_Step | None, Option(help="Sets --mpos.")] = None,
    purity: Annotated[_Step | None, Option(help="Sets --gpos.")] = None,
    exhaustiveness: Annotated[_Step | None, Option(help="Sets both --max-tries.")] = None,
    validation: Annotated[
        Path | None, Option(metavar="CORPUS", help="Fit the scorer on these documents instead of out of fold.")
    ] = None,
    *,
    columns: Any,
    **stated: Any,
) -> None:
    """Learn a rule folder from documents, or retrain one and keep people's work in it.

    Options that are not given come from the folder.
    """
    from ..corpus.documents.document import as_model_labelled
    from ..corpus.documents.reading import parsed_documents, read_documents
    from ..corpus.taxonomies.reading import read_any_taxonomy
    from ..dsl.editing.recovery import writing
    from ..trainer.job import run
    from ..trainer.options import Job

    given = _given_options(stated, context.params, target)
    corpora = corpora or []
    if not (corpora or unlabelled or model_labelled):
        raise BadParameter("give labelled documents, or --unlabelled")
    if crosswalk and (not taxonomy or only or rename):
        raise BadParameter("--crosswalk needs the new --taxonomy, and goes with neither --only nor --rename")
    if bool(pairs) != bool(terms):
        raise BadParameter("--pairs and --terms go together")
    if any("=" not in pair for pair in rename or ()):
        raise BadParameter("--rename takes OLD=NEW")
    renames = {old: new for old, _, new in (pair.partition("=") for pair in rename or ())}
    if len(renames) < len(set(rename or ())):
        raise BadParameter("--rename gives one category two new ids")
    if pairs and len(corpora) != 1:
        raise BadParameter("--pairs and --terms go with one table of documents")
    context.with_resource(writing(out))
    with progress() as report, workers_for(jobs, scheduler, report) as workers:
        if pairs and terms:
            documents, given["phrases"] = parsed_documents(corpora[0], pairs, terms, columns)
        else:
            documents = read_documents(corpora, columns, say)
        job = Job(
            out,
            chain(documents, as_model_labelled(read_documents(model_labelled or (), columns, say))),
            given,
            taxonomy and partial(read_any_taxonomy, taxonomy, tell=say),
            validation and read_documents([validation], columns, say),
            read_documents(unlabelled, columns._replace(labels=None, targets=()), say) if unlabelled else None,
            corrections or (),
            renames,
            only or (),
            crosswalk,
            replace_corpus,
        )
        try:
            training, lines = run(job, workers, say)
        except InputError as error:
            if (fault := error.diagnostics[0]).code != "option":
                raise
            raise BadParameter("; ".join(filter(None, (fault.message, fault.fix)))) from None
    _summarise(job, training, lines)


def add_training_options() -> None:
    """Give the command the options that the methods declare. Those import the trainer, so only `train` asks."""
    from ..trainer.methods.registry import OPTIONS

    kinds: dict[str, Any] = {name: Path if each.kind is list else each.kind for name, each in OPTIONS.items()}
    metavars = {name: "FILE" for name, each in OPTIONS.items() if each.kind is list}
    declared = {name: Option(metavar=metavars.get(name), help=each.help) for name, each in OPTIONS.items()}
    add_options(command, {name: Annotated[kind | None, declared[name]] for name, kind in kinds.items()})


def _given_options(stated: dict[str, Any], dials: dict[str, Any], target: str) -> dict[str, Any]:
    from ..dsl.io.saved import read_saved_text

    options: dict[str, Any] = {"method": "boollear", "decision": "first-match"} if target == "multiclass" else {}
    for dial, settings in _DIALS.items():
        options |= {name: steps[get_args(_Step).index(dials[dial])] for name, steps in settings.items() if dials[dial]}
    for name, value in stated.items():
        if isinstance(value, Path):
            value = [line.strip() for line in read_saved_text(value).split("\n") if line.strip()[:1] not in "#"]
        if name == "synonyms" and value:
            value = [list(filter(None, map(str.strip, re.split("[,;\t]", line)))) for line in value]
        options |= {} if value is None else {name: value}
    return options


def _summarise(job: "Job", training: "Training", lines: "LearnedLines") -> None:
    from ..dsl.folder.neighbours import NEIGHBOURS_FILE

    counts, out, is_partial = lines.counts, job.folder, bool(job.only)
    ids, cues = training.sample.taxonomy.ids, sum(len(each.terms) for each in training.learned.cues)
    say(f"Trained {len(ids):,} categories on {len(training.sample):,} documents, into {out}.")
    if count := training.sample.model_labelled:
        meaning = "the rules' figures and scores show agreement, and not accuracy"
        say(f"{count:,} of those are model-labelled, so {meaning}.")
    say(f"{lines.summary} Cues: {cues:,}.")
    if (baseline := training.learned.baseline) and baseline.documents >= _FEWEST_TO_TELL and not is_partial:
        first, automated = baseline.coding["first_answer"]["share"], baseline.coding["automation"][1]
        coded = f"{automated['share']:.0%} can be coded at {automated['precision']:.0%} precision"
        say(f"On held-out documents, the first answer is right for {first:.0%}, and {coded}.")
    if training.learned.note and not is_partial:
        say(training.learned.note)
    if (index := training.learned.neighbours) and not is_partial:
        if not index.meaning:
            say(f"Second level: beta {training.learned.beta:g}, k {index.k}, vote weight {index.vote_weight:g}.")
        held = "vectors" if index.meaning else "words"
        say(f"{out / NEIGHBOURS_FILE} holds the ids, labels and {held} of the documents. Share it as you would them.")
    for kind, text in _CHANGES.items():
        if counts[kind]:
            say(f"{text}: {counts[kind]:,}.")
    for note in job.notes:
        say(printable(note))
    if bare := sorted(lines.without_rules):
        rest = f", and {len(bare) - _MOST_NAMED:,} more that the rule files mark" if len(bare) > _MOST_NAMED else ""
        say(printable(f"{len(bare):,} categories have no rule: {', '.join(bare[:_MOST_NAMED])}{rest}."))
