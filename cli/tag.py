"""taxorule tag"""

import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import Documents, Jobs, MinScore, MostSpecific, Rules, Scheduler, WithBoundary, WithReasons, check_out
from .columns import with_column_options
from .output import say
from .workers import workers_for


@with_column_options
def command(
    rules: Rules,
    documents: Documents = Path("-"),
    min_score: MinScore = 0.0,
    most_specific: MostSpecific = False,
    reasons: WithReasons = False,
    boundary: WithBoundary = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write this .jsonl or .parquet file instead.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    *,
    columns: Any,
) -> None:
    """Print a JSON line of tags for each document, in input order."""
    from ..dsl import Tagger
    from ..dsl.engine.decide import Selection
    from ..dsl.io.files import replacing
    from ..trainer.batch.lines import JsonLines
    from ..trainer.batch.parquet import Parquet
    from ..trainer.batch.request import Request
    from ..trainer.corpus.document import batches
    from ..trainer.corpus.documents import read_documents

    check_out(out, (".jsonl", ".parquet"), [documents])
    if out:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished file is removed
    kind: Any = Parquet if out and out.suffix.lower() == ".parquet" else JsonLines
    form = kind(Request(Tagger.load(rules), Selection(float(min_score), most_specific, boundary=boundary), reasons))
    pairs = (
        ([d.id for d in batch], [d.content for d in batch])
        for batch in batches(read_documents([documents], columns, say))
    )
    with (
        workers_for(jobs, scheduler) as workers,
        replacing(out) if out else nullcontext(sys.stdout.buffer) as file,
        form.writer(file) as write,
    ):
        workers.stream(kind.encode, [form], pairs, write)
