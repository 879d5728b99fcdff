"""The figures on a learned rule's line."""

import re

from ..language.outline import Item

MEASURES = re.compile(
    r"# (?:(?:precision|agreement) (?P<precision>[01]\.\d\d)|from its name|catch-all), support (?P<support>\d+)"
    r"(?P<model>, model-labelled)?"
)


def measures_text(tp: int, fp: int, is_model_labelled: bool, without_share: str = "") -> str:
    """Against a model's labels, the share of right matches is only agreement. `without_share` stands in for it."""
    share = without_share or f"{'agreement' if is_model_labelled else 'precision'} {tp / (tp + fp):.2f}"
    return f"# {share}, support {tp}" + ", model-labelled" * (is_model_labelled and tp + fp > 0)


def is_model_labelled(item: Item) -> bool:
    return bool((found := MEASURES.match(item.comment)) and found["model"])


def importance(item: Item) -> float:
    """A rule's support times its precision, as its line gives them."""
    found = MEASURES.match(item.comment)
    return int(found["support"]) * float(found["precision"] or 0) if found else 0.0


def restate(item: Item, confidence: float | None, measures: str | None) -> None:
    """Give a rule's line a new confidence and measures, or take its measures away. All else on it stays."""
    note = MEASURES.sub("", item.comment, 1).strip() if MEASURES.match(item.comment) else item.comment
    if measures is None and note == item.comment:
        return
    code = item.lines[-1].rstrip().removesuffix(item.comment).rstrip()
    if confidence is not None:
        code = re.sub(r"@\s*[0-9.eE-]+(?=[^@]*$)", f"@{confidence:g}", code)
        item.value = item.value._replace(confidence=confidence)
    note = note if not note or note.startswith("#") else f"# {note.lstrip(',;:- ')}"
    item.comment = "  ".join(filter(None, (measures, note)))
    item.lines[-1] = f"{code}  {item.comment}".rstrip()
