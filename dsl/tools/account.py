"""The short account of a score: the rule that proposed the category, and the few things that moved it most."""

import math
from collections.abc import Container
from typing import Any

from ..folder.taxonomy import Taxonomy
from ..tagging.reasons import FiredRule, Reasons, plain

_MOST_MOVERS, _LEAST_MOVE = 4, 0.25  # in log-odds

# What the scorer's features stand for. The confidence is where the account starts, and each cue has its own line.
_MEANINGS = {
    "more_rules": "more of its rules fired",
    "repeats": "the text repeats its rules' terms",
    "in_passing": "the text mentions its rules' terms only in passing",
    "length": "the text is long",
    "bias": "the category's base rate",
    "claim": "the rule's confidence stands, as a person set it or the text has little else",
    "inherited": "none of its own rules fired",
    "rule": "one of its rules fired",
    "rivals": "other categories compete",
    "sibling": "the evidence for its siblings",
    **dict.fromkeys(
        ("descendant", "descendant_strength", "descendant_rules", "descendants", "child"),
        "the evidence for its descendants",
    ),
    **dict.fromkeys(("parent", "grandparent", "parent_cues", "grandparent_cues"), "the evidence for its ancestors"),
}


def account_of(
    reasons: Reasons,
    parts: dict[str, float],
    category: int,
    taxonomy: Taxonomy,
    scores: dict[int, float],
    tied: Container[tuple[str, int]],
) -> dict[str, Any] | None:
    """None where neither a rule nor the scorer spoke. `start`, the movers and `rest` add up to the log-odds.

    `parts` are the scorer's for the category, and `scores` those of all categories. `tied` has the file and
    line of each tied cue.
    """
    own = [rule for rule in reasons.rules if rule.category == taxonomy.ids[category]]
    leader = max(own or reasons.rules, key=lambda rule: _claim(rule, taxonomy, scores), default=None)
    if not (leader or parts):
        return None
    # With a descendant's rule for a start, the bias and that descendant's evidence are one fact to a reader.
    of_descendant = ("bias", "descendant", "descendant_strength", "descendant_rules")
    starting = ("confidence",) if own or not leader else of_descendant
    if own and leader and leader.confidence and leader.confidence < 1 and "claim" in parts:
        # A gated scorer weighs the confidence too, which a reader can take as part of the base rate.
        stated = math.log(leader.confidence / (1 - leader.confidence))
        parts = parts | {"confidence": stated, "bias": parts["bias"] + parts["confidence"] - stated}
    start, moves = sum(parts.get(feature, 0.0) for feature in starting), dict[str, float]()
    for feature, part in parts.items():
        if feature not in starting and (meaning := _MEANINGS.get(feature.removeprefix("damped_"))):
            moves[meaning] = moves.get(meaning, 0.0) + part
    prominence = sum(moves.pop(_MEANINGS[feature], 0.0) for feature in ("repeats", "in_passing"))
    moves[_MEANINGS["repeats" if prominence > 0 else "in_passing"]] = prominence
    if rival := _rival(category, taxonomy, scores):
        moves[f"{rival} competes with it"] = moves.pop(_MEANINGS["rivals"], 0.0)
    if others := [rule.text for rule in own if rule is not leader]:
        listed = ", ".join(others[:3]) + f" and {len(others) - 3} more" * (len(others) > 3)
        moves[f"{listed} fired too"] = moves.pop(_MEANINGS["more_rules"], 0.0)
    movers = [{"what": what, "log_odds": part, "cue": None} for what, part in moves.items()]
    for cue in reasons.cues:
        is_tied = (cue.file, cue.line) in tied
        what = f'the term "{cue.term}" of a rule that fired' if is_tied else f'the cue "{cue.term}"'
        movers.append({"what": what, "log_odds": cue.log_odds, "cue": plain(cue)})
    movers.sort(key=lambda mover: -abs(mover["log_odds"]))
    shown = [mover for mover in movers[:_MOST_MOVERS] if abs(mover["log_odds"]) >= _LEAST_MOVE]
    rest = [mover for mover in movers[len(shown) :] if mover["log_odds"]]
    return {"rule": plain(leader), "start": start, "movers": shown, "rest": rest}


def _claim(rule: FiredRule, taxonomy: Taxonomy, scores: dict[int, float]) -> tuple[bool, float, float]:
    return rule.confidence is None, scores.get(taxonomy.number[rule.category], 0), rule.confidence or 1


def _rival(category: int, taxonomy: Taxonomy, scores: dict[int, float]) -> str | None:
    """The name of the best most specific category that is neither above nor below this one, if it stands out."""
    above = taxonomy.with_ancestors([category])
    others = {c for c, score in scores.items() if score >= 0.2 and c not in above}
    others = {c for c in others if category not in taxonomy.with_ancestors([c])}
    others -= {parent for c in others for parent in taxonomy.parents[c]}
    return taxonomy.names[max(sorted(others), key=scores.__getitem__)] if others else None
