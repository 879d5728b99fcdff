"""taxorule train"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Context, Option

from .arguments import Corpora, Jobs, Scheduler
from .columns import with_column_options
from .output import say
from .progress import progress
from .workers import workers_for

if TYPE_CHECKING:
    from ..trainer.corpus.document import Document
    from ..trainer.output.retraining import Retraining
    from ..trainer.training import Training

_Step = Literal["very-low", "low", "medium", "high", "very-high"]

_MOST_NAMED = 30
_CHANGES = {
    "reject": "Deleted rules that are now `reject` lines",
    "ban": "Deleted or changed cues that are now `reject cue` lines",
    "cue": "People's cues that moved out of the generated files",
    "measured": "Edited rules that were measured again",
}


@with_column_options
def command(
    context: Context,
    corpora: Corpora,
    out: Annotated[Path, Option(metavar="DIR", help="The rule folder to write.")],
    taxonomy: Annotated[Path | None, Option(metavar="FILE", help="Without one, the labels are a flat list.")] = None,
    method: Annotated[str | None, Option(help="stacked (default), boollear, boollear-h or vprsvm-rknn.")] = None,
    language: Annotated[str | None, Option(help="english (default), another Snowball language, or chinese.")] = None,
    stemming: Annotated[bool | None, Option(help="Whether words match by their stems. On by default.")] = None,
    html: Annotated[bool | None, Option(help="Whether documents are HTML, whose markup is passed over.")] = None,
    decision: Annotated[str | None, Option(help="flat, top-down, single or first-match.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    only: Annotated[list[str] | None, Option(metavar="CATEGORY", help="Change only this subtree.")] = None,
    rename: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Carry a category's rules over.")] = None,
    corrections: Annotated[
        list[Path] | None, Option(metavar="FILE", help="New labels, for the folder to keep.")
    ] = None,
    replace_corpus: Annotated[bool, Option("--replace-corpus", help="Train without the earlier documents.")] = False,
    target: Annotated[
        Literal["binary", "multiclass"], Option(help="multiclass learns one ranked list in which the first match wins.")
    ] = "binary",
    stop_words: Annotated[Path | None, Option(metavar="FILE", help="Use these instead, one a line.")] = None,
    synonyms: Annotated[Path | None, Option(metavar="FILE", help="Words that count as one, a group a line.")] = None,
    phrases: Annotated[Path | None, Option(metavar="FILE", help="Terms of several words, one a line.")] = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="Parsed data: a table of documents and terms.")] = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="Parsed data: the table of those terms.")] = None,
    generalization: Annotated[_Step | None, Option(help="Sets --mpos.")] = None,
    purity: Annotated[_Step | None, Option(help="Sets --gpos.")] = None,
    exhaustiveness: Annotated[_Step | None, Option(help="Sets both --max-tries.")] = None,
    max_cues: Annotated[int | None, Option(help="The most cues of a category (1000); 0 for rules alone.")] = None,
    min_precision: Annotated[float | None, Option(help="Give up recall until tags are this often right.")] = None,
    beta: Annotated[float | None, Option(help="The precision of the certain region (0.95, or chosen).")] = None,
    second_level: Annotated[
        bool | None, Option(help="Let neighbours vote on doubtful documents. The folder then holds documents' terms.")
    ] = None,
    validation: Annotated[
        Path | None, Option(metavar="CORPUS", help="Fit the scorer on these documents instead of out of fold.")
    ] = None,
    meta: Annotated[str | None, Option(help="boollear-h's regression: shared (default) or per-leaf.")] = None,
    min_documents: Annotated[int | None, Option(help="Ignore terms that fewer documents hold (2).")] = None,
    longest_phrase: Annotated[int | None, Option(help="The most words in a learned term (2).")] = None,
    mpos: Annotated[float | None, Option(help="The m that smooths estimated precision (8; stacked 10).")] = None,
    gpos: Annotated[float | None, Option(help="The least g-score of a term (8; stacked 15).")] = None,
    max_tries_out: Annotated[int | None, Option(help="Give up after so many first terms bring no gain (50).")] = None,
    max_tries_in: Annotated[int | None, Option(help="Give up after so many qualifiers bring no gain (150).")] = None,
    min_supports: Annotated[int | None, Option(help="The fewest positives of a rule (3; stacked 1).")] = None,
    max_candidates: Annotated[int | None, Option(help="The most candidate terms for a rule (500).")] = None,
    max_rules: Annotated[int | None, Option(help="The most learned rules of a category (1000).")] = None,
    *,
    columns: Any,
) -> None:
    """Learn a rule folder from labelled documents, or retrain one and keep people's work in it.

    Options that are not given come from the folder.
    """
    from ..dsl.errors import InputError
    from ..dsl.folder.generated import CORRECTIONS_FILE
    from ..trainer.corpus.corrections import Corrections
    from ..trainer.corpus.documents import parsed_documents, read_documents
    from ..trainer.corpus.spooled import Corpus
    from ..trainer.output.recovery import writing
    from ..trainer.output.retraining import Retraining
    from ..trainer.taxonomies.reading import read_any_taxonomy

    given = _given_options(context.params)
    if bool(pairs) != bool(terms):
        raise BadParameter("--pairs and --terms go together")
    if any("=" not in pair for pair in rename or ()):
        raise BadParameter("--rename takes OLD=NEW")
    renames = {old: new for old, _, new in (pair.partition("=") for pair in rename or ())}
    if len(renames) < len(set(rename or ())):
        raise BadParameter("--rename gives one category two new ids")
    if pairs and len(corpora) > 1:
        raise BadParameter("--pairs and --terms go with one table of documents")
    context.with_resource(writing(out))
    try:
        retraining = Retraining(out, given, renames)
    except InputError as error:
        if error.diagnostics[0].code != "option":
            raise
        raise BadParameter(f"{error.diagnostics[0].message}; {error.diagnostics[0].fix}") from None
    if validation and retraining.options.method == "boollear":
        raise BadParameter("boollear has no scorer to fit on --validation")
    categories = read_any_taxonomy(taxonomy, retraining.options.language) if taxonomy else None
    with progress() as report, workers_for(jobs, scheduler, report) as workers:
        if pairs and terms:
            documents, given["phrases"] = parsed_documents(corpora[0], pairs, terms, columns)
        else:
            documents = read_documents(corpora, columns, say)
        report("Reading documents", 0)
        corrector = Corrections(out / CORRECTIONS_FILE, corrections or ())
        corpus = Corpus(
            _labelled(corrector.apply(documents), corpora[0]),
            _labelled(corrector.apply(read_documents([validation], columns, say)), validation) if validation else (),
        )
        report("Reading documents", 1)
        retraining.replaces_corpus, retraining.corrections = replace_corpus, corrector.new_lines()
        if corrector.applied or corrector.idle:
            idle = f" Corrections that found no document: {corrector.idle:,}." * bool(corrector.idle)
            retraining.notes.append(f"Documents with labels from {CORRECTIONS_FILE}: {corrector.applied:,}.{idle}")
        if corpus.has_bags:
            retraining.options = retraining.options.overridden(given | {"longest_phrase": 1})
        training = retraining.run(corpus, categories, workers, only or ())
    _summarise(training, retraining, out, bool(only))


def _given_options(given: dict[str, Any]) -> dict[str, Any]:
    from dataclasses import fields

    from ..dsl.saved import read_saved_text
    from ..trainer.options import DIALS, STEPS, Options

    options: dict[str, Any] = (
        {"method": "boollear", "decision": "first-match"} if given["target"] == "multiclass" else {}
    )
    for dial, settings in DIALS.items():
        options |= {name: values[STEPS.index(given[dial])] for name, values in settings.items() if given[dial]}
    options |= {each.name: given[each.name] for each in fields(Options) if given[each.name] is not None}
    for name in {"stop_words", "phrases", "synonyms"} & options.keys():
        lines = [
            line.strip() for line in read_saved_text(Path(options[name])).split("\n") if line.strip()[:1] not in "#"
        ]
        groups = [list(filter(None, map(str.strip, re.split("[,;\t]", line)))) for line in lines]
        options[name] = groups if name == "synonyms" else lines
    return options


def _labelled(documents: "Iterable[Document]", path: Path) -> "Iterator[Document]":
    from ..dsl.errors import Diagnostic, InputError

    labelled = unlabelled = 0
    for document in documents:
        if document.labels is None:
            unlabelled += 1
        else:
            labelled += 1
            yield document
    if not labelled:
        raise InputError(
            Diagnostic("no-labels", 'no document has "labels"', str(path), fix="for a table, try --label-column")
        )
    if unlabelled:
        say(f'Left out {unlabelled:,} documents that have no "labels".')


def _summarise(training: "Training", retraining: "Retraining", out: Path, is_partial: bool) -> None:
    from ..dsl.errors import printable
    from ..dsl.folder.neighbours import NEIGHBOURS_FILE

    counts, notes = retraining.counts, retraining.notes
    ids, cues = training.sample.taxonomy.ids, sum(len(each.terms) for each in training.learned.cues)
    changes = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("kept", "added", "removed"))
    say(f"Trained {len(ids):,} categories on {len(training.sample):,} documents, into {out}.")
    say(f"Learned rules: {changes}. Cues: {cues:,}.")
    if (index := training.learned.neighbours) and not is_partial:
        say(f"Second level: beta {training.learned.beta:g}, k {index.k}, vote weight {index.vote_weight:g}.")
        say(f"{out / NEIGHBOURS_FILE} holds the ids, labels and words of the documents. Share it as you would them.")
    for kind, text in _CHANGES.items():
        if counts[kind]:
            say(f"{text}: {counts[kind]:,}.")
    for note in notes:
        say(printable(note))
    if bare := retraining.without_rules:
        rest = f", and {len(bare) - _MOST_NAMED:,} more that the rule files mark" if len(bare) > _MOST_NAMED else ""
        say(printable(f"{len(bare):,} categories have no rule: {', '.join(bare[:_MOST_NAMED])}{rest}."))
