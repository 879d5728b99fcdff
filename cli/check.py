"""taxorule check"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..dsl.errors import InputError
from .arguments import AsJson, RuleFiles
from .columns import with_column_options
from .output import finish, say


@with_column_options
def command(
    rules: RuleFiles,
    corpus: Annotated[list[Path] | None, Option(help="Also find rules that never fire, or mostly misfire.")] = None,
    as_json: AsJson = False,
    *,
    columns: Any,
) -> None:
    """Find errors, contradictions, duplicates and other rules that cannot be what was meant."""
    from ..corpus.documents.reading import read_documents
    from ..corpus.evaluation.misfires import misfires
    from ..dsl.editing.moves import move_findings
    from ..dsl.folder.project import Project
    from ..dsl.tools.check import check

    try:
        project = Project(rules)
        documents = read_documents(corpus, columns, say) if corpus else None
        findings = check(project, (lambda rule_set: misfires(rule_set, project.base, documents)) if documents else None)
        findings += move_findings(rules, project.taxonomy) if project.taxonomy else []
    except InputError as error:
        findings = error.diagnostics
    finish(findings, as_json, f"Findings: {len(findings):,}.")
