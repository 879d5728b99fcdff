"""Blanks out HTML's markup. Every character keeps its place, so that spans refer to the document as it was given."""

import html
import re

from .characters import APOSTROPHES, is_word_character

FILLER = "\u2060"  # the word joiner, which words pass over

# As in a browser, whatever is never closed runs to the end. So no character is read twice.
_TAG = (
    r"<!(?=--).*?(?:-->|\Z)|<(?P<unseen>script|style|template)(?=[\s>]).*?(?:</(?P=unseen)\s*+>|\Z)"
    r"""|<(?:/?(?P<name>[a-z][^\s/>]*+)|[!?])(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+>?"""
)
_TAGS = re.compile(_TAG, re.IGNORECASE | re.DOTALL)
_REFERENCES = re.compile(r"&#?[a-zA-Z0-9]{1,32};?")
_FILLERS = re.compile(f"{FILLER}++")
_INLINE = re.compile("|[abiqsu]|abbr|big|cite|code|del|em|font|ins|kbd|mark|small|span|strike|strong|sub|tt|var|wbr")
_LINE_BREAKS = ("br", "img", "sup")


def without_markup(text: str) -> str:
    """The text that a browser would show. Blocks end sentences, and tags such as <b> do not split a word."""
    return _REFERENCES.sub(_character, _FILLERS.sub(_spaced, _TAGS.sub(_blank, text.replace("\n", " "))))


def _blank(tag: re.Match[str]) -> str:
    name, length = (tag["name"] or "").lower(), len(tag[0])
    if _INLINE.fullmatch(name):
        return FILLER * length
    return ("" if name in _LINE_BREAKS else "\n\n¶"[:length]).ljust(length)  # the ¶ ends a run of one-character words


def _spaced(fillers: re.Match[str]) -> str:
    """Fillers that join nothing become spaces, which stay out of spans."""
    before = fillers.string[fillers.start() - 1 : fillers.start()]
    after = fillers.string[fillers.end() : fillers.end() + 1]
    joins = before and after and (is_word_character(before) or before == ";")
    return fillers[0] if joins and (is_word_character(after) or after in "&" + APOSTROPHES) else " " * len(fillers[0])


def _character(reference: re.Match[str]) -> str:
    text, length = html.unescape(reference[0]), len(reference[0])
    if text and text in APOSTROPHES:
        return text.rjust(length, FILLER)  # it must touch the letter after it
    return text.ljust(length, " " if text.isspace() else FILLER)
