"""taxorule merge"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .output import say


def command(folder: Annotated[Path, Argument(metavar="DIR", help="A trained rule folder.")]) -> None:
    """During a git merge or rebase, join both branches' edits of a folder. Retrain afterwards."""
    from ..dsl.merging.merge import merge_branches

    added, removed = merge_branches(folder)
    say(f"Carried over the other branch's edits: {added:,} lines added, {removed:,} removed. Now retrain, and commit.")
