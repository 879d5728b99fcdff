"""taxorule explain"""

import math
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from ..dsl.errors import printable
from .arguments import AsJson, Fields, Rules, content_of
from .output import marked, print_json

_MOST_NEIGHBOURS = 8


def command(
    rules: Rules,
    text: Annotated[str, Argument(help="The document's text, or - for standard input.")] = "-",
    field: Fields = None,
    category: Annotated[list[str] | None, Option(help="Explain only this tag, or its absence; by id or name.")] = None,
    full: Annotated[bool, Option("--full", help="List every rule and cue, and explain ancestors too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say why a text gets each of its tags, and what stops others."""
    from ..corpus.documents.resolving import category_named
    from ..dsl import Tagger
    from ..dsl.tools.explain import explain

    fields = content_of(text, field)
    tagger = Tagger.load(rules)
    taxonomy, renamed = tagger.model.taxonomy, tagger.model.settings.renamed
    result = explain(tagger, fields, [taxonomy.ids[category_named(taxonomy, each, renamed)] for each in category or ()])
    for entry in (*result["tags"], *result["missing"]):
        entry["name"] = taxonomy.names[taxonomy.number[entry["category"]]]
    if as_json:
        print_json(result)
        return

    tags = [tag for tag in result["tags"] if full or category or tag["category"] in result["most_specific"]]
    spans = [span for tag in tags for each in _marked(tag, full) for span in each["spans"]]
    for name, value in fields.items():
        shown = marked(name, value, spans)
        print(f"{printable(name)}: {shown}" if len(fields) > 1 else shown)
    paragraphs = [_tag_lines(tag, full, taxonomy.label) for tag in tags]
    if above := [f"{taxonomy.label(tag['category'])} {tag['score']:.3f}" for tag in result["tags"] if tag not in tags]:
        paragraphs.append([f"With their ancestors: {', '.join(above)}"])
    paragraphs += (_missing_lines(miss, result["most_specific"], full, taxonomy.label) for miss in result["missing"])
    for lines in paragraphs:
        print("\n" + "\n    ".join(map(printable, lines)))
    if not result["tags"] and not category:
        print("\nNo tags.")
    elif tagger.model.settings.model_labelled:
        print("\nThese rules were learned from a model's labels, so a score says how often that model would agree.")


def _rule(rule: dict[str, Any]) -> str:
    confidence = f" @{rule['confidence']:g}" if rule.get("confidence") else ""
    return f"{rule['text']}{confidence}  {rule['file']}:{rule['line']}"


def _marked(tag: dict[str, Any], full: bool) -> list[dict[str, Any]]:
    """The rules, and the cues that are named and speak for the tag."""
    movers = tag["account"]["movers"] + tag["account"]["rest"] * full if tag["account"] else []
    return tag["reasons"]["rules"] + [mover["cue"] for mover in movers if mover["cue"] and mover["log_odds"] > 0]


def _tag_lines(tag: dict[str, Any], full: bool, named: Callable[[str], str]) -> list[str]:
    lines = [f"{named(tag['category'])}  {tag['score']:.3f}  {tag['region'] or ''}".rstrip()]
    lines += _account_lines(tag, full, named) + _vote(tag)
    if tag["reasons"]["lifted_by"]:
        lines.append(f"lifted by {named(tag['reasons']['lifted_by'])}")
    if tag["never"]:
        lines.append(f"Cues alone hold this tag. To stop it, add under its category: {tag['never']}")
    return lines


def _account_lines(entry: dict[str, Any], full: bool, named: Callable[[str], str]) -> list[str]:
    """The rule that proposed a category, and what moved its log-odds from there."""
    if not (account := entry["account"]):
        return []
    reasons, lines = entry["reasons"], []
    others = [rule for rule in reasons["rules"] if rule != account["rule"] and (full or not reasons["log_odds"])]
    for rule in filter(None, [account["rule"], *others]):
        owner = "" if rule["category"] == entry["category"] else f" of {named(rule['category'])}"
        lines.append(f"{'also' if lines else 'proposed'} by the rule{owner} {_rule(rule)}")
    lines += dict.fromkeys(f'reading "{slip["typed"]}" as "{slip["read_as"]}"' for slip in reasons["slips"])
    if reasons["log_odds"] and (rule := account["rule"]):
        start, is_own = 1 / (1 + math.exp(-account["start"])), rule["category"] == entry["category"]
        if not is_own or abs(start - (rule["confidence"] or 1)) >= 0.005:
            lines.append(f"which starts this {'category' if is_own else 'ancestor'} at {start:.2f}")
    for mover in account["movers"] + account["rest"] * full:
        place = f"  {mover['cue']['file']}:{mover['cue']['line']}" if mover["cue"] else ""
        lines.append(f"{_move(mover['log_odds'])} {mover['what']}{place}")
    if not full and round(together := sum(mover["log_odds"] for mover in account["rest"]), 2):
        rest = account["rest"]
        things = f"{len(rest)} smaller things together" if len(rest) > 1 else rest[0]["what"]
        lines.append(f"{_move(together)} {things}")
    if full and (parts := reasons["log_odds"]):
        lines.append(f"log-odds {sum(parts.values()):+.2f} = " + ", ".join(f"{k} {v:+.2f}" for k, v in parts.items()))
    return lines


def _move(log_odds: float) -> str:
    return f"{'for    ' if log_odds > 0 else 'against'} {log_odds:+.2f}"


def _vote(entry: dict[str, Any]) -> list[str]:
    if not (neighbours := entry["reasons"]["neighbours"]):
        return []
    if entry["reasons"]["before_vote"] == entry["score"]:
        return ["the vote leaves this score as the rule gave it"]
    ids = [each["id"] for each in neighbours if each["in_category"]]
    members = f": {', '.join(ids[:_MOST_NEIGHBOURS])}" if ids else f"; the nearest is {neighbours[0]['id']}"
    return [
        f"the vote took it from {entry['reasons']['before_vote']:.3f} to {entry['score']:.3f}",
        f"{len(ids)} of {len(neighbours)} neighbours are in it{members}",
    ]


def _missing_lines(miss: dict[str, Any], winners: list[str], full: bool, named: Callable[[str], str]) -> list[str]:
    from ..dsl.engine.decisions import HIGHEST_SCORE

    lines = [f"not {named(miss['category'])}", *(f"barred by never {_rule(rule)}" for rule in miss["barred_by"])]
    if miss["reasons"]["rules"] and not miss["barred_by"]:
        lines += _account_lines(miss, full, named)
    elif nearest := miss["nearest_rule"]:
        lines.append(f"nearest rule {_rule(nearest)}")
        lines += (f"the text lacks {term}" for term in nearest["lacks"])
        lines += (f"stopped by {term}" for term in nearest["stopped_by"])
    else:
        lines.append("it has no rule of its own")
    if miss["first_answer"] and miss["score"] is None:
        lines.append(f"it ranks first, at {miss['first_answer']:.3f}, and lacks only a rule that proposes it")
    if miss["score"] is not None and not miss["barred_by"]:
        if (miss["threshold"] or 0) > HIGHEST_SCORE:
            lines.append("only a descendant's tag brings it")
        elif miss["score"] < (miss["threshold"] or 0):
            lines.append(f"its score {miss['score']:.3f} is below its threshold {miss['threshold']:g}")
        else:
            decider = f"the {miss['decision']} decision{', with the second level,' * miss['has_second_level']}"
            has_winner = winners and miss["decision"] in ("single", "first-match")
            outcome = f"chose {', '.join(map(named, winners))}" if has_winner else "passes it over"
            lines.append(f"it scores {miss['score']:.3f}, but {decider} {outcome}")
    return lines + _vote(miss)
