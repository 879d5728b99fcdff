"""taxorule explain"""

import sys
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from .arguments import AsJson, Rules
from .output import print_json

_MOST_CUES = 8


def command(
    rules: Rules,
    text: Annotated[str, Argument(help="The document's text, or - for standard input.")] = "-",
    field: Annotated[list[str] | None, Option(metavar="NAME=TEXT", help="A named field, such as title.")] = None,
    category: Annotated[list[str] | None, Option(help="Explain only this tag, or its absence.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say why a text gets each of its tags, and what stops others."""
    from ..dsl.loading import load_rule_set
    from ..dsl.tools.explain import explain

    if any("=" not in pair for pair in field or ()):
        raise BadParameter("--field takes NAME=TEXT")
    fields = {name.casefold(): value for name, _, value in (pair.partition("=") for pair in field or ())}
    fields["text"] = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    result = explain(load_rule_set(rules), fields, category or ())
    if as_json:
        print_json(result)
        return
    from ..dsl.errors import printable

    reasons = [each for tag in result["tags"] for each in tag["reasons"]["rules"] + tag["reasons"]["cues"][:_MOST_CUES]]
    spans = [span for each in reasons if each.get("log_odds", 1) > 0 for span in each["spans"]]
    marks = ("\x1b[1;4m", "\x1b[0m") if sys.stdout.isatty() else ("«", "»")
    for name, value in fields.items():
        pieces = _cut(value, [(span["start"], span["end"]) for span in spans if span["field"] == name])
        shown = "".join(
            f"{marks[0]}{printable(piece)}{marks[1]}" if i % 2 else printable(piece) for i, piece in enumerate(pieces)
        )
        print(f"{printable(name)}: {shown}" if len(fields) > 1 else shown)
    for lines in (*map(_tag_lines, result["tags"]), *map(_missing_lines, result["missing"])):
        print("\n" + "\n    ".join(map(printable, lines)))
    if not result["tags"] and not category:
        print("\nNo tags.")


def _cut(text: str, spans: list[tuple[int, int]]) -> list[str]:
    """Pieces that are in turn outside and inside the spans."""
    cuts = [0]
    for start, end in sorted(spans):
        if len(cuts) > 1 and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _rule(rule: dict[str, Any]) -> str:
    confidence = f" @{rule['confidence']:g}" if rule.get("confidence") else ""
    return f"{rule['text']}{confidence}  {rule['file']}:{rule['line']}"


def _tag_lines(tag: dict[str, Any]) -> list[str]:
    reasons = tag["reasons"]
    lines = [
        f"{tag['category']}  {tag['score']:.3f}  {tag['region'] or ''}".rstrip(),
        *(f"rule {_rule(rule)}" for rule in reasons["rules"]),
    ]
    lines += (
        f"cue {cue['log_odds']:+.2f} {cue['term']}  {cue['file']}:{cue['line']}" for cue in reasons["cues"][:_MOST_CUES]
    )
    if len(reasons["cues"]) > _MOST_CUES:
        lines.append(f"and {len(reasons['cues']) - _MOST_CUES} weaker cues")
    if parts := reasons["log_odds"]:
        lines.append(f"log-odds {sum(parts.values()):+.2f} = " + ", ".join(f"{k} {v:+.2f}" for k, v in parts.items()))
    lines += _vote(reasons["neighbours"])
    if reasons["lifted_by"]:
        lines.append(f"lifted by {reasons['lifted_by']}")
    if tag["never"]:
        lines.append(f"Cues alone hold this tag. To stop it, add under its category: {tag['never']}")
    return lines


def _vote(neighbours: list[dict[str, Any]]) -> list[str]:
    ids = [each["id"] for each in neighbours if each["in_category"]]
    line = f"{len(ids)} of {len(neighbours)} neighbours are in it" + f": {', '.join(ids[:_MOST_CUES])}" * bool(ids)
    return [line] if neighbours else []


def _missing_lines(miss: dict[str, Any]) -> list[str]:
    lines = [f"not {miss['category']}", *(f"barred by never {_rule(rule)}" for rule in miss["barred_by"])]
    if nearest := miss["nearest_rule"]:
        lines.append(f"nearest rule {_rule(nearest)}")
        lines += (f"the text lacks {term}" for term in nearest["lacks"])
        lines += (f"stopped by {term}" for term in nearest["stopped_by"])
    else:
        lines.append("it has no rule")
    if miss["score"] is not None and not miss["barred_by"]:
        if (miss["threshold"] or 0) > 1:
            lines.append("only a descendant's tag brings it")
        elif miss["score"] < (miss["threshold"] or 0):
            lines.append(f"its score {miss['score']:.3f} is below its threshold {miss['threshold']:g}")
        else:
            decider = f"the {miss['decision']} decision{', with the second level,' * miss['has_second_level']}"
            lines.append(f"it scores {miss['score']:.3f}, but {decider} passes it over")
    return lines + _vote(miss["neighbours"])
