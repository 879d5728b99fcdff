import csv
import json
import random

import pytest

from taxorule.dsl.exchange.dialects import Unconvertible, convert
from taxorule.dsl.exchange.importing import import_table
from taxorule.dsl.folder.project import Project
from taxorule.dsl.language.printer import expression_text
from taxorule.dsl.tagging.probe import matching_documents
from taxorule.dsl.text.analysis import Analysis
from tests.reference.positional import Page, as_tuples
from tests.shared import SHARED, needs_shared, shared_lines


@pytest.mark.parametrize(
    ("dialect", "query", "rule"),
    [
        ("scopus", "a OR b AND c", "((a | b) ^ c)"),
        ("scopus", "a AND NOT b AND c", "(a ^ ¬(b ^ c))"),
        ("scopus", 'a W/3 b OR "c d*" e', '(near/3(a, b | "c d*") ^ e)'),
        ("scopus", "TITLE ( a PRE/0 b ) and {C++}", "(title:before/0(a, b) ^ `c++`)"),
        ("scopus", "TITLE-ABS(orbit) OR(android)", "(title:orbit | text:orbit | android)"),
        ("scopus", '"C++"', "(`c++`)"),
        ("wos", "a OR b AND c", "(a | (b ^ c))"),
        ("wos", "a NOT b AND c", "(a ^ ¬b ^ c)"),
        ("wos", 'TS=("a b" NEAR c OR "colo$r") TI = d', '((near/15(="a b", c) | =color | colo?r) ^ title:d)'),
        (
            "extra",
            '(and // why // (title any "a b") (not ("c") (body adj/stemming "d e")))',
            '(title:(=a | =b) ^ ¬(=c | text:"d e"))',
        ),
        ("extra", '(or/count>2 (text_content any/stemming "a b"))', "(times/3(a | b))"),
        ("extra", '(or/countunique>=2 (text_content any/stemming "a b") ("c"))', "(atleast/2(a, b, =c))"),
        ("extra", '(prox/unit=word/distance>0 ("a") (text_content any/literal "AIDS"))', "(outside(=a, ==AIDS))"),
    ],
)
def test_each_dialect_has_its_own_precedence(dialect, query, rule):
    assert expression_text(convert(query, dialect, "or-first" if dialect == "scopus" else None)) == rule


@pytest.mark.parametrize(
    ("query", "or_first", "and_first"),
    [
        ("a OR b AND c", "((a | b) ^ c)", "(a | (b ^ c))"),
        ("a ANDNOT b c", "(a ^ ¬(b ^ c))", "(a ^ ¬b ^ c)"),
        ("TITLE(a AND NOT b OR c)", "(title:(a ^ ¬(b | c)))", "(title:((a ^ ¬b) | c))"),
        ("a OR b W/2 c", "(near/2(a | b, c))", "(a | near/2(b, c))"),
        ("(a OR b) AND c AND NOT d", "((a | b) ^ c ^ ¬d)", "((a | b) ^ c ^ ¬d)"),
    ],
)
def test_scopus_needs_a_precedence_only_where_it_matters(query, or_first, and_first):
    assert [expression_text(convert(query, "scopus", each)) for each in ("or-first", "and-first")] == [
        or_first,
        and_first,
    ]
    if or_first == and_first:
        assert expression_text(convert(query, "scopus")) == or_first
    else:
        with pytest.raises(Unconvertible, match="--precedence"):
            convert(query, "scopus")


@pytest.mark.parametrize(
    "query",
    [
        "a NOT b",
        "a AND OR b",
        "a AND LANGUAGE ( english )",
        "affil(x)",
        "a PUBYEAR AFT 2010",
        "a // b // c",
        "ANDNOT a",
    ],
)
def test_operators_and_unknown_fields_never_become_words(query):
    with pytest.raises(Unconvertible):
        convert(query, "scopus")


def test_a_bad_row_is_named_and_nothing_is_written_unless_skipped(taxorule, tmp_path):
    (tmp_path / "t.csv").write_text("Category;Query\nx;oil\n\nx;(a AND b) W/3 c\ny;PUBYEAR > 2000\ny;AUTH(smith)\n")
    command = ("import", tmp_path / "t.csv", "--from", "scopus", "--out", tmp_path / "out")
    run = taxorule(*command, "--json")
    assert (run.status, [each["line"] for each in json.loads(run.out)["findings"]]) == (1, [4, 5, 6])
    assert not (tmp_path / "out").exists()
    assert taxorule(*command, "--skip-invalid").status == 0
    assert (tmp_path / "out/t.rules").read_text() == "category x\n    # Row 2.\n    (oil)\n"
    assert taxorule(*command, "--skip-invalid").status == 1


def test_any_query_is_converted_or_refused(tmp_path):
    rng, outcomes = random.Random(0), []
    pieces = [
        *'(((()))"${}*=/ ',
        '"a b"',
        '("a")',
        "b",
        "AND",
        "OR",
        "NOT",
        "W/2",
        "NEAR",
        "TS=",
        "TITLE(",
        "(or",
        "(or/count>1",
        "//",
        "北",
    ]
    for dialect in ("scopus", "wos", "extra"):
        rows = [("x", " ".join(rng.choices(pieces, k=rng.randint(0, 5)))) for _ in range(2000)] + [("x", "(" * 5000)]
        with (tmp_path / "t.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("category", "query"), *rows])
        _, rules, faults = import_table(tmp_path / "t.csv", dialect)
        outcomes.append((rules > 5, rules + len(faults)))
    assert outcomes == [(True, 2001)] * 3
    with pytest.raises(Unconvertible):
        convert("a" + " W/1 a" * 5000, "scopus")


@needs_shared
@pytest.mark.parametrize(
    ("name", "dialect", "bad_rows"),
    [
        ("aurora-scopus", "scopus", []),
        ("bergen-wos", "wos", [134, 309, 318]),
        ("iptc-extra-en", "extra", [2]),
        ("iptc-extra-de", "extra", []),
    ],
)
def test_real_queries_import_and_agree_with_the_reference(tmp_path, name, dialect, bad_rows):
    text, _, faults = import_table(SHARED / f"rulesets/{name}.csv", dialect, precedence="or-first")
    assert [fault.line for fault in faults] == bad_rows
    (tmp_path / "a.rules").write_text(text)
    rules = [rule.expression for block in Project(tmp_path).rule_set().blocks for rule in block.rules]
    texts = [
        each["text"].partition("\n")
        for each in shared_lines("corpora/medline-mesh/test.jsonl.gz")
        if each["text"].isascii()
    ]
    documents = [{"title": title, "text": abstract} for title, _, abstract in texts]
    matches = matching_documents(rules, documents, Analysis())
    # The reference is slow, so it reads some documents that rules fire on, and some others.
    chosen = sorted({*range(3), *sorted({int(each[0]) for each in matches if len(each)})[::4][:12]})
    assert len(chosen) > 3
    plain = list(map(as_tuples, rules))
    for document in chosen:
        page = Page(documents[document])
        assert [document in each for each in matches] == list(map(page.holds, plain))
