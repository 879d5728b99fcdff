"""One self-contained page that shows what a rule set does on a corpus."""

from pathlib import Path
from typing import Any

import orjson


def report_page(data: dict[str, Any]) -> bytes:
    """People's text reaches the page only as JSON with no `<` in it, and the script shows it only as text."""
    page, script = (Path(__file__).with_name(name).read_bytes() for name in ("page.html", "page.js"))
    return page.replace(b"/*SCRIPT*/", script).replace(b"/*DATA*/", orjson.dumps(data).replace(b"<", b"\\u003c"))
