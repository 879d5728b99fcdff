import random

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.bundle.codec import load_bundle
from taxorule.dsl.tagging.loading import bundle_of
from taxorule.dsl.text.analysis import Analysis
from tests.folders import ids, write_folder
from tests.reference import generate
from tests.reference.positional import Page


@pytest.mark.parametrize("seed", range(10))
def test_operators_fire_and_point_as_in_the_reference(load, seed):
    rng = random.Random(seed)
    rules = [generate.placed_rule(rng) for _ in range(120)]
    tagger = load("".join(f"category {i}\n{generate.written(rule, rng)}\n" for i, rule in enumerate(rules)))
    documents = [generate.fields(rng) for _ in range(25)]
    results = tagger.tag_batch([each["text"] if len(each) == 1 else each for each in documents], reasons=True)
    assert list(map(ids, results)) == list(map(ids, tagger.tag_batch(documents)))
    for fields, tags in zip(documents, results, strict=True):
        page = Page(fields)
        assert ids(tags) == sorted(str(i) for i, rule in enumerate(rules) if page.holds(rule))
        for category, _, reasons, _ in tags:
            rule = rules[int(category)]
            if rule != "*" and (isinstance(rule, str) or rule[0] not in ("and", "or", "not", "field")):
                words = [(page.words[first], page.words[last]) for first, last in page.find(rule)]
                assert reasons.rules[0].spans == sorted((a.field, a.start, b.end) for a, b in words)
    assert 200 < sum(map(len, results)) < 2000


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        ("near/1(cut, rate)", "rates were cut", "rates were not cut"),
        ("before/1(cut, rate | fee)", "cut the fee", "rate cut"),
        ("near/0(a, a)", "a a", "a"),
        ("sentence(cut, rate)", "Rates in the U.S. Treasury were cut.", "Rates rose. Taxes were cut."),
        ("atleast/2(a, b, c)", "c a", "a a"),
        ("$l = a | b |\n c\natleast/2($l)", "c a", "a a"),
        ("times/2(oil | crude oil)", "oil, oils", "crude oil"),
        ('outside(york, "new york")', "New York and York", "New York"),
        ("=rates", "RATES", "rate"),
        ("==AIDS | ==WHO", "ＡＩＤＳ", "who aids"),
        ("`C++`", "c＋＋ code", "c + + and C"),
        ("`.NET` | `AT&T`", "AT & T", "net at t"),
        ("==`C#`", "C#.", "c#"),
        ("title:oil", {"Title": "Oil"}, {"title": "Gas", "text": "oil"}),
        ("text:oil", "oil", {"title": "oil"}),
        ('"crude oil" | "crude *"', {"title": "crude oil"}, {"title": "crude", "text": "oil"}),
        ("$l = oil | gas\ntitle:$l", {"title": "gas"}, "gas"),
        ("test ban ^ reject offer ^ near east ^ times", "test ban; reject offers in the Near East, at times", "ban"),
    ],
)
def test_examples(load, rule, yes, no):
    assert list(map(ids, load(f"category x\n{rule}").tag_batch([yes, no]))) == [["x"], []]


def test_spans_index_the_original_text(load):
    text = "İİ ﬁnal 🙂 Straße北京"
    (tag,) = load("category x\nfinal ^ strasse ^ 北京 ^ ¬oil").tag(text, reasons=True)
    assert [text[start:end] for _, start, end in tag.reasons.rules[0].spans] == ["ﬁnal", "Straße", "北京"]


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ("$nope", "unknown-list"),
        ("$a = x\n$a = y", "list"),
        ("$a = x | $b\n$b = $a", "list"),
        ("$a0 = x | y\n" + "".join(f"$a{i + 1} = $a{i} ^ z | $a{i}\n" for i in range(60)), "list"),
        ("near(a, b)", "number"),
        ("times/0(a)", "number"),
        ("near/3(a)", "operands"),
        ("(near/3(a ^ b, c))", "operands"),
        ("$l = ¬a\nsentence($l, c)", "operands"),
        ("atleast/3(a, b)", "operands"),
        ("a near/3 b", "symbol"),
        ("a, b", "symbol"),
        ("`++`", "empty-term"),
        ('test "a" ^ b', "test"),
    ],
)
def test_faults(load, rules, code):
    with pytest.raises(InputError) as refusal:
        load(f"category x\n{rules}")
    assert refusal.value.diagnostics[0].code == code


def test_a_bundles_source_keeps_every_operator(tmp_path, monkeypatch):
    rng = random.Random(0)
    text = "".join(f"category {i}\n{generate.written(generate.placed_rule(rng), rng)}\n" for i in range(100))
    data, documents = bundle_of(write_folder(tmp_path, text)), [generate.fields(rng) for _ in range(20)]
    expected = Tagger.load(tmp_path).tag_batch(documents, reasons=True)
    assert Tagger(load_bundle(data, "b")).tag_batch(documents, reasons=True) == expected
    monkeypatch.setattr(Analysis, "fingerprint", "another")
    assert Tagger(load_bundle(data, "b")).tag_batch(documents, reasons=True) == expected
