"""taxorule fmt"""

from typing import Annotated

from typer import Context, Option

from ..dsl.errors import Diagnostic, InputError
from .arguments import AsJson, RuleFiles
from .output import finish


def command(
    context: Context,
    rules: RuleFiles,
    check: Annotated[bool, Option("--check", help="Change nothing, and fail if a file would change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Lay rule files out in the one standard way."""
    from ..dsl.editing.recovery import writing
    from ..dsl.folder.layout import folder_of_file
    from ..dsl.io.files import encoded_like, write_atomically
    from ..dsl.tools.formatter import misformatted

    if not check and rules.exists():
        context.with_resource(writing(rules if rules.is_dir() else folder_of_file(rules) or rules.parent))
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
    summary = f"Files {'to change' if check else 'changed'}: {len(changes)}."
    finish(findings, as_json, summary, files=list(map(str, changes)))
