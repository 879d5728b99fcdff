"""taxorule export"""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter, Option

from ..dsl.errors import printable
from .arguments import AsJson, Rules, check_out
from .columns import with_column_options
from .output import print_json, say


@with_column_options
def command(
    rules: Rules,
    target: Annotated[Literal["sas", "lucene", "tables"], Option("--to", help="A query language, or CSV files.")],
    out: Annotated[Path | None, Option(help="A file instead of standard output; for tables, a folder.")] = None,
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="Leave out rules with a lower one (0.9 where a scorer weighs them).")
    ] = None,
    corpus: Annotated[list[Path] | None, Option(help="For tables: where candidate terms come from.")] = None,
    as_json: AsJson = False,
    *,
    columns: Any,
) -> None:
    """Print a line for each category: its id, a tab, and its rules as one query."""
    from ..dsl.exchange.exporting import export_queries
    from ..dsl.io.files import write_atomically
    from ..dsl.tagging.loading import load_both, load_rule_set

    if target == "tables":
        from ..corpus.documents.reading import read_documents
        from ..corpus.documents.resolving import Resolver
        from ..trainer.writing.rule_tables import rule_tables

        if not out:
            raise BadParameter("--to tables needs --out DIR")
        rule_set = load_rule_set(rules)
        resolver = Resolver.for_rules(rule_set.taxonomy, rule_set.settings)
        tables = rule_tables(rule_set, list(resolver.resolve(read_documents(corpus or (), columns, say))))
        for name in tables:
            check_out(out / name, (), corpus or [], rules)
        for name, table in tables.items():
            write_atomically(out / name, table)
        say(f"Wrote {', '.join(tables)} to {out}.")
        return
    check_out(out, (), corpus or [], rules)
    rule_set, model = load_both(rules)
    exported, revision = export_queries(rule_set, target, min_confidence), model.revision
    data = "".join(f"{printable(category)}\t{query}\n" for category, query in exported.queries.items()).encode()
    if out:
        write_atomically(out, data)
    if as_json:
        print_json(exported._asdict() | {"revision": revision})
        return
    if not out:
        sys.stdout.buffer.write(data)
    for loss in (*exported.losses, f"These are the rules of revision {revision}."):
        say(printable(loss))
