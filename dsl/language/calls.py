"""The operators on occurrences, and what each takes."""

from typing import NamedTuple

from .syntax import And, Call, Expression, Not, Or, operands_of, parts_of

LARGEST_NUMBER = 100_000


class Signature(NamedTuple):
    least_number: int | None
    """None if it takes no number."""
    operands: int | None
    """None for two or more."""
    example: str


SIGNATURES = {
    "near": Signature(0, 2, "near/3(a, b)"),
    "before": Signature(0, 2, "before/3(a, b)"),
    "sentence": Signature(None, None, "sentence(a, b)"),
    "outside": Signature(None, 2, 'outside(york, "new york")'),
    "times": Signature(1, 1, "times/3(a | b)"),
    "atleast": Signature(1, None, "atleast/2(a, b, c)"),
}


def fault_in_calls(expression: Expression) -> tuple[str, str] | None:
    """A message and a fix for the first call whose operands do not suit it. Lists must have been filled in."""
    for call in parts_of(expression):
        if not isinstance(call, Call):
            continue
        wanted, count = SIGNATURES[call.name].operands, len(call.operands)
        fix = f"write it like {SIGNATURES[call.name].example}"
        if call.name == "atleast":
            if (choices := len(choices_of(call))) < call.number:
                return f"atleast/{call.number} has only {choices} to choose from", fix
        elif count != wanted and (wanted or count < 2):
            return f"{call.name} takes {wanted or '2 or more'} between commas, not {count}", fix
        elif call.name != "times" and not all(map(_has_places, call.operands)):
            return f"inside {call.name}, ^ and ¬ have no place in the text", "use terms, |, and other such operators"
    return None


def choices_of(call: Call) -> tuple[Expression, ...]:
    """What `atleast` counts: its operands, or the alternatives of its only one, such as a list."""
    only = call.operands[0]
    return operands_of(only) if len(call.operands) == 1 and isinstance(only, Or) else call.operands


def _has_places(expression: Expression) -> bool:
    if isinstance(expression, And | Not):
        return False
    return isinstance(expression, Call) or all(map(_has_places, operands_of(expression)))
