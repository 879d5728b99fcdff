"""The entry point."""

import sys

import typer

from . import client, compile, evaluate, health, serve, tag, train

app = typer.Typer(
    help="Learn readable rules for a taxonomy, edit them as code, and serve them over gRPC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("train")(train.command)
app.command("tag")(tag.command)
app.command("eval")(evaluate.command)
app.command("compile")(compile.command)
app.command("serve")(serve.command)
app.command("client")(client.command)
app.command("health")(health.command)


def main() -> None:
    try:
        app()
    except ValueError as error:
        from ..dsl.errors import InputError

        if not isinstance(error, InputError):
            raise
        print(error, file=sys.stderr)
        sys.exit(1)
