"""taxorule lsp"""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    corpus: Annotated[list[Path] | None, Option(metavar="FILE", help="Measure a rule on it, on hover.")] = None,
    _stdio: Annotated[bool, Option("--stdio", hidden=True)] = True,  # VS Code's client adds this
) -> None:
    """Serve an editor, on standard input and output, with the Language Server Protocol."""
    from ..dsl.io.extras import needs

    needs("pygls", "lsp")
    from ..workbench.lsp.server import Server

    Server(corpus or []).start_io()
