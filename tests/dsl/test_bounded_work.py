"""Small rule files and documents must not ask for a vast amount of work."""

import pytest

from taxorule.dsl.engine.decide import Selection
from taxorule.dsl.tagging.explaining import TooManySpans, explain_tags
from tests.folders import ids


def test_a_list_that_is_used_twice_is_worked_out_once(load):
    lists = "".join(f"$l{i + 1} = near/2($l{i}, $l{i})\n" for i in range(11))
    tagger = load(f"$l0 = oil | gas\n{lists}category x\n$l11\n")
    assert len(tagger.model.positional.steps) < 50
    texts = ["oil and gas", "oil", "oil one two three gas", "a oil oil"]
    assert list(map(ids, tagger.tag_batch(texts))) == [["x"], [], [], ["x"]]
    assert [span[1:] for span in tagger.tag("a oil b gas", reasons=True)[0].reasons.rules[0].spans] == [(2, 5), (8, 11)]


def test_reasons_list_a_terms_first_thousand_spans_and_stop_at_a_callers_limit(load):
    tagger, text = load("".join(f"category c{i}\noil\n" for i in range(12))), "oil " * 5000
    spans = tagger.tag(text, reasons=True)[0].reasons.rules[0].spans
    assert [span.start for span in spans] == list(range(0, 4000, 4))
    ((_, tags, _, trace, *_),) = tagger.slices([text], Selection(), tell=True)
    assert len(explain_tags(tagger.model, tags, trace, 12_000).rules) == 12
    with pytest.raises(TooManySpans):
        explain_tags(tagger.model, tags, trace, 11_999)
