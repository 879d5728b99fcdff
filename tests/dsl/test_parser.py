import random

import pytest

from taxorule.dsl import InputError
from taxorule.dsl.language.parser import parse
from taxorule.dsl.language.printer import category_text, rule_text
from tests.reference import generate


def rules_of(text):
    return [rule_text(rule) for kind, rule, _ in parse(f"category x\n{text}", "f") if kind == "rule"]


def faults_of(text):
    with pytest.raises(InputError) as refusal:
        parse(text, "f.rules")
    return refusal.value


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("a | b ^ ¬c", ["(a | (b ^ ¬c))"]),
        ("(a) or\n(b) @0.5 OR\n(c) |", ["(a)", "(b) @0.5", "(c)"]),
        ("a and\n\n  # why\n not\n b", ["(a ^ ¬b)"]),
        ("(prime\n rate or\n b)", ['("prime rate" | b)']),
        ("near east ^ test ban", ['("near east" ^ "test ban")']),
        ("NEVER again\nnever-ending ^ never ^ category", ["never (again)", '("never ending" ^ "never" ^ "category")']),
        ('"and" ^ "a # b" ^ "say \\"or\\""', ['("and" ^ "a b" ^ "say or")']),
        ("o'brien ^ 3.5 ^ e-mail*", ['(o\'brien ^ 3.5 ^ "e mail*")']),
        ("¬¬a ^ ~(!b) @ .5", ["(a ^ b) @0.5"]),
        ("(a)#note", ["(a)"]),
    ],
)
def test_spellings(text, rules):
    assert rules_of(text) == rules


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        ("(C++ ^ b)", "symbol", 3),
        ("learn C#", "symbol", 8),
        ("U.S. ^ b", "symbol", 4),
        ("a ^ -b", "symbol", 5),
        ("a_b", "symbol", 2),
        ("banks’", "symbol", 6),
        ("'prime rate'", "curly-quote", 1),
        ('a ^ "b', "unclosed-quote", 5),
        ("(a ^ (b)", "unclosed-bracket", 1),
        ("a)", "unopened-bracket", 2),
        ("a ^", "missing-term", 3),
        ("a ^ ^ b", "missing-term", 5),
        ("()", "missing-term", 2),
        ("or b", "missing-term", 1),
        ("never", "missing-term", 1),
        ("(a) (b)", "missing-operator", 5),
        ("a not b", "missing-operator", 3),
        ("a @0", "confidence", 3),
        ("a @nan", "confidence", 3),
        ("a @0,5", "confidence", 3),
        ("(a @0.5)", "confidence", 4),
        ("never a @0.5", "confidence", 9),
        ("category", "category-name", 1),
        ("category a b", "category-name", 10),
        ("category 1.5", "category-name", 10),
        ('category ""', "category-name", 10),
        ("a " * 101, "long-phrase", 1),
    ],
)
def test_a_fault_has_its_place_and_a_fix(text, code, column):
    (fault,) = faults_of(f"category x\n{text}\ncategory y\n").diagnostics
    assert (fault.code, fault.line, fault.column) == (code, 2, column)
    assert fault.fix


def test_all_faults_are_reported_at_once():
    text = "oil\ncategory x\n(a ^ b\n(c) @7\n(d ^ ^ e)\nfine\nf ^\nnever g%\n"
    assert [fault.line for fault in faults_of(text).diagnostics] == [1, 3, 4, 5, 7, 8]


def test_the_message():
    assert str(faults_of("category x\n    (“prime rate” ^ cut)")) == (
        "f.rules:2:6: error[curly-quote]: “ is not a quotation mark here\n"
        "    2 |     (“prime rate” ^ cut)\n"
        '      |      ^ write "prime rate"'
    )


def test_a_message_cannot_steer_a_terminal():
    assert "\x1b" not in str(faults_of("category x\na\x1b[2Jb"))


@pytest.mark.parametrize(
    "category", ["and", "Category", 'a "b" \\', "TCP/IP", "a#b", "47.21", "北京", "-1", "x\u2028y"]
)
def test_any_id_can_be_written(category):
    assert parse(f"category {category_text(category)}", "f")[0].value == category


def test_printed_rules_parse_back():
    rng = random.Random(0)
    printed = rules_of("\n".join(generate.written(generate.placed_rule(rng), rng) for _ in range(300)))
    assert len(printed) == 300
    assert rules_of("\n".join(printed)) == printed


def test_any_text_is_parsed_or_refused_in_place():
    rng = random.Random(0)
    pieces = [
        *'()"@#^|¬*?\\-+.:=/[]{},$\n\n\n   \t\x0b\x85\u2028',
        "a",
        "or",
        "not",
        "never",
        "category",
        "0.5",
        "+1 ",
        "`",
        "near/2(",
        "title:",
        "$a",
        "test ",
        "reject ",
        "cue",
        "北",
    ]
    outcomes = set()
    for _ in range(6000):
        text = "category x\n" + "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        try:
            outcomes.add(bool(parse(text, "f")))
        except InputError as error:
            assert all(2 <= fault.line <= text.count("\n") + 1 and fault.column >= 1 for fault in error.diagnostics)
            outcomes.add(False)
    assert outcomes == {True, False}
