"""How `check`, `test`, `fmt` and `import` report what they found."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NoReturn

from typer import Exit

from .output import print_json, say

if TYPE_CHECKING:
    from ..dsl import Diagnostic


def finish(findings: Sequence["Diagnostic"], as_json: bool, summary: str, **facts: Any) -> NoReturn:
    """Exits with 1 if there are any."""
    if as_json:
        print_json({**facts, "findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            print(finding)
        say(summary)
    raise Exit(1 if findings else 0)
