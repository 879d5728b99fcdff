"""taxorule pick"""

import random
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from ..dsl.errors import input_error
from .arguments import Documents, Rules, check_out
from .columns import with_column_options
from .output import say


@with_column_options
def command(
    rules: Rules,
    documents: Documents,
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    count: Annotated[int, Option(min=1, max=100_000, help="How many documents to choose.")] = 100,
    at_random: Annotated[bool, Option("--random", help="Draw a fair sample instead, for an audit.")] = False,
    seed: Annotated[int | None, Option(min=0, help="Draw the same --random sample as before.")] = None,
    *,
    columns: Any,
) -> None:
    """Write the documents whose labels would help most, or a random audit, for people to confirm or correct."""
    from ..corpus.batch.sheets import SUFFIXES, sheet_writer
    from ..dsl.io.files import replacing
    from ..workbench.advice.picking import picks
    from ..workbench.advice.questions import WIDTHS, question_rows
    from ..workbench.bench import Bench

    check_out(out, SUFFIXES, [documents], rules)
    if out.exists():
        raise BadParameter(f"{out} exists, and may hold people's answers; name a new file")
    if seed is not None and not at_random:
        raise BadParameter("--seed goes with --random")
    bench, seed = Bench(rules, [documents], columns, say), random.randrange(1_000_000) if seed is None else seed
    if at_random:
        numbers = sorted(random.Random(seed).sample(range(len(bench.index)), min(count, len(bench.index))))
    elif not (numbers := list(islice(picks(bench), count))):
        fix = "give documents that have no labels"
        raise input_error("labelled", "people have labelled all of these", documents, fix=fix)
    with replacing(out) as file, sheet_writer(file, out.suffix, WIDTHS) as write:
        for row in question_rows(bench, numbers):
            write(row)
    if at_random:
        say(f"Wrote {len(numbers):,} of {len(bench.index):,} documents to {out}, drawn with --seed {seed}.")
        say("Answer every row, and give the file to `taxorule eval`.")
    else:
        say(f"Wrote {len(numbers):,} documents to {out}, the most useful first.")
    if len(numbers) < count and not at_random:
        say("There are no more, since labelled texts and repeated ones are left out.")
    say("Write yes under `confirmed` where the proposal is right. Elsewhere, fill in `labels`, with - for no category.")
