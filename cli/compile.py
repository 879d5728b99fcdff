"""taxorule compile"""

from pathlib import Path
from typing import Annotated

from typer import Option

from .arguments import Rules
from .output import say


def command(rules: Rules, out: Annotated[Path, Option(metavar="FILE", help="The bundle to write.")]) -> None:
    """Compile rules into one checksummed file that loads at once, and print its revision."""
    from ..dsl.bundle.codec import load_bundle
    from ..dsl.tagging.loading import bundle_of, write_bundle

    data = bundle_of(rules)
    revision = load_bundle(data, str(out)).revision
    write_bundle(data, out)
    say(f"Wrote {len(data):,} bytes to {out}.")
    print(revision)
