"""taxorule import"""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Context, Option

from ..dsl.errors import InputError, input_error, printable
from .arguments import AsJson
from .output import finish, print_json, say


def command(
    context: Context,
    table: Annotated[Path, Argument(help="A CSV file with the columns category and query.")],
    dialect: Annotated[Literal["scopus", "wos", "extra"], Option("--from", help="The queries' language.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder that gets a new rule file.")],
    precedence: Annotated[
        Literal["or-first", "and-first"] | None, Option(help="For Scopus: which of OR and AND binds first.")
    ] = None,
    skip_invalid: Annotated[bool, Option("--skip-invalid", help="Convert the rest if some queries fail.")] = False,
    as_json: AsJson = False,
) -> None:
    """Convert queries of Scopus, Web of Science or IPTC EXTRA into rules."""
    from dataclasses import asdict

    from ..corpus.documents.resolving import category_named
    from ..dsl.editing.recovery import writing
    from ..dsl.exchange.importing import import_table
    from ..dsl.folder.settings import settings_in
    from ..dsl.folder.taxonomy import TAXONOMY_FILE, read_taxonomy
    from ..dsl.io.files import write_atomically

    if precedence and dialect != "scopus":
        raise BadParameter("--precedence is for --from scopus")
    context.with_resource(writing(out))
    target = out / f"{table.stem.lstrip('.') or 'imported'}.rules"
    if target.exists():
        raise input_error("exists", "importing would overwrite this file", target, fix="move it away")
    settings, taxonomy = settings_in(out), read_taxonomy(file) if (file := out / TAXONOMY_FILE).exists() else None

    @cache
    def id_of(name: str) -> str:
        try:
            return taxonomy.ids[category_named(taxonomy, name, settings.renamed)] if taxonomy else name
        except InputError as error:
            say(printable(f"{error.diagnostics[0].message}. The folder will load once {TAXONOMY_FILE} has this id."))
            return name

    text, rules, faults = import_table(table, dialect, settings.notation, precedence, id_of)
    if faults and not (skip_invalid and rules):
        finish(faults, as_json, f"Nothing was written. --skip-invalid converts the other {rules:,} queries.", rules=0)
    write_atomically(target, text.encode())
    if as_json:
        print_json({"rules": rules, "findings": list(map(asdict, faults))})
    else:
        say("\n".join([*map(str, faults), f"Wrote {rules:,} rules to {target}, and skipped {len(faults):,} queries."]))
