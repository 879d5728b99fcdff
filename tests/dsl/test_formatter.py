import random
import re

import pytest

from taxorule.dsl.language.parser import parse
from taxorule.dsl.language.printer import NOTATIONS
from taxorule.dsl.tools.formatter import formatted
from tests.reference import generate

MESSY = """

# About x.
Category   x # the id
(a and  not b )or
$l= a|
b
NEVER   near/3 ( a ,
# between
 title:b
)   # why


  +1.5   "a # b"   # cue
TEST  NOT  title: "T"   "t"
c @ 0.50
# About y.
category y"""
TIDY = """# About x.
category x  # the id
    (a & ~b)
    $l = a |
        b
    never near/3(a,
        # between
        title:b
    )  # why

    +1.5 "a # b"  # cue
    test not title:"T" "t"
    c @0.50

# About y.
category y
"""


def meaning(text):
    return [
        (kind, getattr(value, "expression", value), getattr(value, "confidence", 0))
        for kind, value, _ in parse(text, "f")
    ]


def test_the_layout():
    assert formatted(MESSY, "f", NOTATIONS["ascii"]) == TIDY


@pytest.mark.parametrize("seed", range(30))
def test_formatting_is_idempotent_and_keeps_comments_and_meaning(seed):
    rng, lines = random.Random(seed), ["category a"]
    for i in range(25):
        rule = generate.written(generate.placed_rule(rng), rng)
        line = rng.choice(
            [rule, f"{rule} @0.5", f"never {rule}", f"reject ({rule})", f"$l{i} = {rule}", f"category c{i}", "", ""]
        )
        lines.append(rng.choice(["", " ", "\t"]) + line + rng.choice(["", "", f" #note {i} "]))
    text, notation = "\n".join(lines), NOTATIONS[rng.choice(list(NOTATIONS))]
    once = formatted(text, "f", notation)
    assert formatted(once, "f", notation) == once
    assert meaning(once) == meaning(text)
    assert re.findall(r"#.*\S", once) == re.findall(r"#.*\S", text)
