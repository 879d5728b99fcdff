"""taxorule report"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import Corpora, Rules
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
    """Write one page, which works offline, of what the rules do on a labelled corpus."""
    from ..dsl.folder.generated import CORRECTIONS_FILE
    from ..dsl.io.files import write_atomically
    from ..dsl.tagging.loading import load_rule_set
    from ..trainer.corpus.corrections import Corrections
    from ..trainer.corpus.documents import read_documents
    from ..trainer.corpus.resolving import Resolver
    from ..trainer.report import report_page
    from ..trainer.report.content import report_content

    rule_set = load_rule_set(rules)
    resolver = Resolver(rule_set.taxonomy, renamed=rule_set.settings.renamed)
    documents, trained_on = (
        [
            each
            for each in resolver.resolve(
                Corrections(rules / CORRECTIONS_FILE).apply(read_documents(paths, columns, say))
            )
            if each.labels is not None
        ]
        for paths in (corpora, training or [])
    )
    write_atomically(
        out, report_page(report_content(rule_set, rules if rules.is_dir() else None, documents, trained_on))
    )
    say(f"Wrote {out}. It holds text from the corpus.")
