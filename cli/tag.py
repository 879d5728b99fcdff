"""taxorule tag"""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..dsl.errors import printable
from .arguments import (
    Documents,
    Jobs,
    MinScore,
    MostSpecific,
    Rules,
    Scheduler,
    Top,
    WithBoundary,
    Within,
    WithNames,
    WithReasons,
    check_out,
)
from .columns import with_column_options
from .output import say
from .progress import counting
from .workers import workers_for


@with_column_options
def command(
    rules: Rules,
    documents: Documents = Path("-"),
    min_score: MinScore = 0.0,
    most_specific: MostSpecific = False,
    reasons: WithReasons = False,
    boundary: WithBoundary = False,
    names: WithNames = False,
    top: Top = None,
    within: Within = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write this .jsonl, .parquet, .csv or .xlsx file.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    *,
    columns: Any,
) -> None:
    """Print a JSON line of tags for each document, in input order; or write a file, such as a spreadsheet."""
    from ..corpus.batch.drift import Drift
    from ..corpus.batch.lines import JsonLines
    from ..corpus.batch.parquet import Parquet
    from ..corpus.batch.request import Request, tag_batch
    from ..corpus.batch.sheets import SUFFIXES
    from ..corpus.batch.table import Table
    from ..corpus.documents.answers import refuse_answered
    from ..corpus.documents.document import batches
    from ..corpus.documents.reading import read_documents
    from ..corpus.documents.resolving import category_named
    from ..dsl import Tagger
    from ..dsl.engine.decide import Selection
    from ..dsl.io.files import replacing

    check_out(out, (".jsonl", ".parquet", *SUFFIXES), [documents], rules)
    if out and out.suffix.lower() in SUFFIXES:
        refuse_answered(out)
    columns = columns._replace(needs_labels=False)
    if out:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished file is removed
    model = (tagger := Tagger.load(rules)).model
    branch = -1 if within is None else category_named(model.taxonomy, within, model.settings.renamed)
    selection = Selection(float(min_score), most_specific, boundary=boundary, top=top or 0, within=branch)
    request, drift = Request(tagger, selection, reasons, names), Drift(tagger)
    suffix, given, total = out.suffix.lower() if out else "", read_documents([documents], columns, say), None
    form: Any
    if suffix in SUFFIXES:
        can_reread = documents.is_file() or documents.is_dir()
        form = Table(request, given := given if can_reread else list(given), suffix)
        total, given = form.count, read_documents([documents], columns) if can_reread else given
    else:
        form = Parquet(request) if suffix == ".parquet" else JsonLines(request)
    with (
        workers_for(jobs, scheduler) as workers,
        replacing(out) if out else nullcontext(sys.stdout.buffer) as file,
        form.writer(file) as write,
        counting(total) if out or not sys.stdout.isatty() else nullcontext(int) as count,
    ):
        needed = map(form.needed_of, _counted(batches(given), count))
        workers.stream(tag_batch, [form], needed, lambda done: (write(done[0]), drift.add(done[1])))
    for line in islice(drift.lines(), None if within is None and not min_score else 1):  # or the figures would differ
        say(printable(line))


def _counted(parts: Iterable[list[Any]], count: Callable[[int], object]) -> Iterator[list[Any]]:
    for part in parts:
        yield part
        count(len(part))
