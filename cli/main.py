"""The entry point."""

import atexit
import gc
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ..dsl.errors import InputError
from .repeats import CarefulCommand
from .train import add_training_options

_GROUPS = {
    "To learn rules and code documents": "train tag eval pick",
    "To read and correct rules": "workbench explain search fix report",
    "To keep rules under version control": "check test fmt diff merge lsp",
    "To exchange rules with other programs": "import export",
    "To run a service": "compile serve client health",
}
_MODULES = {"eval": "evaluate", "import": "importing"}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{n:9}", self.commands[n].get_short_help_str(200)) for n in names.split()])


app = typer.Typer(
    cls=_Commands,
    help="Learn readable rules for a taxonomy, edit them as code, and serve them over gRPC.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in " ".join(_GROUPS.values()).split():
    app.command(name, cls=CarefulCommand)(import_module(f".{_MODULES.get(name, name)}", __package__).command)


def main() -> None:
    gc.set_threshold(50_000)  # parsing and training make millions of small objects, and hardly any cycles
    sys.setswitchinterval(0.0002)  # a thread that comes back from a kernel waits this long for the GIL
    atexit.register(gc.freeze)  # spares the last collections
    if sys.argv[1:2] == ["train"]:
        add_training_options()
    try:
        app()
    except OSError as error:
        print(f"{error.filename or 'taxorule'}: error[system]: {error.strerror}", file=sys.stderr)
        sys.exit(1)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
