"""taxorule check"""

from pathlib import Path
from typing import Annotated

from typer import Option

from .arguments import AsJson, RuleFiles
from .findings import finish


def command(
    rules: RuleFiles,
    corpus: Annotated[list[Path] | None, Option(help="Also find rules that never fire, or mostly misfire.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find errors, contradictions, duplicates and other rules that cannot be what was meant."""
    from ..dsl import InputError
    from ..dsl.folder.reader import base_of, read_rule_set
    from ..dsl.tools.check import check
    from ..trainer.corpus.documents import read_documents
    from ..trainer.misfires import misfires
    from ..trainer.output.moves import move_findings

    try:
        rule_set = read_rule_set(rules)
        base = base_of(rules)
        findings = check(rule_set, base, misfires(rule_set, base, read_documents(corpus)) if corpus else ())
        findings += move_findings(rules, rule_set.taxonomy)
    except InputError as error:
        findings = error.diagnostics
    finish(findings, as_json, f"Findings: {len(findings):,}.")
