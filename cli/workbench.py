"""taxorule workbench"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import Corpora
from .columns import with_column_options
from .output import say


@with_column_options
def command(
    rules: Annotated[Path, Argument(exists=True, file_okay=False, help="A rule folder.")],
    corpora: Corpora,
    listen: Annotated[
        str, Option(metavar="HOST:PORT", help="On loopback. Port 0 is the last one, or any.")
    ] = "127.0.0.1:0",
    *,
    columns: Any,
) -> None:
    """Look at rules beside documents in your browser, edit them, and correct labels."""
    from ..dsl.native.jit import stop_interpreting
    from ..workbench.bench import Bench
    from ..workbench.web.address import listener_for
    from ..workbench.web.server import serve

    def announce(address: str) -> None:
        say("Open this address in your browser. Ctrl+C stops the workbench, and keeps your unsaved changes.")
        print(address, flush=True)

    stop_interpreting()
    listener, token = listener_for(rules, listen)
    with listener:
        serve(Bench(rules, corpora, columns, say, with_draft=True), listener, token, announce)
