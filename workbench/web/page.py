"""Puts the page together as one file, which loads nothing."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import orjson

_SCRIPTS = "core documents labels coding overview category editor text queue changes snapshot main"


def page_of(snapshot: dict[str, Any] | None) -> bytes:
    """The report's page, or without a snapshot the workbench's.

    People's text reaches it only as JSON with no `<` in it, and the script shows that only as text.
    """
    folder = Path(__file__).with_name("static")
    script = b"".join((folder / f"{name}.js").read_bytes() for name in _SCRIPTS.split()).replace(b"\r", b"")
    style = (folder / "page.css").read_bytes().replace(b"\r", b"")
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    parts = {
        b"POLICY": (policy + "; connect-src 'self'" * (snapshot is None)).encode(),
        b"STYLE": style,
        b"SCRIPT": script,
        b"DATA": orjson.dumps(snapshot).replace(b"<", b"\\u003c"),
    }
    page = (folder / "page.html").read_bytes()
    for name, part in parts.items():
        page = page.replace(b"/*" + name + b"*/", part, 1)
    return page


def _digest(content: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}'"
