"""What a category's name says that the category is about."""

import re

# What a name leaves out runs to the end of its brackets or its clause.
_EXCEPTION = re.compile(
    r"\b(?:except(?:ing)?|excluding|excl\b|other than|but not|not including|außer|ausgenommen|sauf|à l['’]exc\w+"
    r"|excepto|eccetto|exceto|behalve|paitsi|whether or not|(?<=\w )nor)\b(?:[^()\[\];]|\([^()]*\))*",
    re.IGNORECASE,
)
_RESIDUAL = re.compile(
    r"(?i:\b(?:not (?:elsewhere|otherwise) (?:classified|specified)(?: or included)?|unspecified"
    r"|sonstige[nrs]?|übrige[nrs]?"
    r"|n\. ?e\. ?[cs]|n\. ?o\. ?s|a\. ?n\. ?g|n\. ?c\. ?a)\b\.?)|\b(?:NEC|NOS|NES)\b(?<!^...)|,\s*(?:nec|nes|nos)$"
)


def subject_of(name: str) -> str:
    """A name without what it excludes, and without wording such as "n.e.c." that only marks a remainder."""
    subject = _RESIDUAL.sub("", _EXCEPTION.sub("", name))
    return " ".join(re.sub(r"\(\W*\)|\[\W*\]", "", subject).split()).strip(" ,;:-") or name
