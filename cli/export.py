"""taxorule export"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from .arguments import AsJson, Rules
from .output import print_json, say


def command(
    rules: Rules,
    target: Annotated[Literal["sas", "lucene"], Option("--to", help="The query language.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here instead of standard output.")] = None,
    min_confidence: Annotated[float, Option(min=0, max=1, help="Leave out rules with a lower one.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Print a line for each category: its id, a tab, and its rules as one query."""
    from ..dsl.errors import printable
    from ..dsl.exchange.exporting import export_queries
    from ..dsl.files import write_atomically
    from ..dsl.loading import load_rule_set

    exported = export_queries(load_rule_set(rules), target, min_confidence)
    data = "".join(f"{printable(category)}\t{query}\n" for category, query in exported.queries.items()).encode()
    if out:
        write_atomically(out, data)
    if as_json:
        print_json(exported._asdict())
        return
    if not out:
        sys.stdout.buffer.write(data)
    for loss in exported.losses:
        say(printable(loss))
