"""taxorule report"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import Corpora, Rules, check_out
from .columns import with_column_options
from .output import say


@with_column_options
def command(
    rules: Rules,
    corpora: Corpora,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("report.html"),
    training: Annotated[list[Path] | None, Option(metavar="CORPUS", help="Shown beside CORPUS for each rule.")] = None,
    *,
    columns: Any,
) -> None:
    """Write one page, which works offline, of what the rules do on a corpus."""
    from ..dsl.io.files import write_atomically
    from ..workbench.bench import Bench
    from ..workbench.web.page import page_of
    from ..workbench.web.report import snapshot

    check_out(out, (), [*corpora, *(training or ())], rules)
    bench, other = Bench(rules, corpora, columns, say), Bench(rules, training, columns, say) if training else None
    write_atomically(out, page_of(snapshot(bench, other)))
    say(f"Wrote {out}. It holds text from the corpus.")
