"""The one way in which bad input is described and shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault: where it is, what it is, and what to do. Lines and columns count from 1; 0 is unknown."""

    code: str
    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    fix: str = ""
    source: str = ""
    """The text of the line, to be shown with a caret under the column."""
    severity: str = "error"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        lines = [f"{place}{': ' if place else ''}{self.severity}[{self.code}]: {self.message}"]
        if self.source:
            skipped = max(0, self.column - _EXCERPT_WIDTH // 2) if len(self.source) > _EXCERPT_WIDTH else 0
            lines.append(f"{self.line:5} | {self.source[skipped : skipped + _EXCERPT_WIDTH]}")
            lines.append(f"      | {' ' * (self.column - 1 - skipped)}^ {self.fix}".rstrip())
        elif self.fix:
            lines.append(f"    {self.fix}")
        return "\n".join(map(printable, lines))


class InputError(ValueError):
    """Input that cannot be used, with every fault that was found in it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def input_error(code: str, message: str, file: Path | str = "", line: int = 0, fix: str = "") -> InputError:
    """The error for one fault."""
    return InputError(Diagnostic(code, message, str(file), line, fix=fix))


def printable(text: str) -> str:
    """Put a space for each character that could end a line or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    """A fix that offers the known name nearest to a misspelt one, if any is near."""
    close = get_close_matches(name, list(known), n=1)
    return f'did you mean "{close[0]}"?' if close else otherwise
