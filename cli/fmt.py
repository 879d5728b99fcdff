"""taxorule fmt"""

from typing import Annotated

from typer import Option

from .arguments import AsJson, RuleFiles
from .findings import finish


def command(
    rules: RuleFiles,
    check: Annotated[bool, Option("--check", help="Change nothing, and fail if a file would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Lay rule files out in the one standard way."""
    from ..dsl import Diagnostic, InputError
    from ..dsl.files import encoded_like, write_atomically
    from ..dsl.tools.formatter import misformatted

    try:
        changes = misformatted(rules)
    except InputError as error:
        finish(error.diagnostics, as_json, "Nothing was changed.", files=[])
    findings = []
    for file, text in changes.items():
        if check:
            findings.append(Diagnostic("format", "this file is not formatted", str(file), fix="run taxorule fmt"))
        else:
            write_atomically(file, encoded_like(file, text))
    finish(
        findings,
        as_json,
        f"Files {'to change' if check else 'changed'}: {len(changes)}.",
        files=list(map(str, changes)),
    )
