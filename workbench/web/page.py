"""Puts the page together as one file, which loads nothing."""

import base64
import hashlib
import re
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import orjson

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import\s[^;]*?"\./([\w.]+)";\n', re.MULTILINE)


def page_of(snapshot: dict[str, Any] | None) -> bytes:
    """The report's page, or without a snapshot the workbench's.

    People's text reaches it only as JSON with no `<` in it, and the script shows that only as text.
    """
    script, style = _script().encode(), (_STATIC / "page.css").read_text("utf-8").encode()
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    parts = {
        b"POLICY": (policy + "; connect-src 'self'" * (snapshot is None)).encode(),
        b"STYLE": style,
        b"SCRIPT": script,
        b"DATA": orjson.dumps(snapshot, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", b"\\u003c"),
    }
    page = (_STATIC / "page.html").read_bytes()
    for name, part in parts.items():
        page = page.replace(b"/*" + name + b"*/", part, 1)
    return page


def _script() -> str:
    """The modules as one, each after those that it imports. So no two may have a top-level name in common."""
    modules = {file.name: file.read_text("utf-8") for file in sorted(_STATIC.glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in modules.items()}).static_order()
    return "".join(_IMPORT.sub("", modules[name]) for name in order)


def _digest(content: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}'"
