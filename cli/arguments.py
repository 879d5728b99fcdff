"""Arguments and options that several commands share."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option


def _within_limit(top: int | None) -> int | None:
    from ..dsl.engine.decisions import MOST_RANKED

    if top is not None and not 1 <= top <= MOST_RANKED:
        raise BadParameter(f"{top} is not from 1 to {MOST_RANKED:,}")
    return top


def _no_bundle(path: Path) -> Path:
    from ..dsl.bundle.container import MAGIC

    with contextlib.suppress(OSError):  # the command says what is wrong with such a file
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(MAGIC)) == MAGIC:
                    raise BadParameter("this is a bundle; give the rule folder that it was compiled from")
    return path


Rules = Annotated[Path, Argument(metavar="RULES", help="A rule folder, a .rules file or a bundle.")]
RuleFiles = Annotated[Path, Argument(metavar="RULES", help="A rule folder or a .rules file.", callback=_no_bundle)]
Corpora = Annotated[list[Path], Argument(metavar="CORPUS...", help="Labelled documents.")]
Documents = Annotated[Path, Argument(metavar="DOCUMENTS", help="A file of documents, or - for standard input.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
MinScore = Annotated[float, Option(min=0, max=1, help="Drop tags that score lower.")]
MostSpecific = Annotated[bool, Option("--most-specific", help="Drop the ancestors of other tags.")]
WithReasons = Annotated[bool, Option("--reasons", help="Say why each tag was given.")]
WithBoundary = Annotated[bool, Option("--boundary", help="Also list the doubtful categories that were not tagged.")]
WithNames = Annotated[bool, Option("--names", help="Give each tag's name and path.")]
Top = Annotated[
    int | None, Option(metavar="K", callback=_within_limit, help="Also rank the K likeliest labels, tagged or not.")
]
Within = Annotated[
    str | None, Option(metavar="CATEGORY", help="The documents are known to belong at or under this category.")
]
Fields = Annotated[list[str] | None, Option(metavar="NAME=TEXT", help="A named field, such as title.")]
Jobs = Annotated[int | None, Option(min=1, help="Threads; by default one a core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]


def content_of(text: str, fields: list[str] | None) -> dict[str, str]:
    """A document from the command line. Its text comes from standard input if it is a dash."""
    if any("=" not in pair for pair in fields or ()):
        raise BadParameter("--field takes NAME=TEXT")
    named = {name.casefold(): value for name, _, value in (pair.partition("=") for pair in fields or ())}
    return named | {"text": sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text}


def check_out(out: Path | None, suffixes: tuple[str, ...], inputs: list[Path], rules: Path) -> None:
    """Refuse an output that would replace an input or a part of the rules. With no suffixes, any will do."""
    from ..dsl.folder.layout import is_part_of

    if not out:
        return
    if out.is_dir() or (suffixes and out.suffix.lower() not in suffixes):
        raise BadParameter(f"--out names a {' or '.join(suffixes)} file" if suffixes else "--out names a file")
    sources = [Path("/dev/stdin") if each == Path("-") else each for each in inputs]
    places = [place for place in (out, *out.resolve().parents) if place.exists()]
    if any(source.samefile(place) for source in sources if source.exists() for place in places):
        raise BadParameter("--out would change an input")
    if is_part_of(rules, out):
        raise BadParameter("--out would change the rules")
