import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from taxorule.dsl.tagging import workspace
from tests.folders import FINANCE, ids
from tests.reference import generate, matcher


@pytest.mark.parametrize("decision", ["flat", "top-down", "single", "first-match"])
@pytest.mark.parametrize("seed", range(8))
def test_tags_are_those_of_the_reference(load, seed, decision):
    rng = random.Random(seed)
    parents, taxonomy = generate.dag(rng, 12)
    confidences = [None, "never", *(round(0.05 * i, 2) for i in range(1, 20, 2))]
    rules = [(rng.choice(list(parents)), generate.rule(rng), rng.choice(confidences)) for _ in range(25)]
    tagger = load(generate.rule_file(rules, rng), taxonomy=taxonomy, settings=f'decision = "{decision}"')
    texts = [generate.text(rng) for _ in range(60)]
    expected = [matcher.tags(rules, parents, text, decision) for text in texts]
    results = tagger.tag_batch(texts)
    assert [{tag.category: tag.score for tag in tags} for tags in results] == expected
    assert all(tags == sorted(tags, key=lambda tag: (-tag.score, tag.category)) for tags in results)
    for tags, scores in zip(tagger.tag_batch(texts, min_score=0.5, most_specific=True), expected, strict=True):
        kept = {category for category, score in scores.items() if score >= 0.5}
        assert set(ids(tags)) == kept - {parent for category in kept for parent in parents[category]}


@pytest.mark.parametrize("seed", range(10))
def test_many_overlapping_rules_fire_as_in_the_reference(load, seed):
    rng = random.Random(seed)
    rules = [(f"c{i}", generate.rule(rng, rng.choice([0, 0, 4])), None) for i in range(150)]
    tagger, texts = load(generate.rule_file(rules, rng)), [generate.text(rng, 40) for _ in range(15)]
    matrix = tagger.score_matrix(texts)
    assert matrix.shape == (15, 150)
    assert matrix.has_canonical_format
    for row, text in zip(matrix, texts, strict=True):
        expected = {
            category for category, rule, _ in rules if matcher.words(text) and matcher.holds(rule, matcher.words(text))
        }
        assert {tagger.categories[column] for column in row.indices} == expected


def test_nested_rules_compile_to_their_own_size(load):
    tagger = load("category x\n" + " ^ ".join(f"(a{i} | b{i} ^ ¬c{i})" for i in range(200)))
    assert len(tagger.model.tables.programs.word) <= 600
    text = " ".join(f"{'ab'[i % 2]}{i}" for i in range(200))
    assert [ids(tags) for tags in tagger.tag_batch([text, text + " c7"])] == [["x"], []]


def test_the_deepest_legal_rule_works(load):
    tagger = load("category x\n" + "".join(f"¬(a{i} | b ^ " for i in range(100)) + "z" + ")" * 100)
    assert [ids(tags) for tags in tagger.tag_batch(["b z", "b"])] == [["x"], []]


def test_a_wildcard_does_not_backtrack_without_end(load):
    assert load("category x\n" + "*a" * 30 + "*b?").tag("a" * 5000 + "b") == []


def test_reasons_name_the_rules_and_the_descendant(load):
    rules = "category vat\n  (vat ^  # why\n   due) @0.9\n  VAT @0.4\n  oil\ncategory fin\n  due @0.95\n"
    tags = {tag.category: tag for tag in load(rules, taxonomy=FINANCE).tag("VAT is due", reasons=True)}
    assert [rule[:4] for rule in tags["vat"].reasons.rules] == [
        ("(vat ^ due)", "a.rules", 2, 0.9),
        ("VAT", "a.rules", 4, 0.4),
    ]
    lifted = {category: tag.reasons.lifted_by for category, tag in tags.items()}
    assert lifted == {"vat": None, "tax": "vat", "law": "vat", "fin": None}


def test_a_duplicate_counts_once(load):
    tagger = load("category x\n(cut ^ rates) @0.5\n(RATE & cut) @0.7\n")
    assert [rule.line for rule in tagger.tag("cut rate", reasons=True)[0].reasons.rules] == [3]


def test_no_documents(load):
    tagger = load("category x\noil")
    assert tagger.tag_batch([]) == []
    assert tagger.score_matrix(iter([])).shape == (0, 1)


def test_one_text_is_not_taken_for_a_batch_of_letters(load):
    with pytest.raises(TypeError):
        load("category x\noil").tag_batch("oil")


def test_threads_and_pickled_copies_agree_while_word_tables_turn_over(load, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_SPELLINGS", 300)
    tagger = load("category even\n*0 | *2 | *4 | *6 | *8\ncategory oil\noil")
    copy = pickle.loads(pickle.dumps(tagger))

    def right(start):
        numbers = range(start, start + 200)
        results = (copy if start % 400 else tagger).tag_batch([f"oils w{number}" for number in numbers])
        return list(map(ids, results)) == [["oil"] if number % 2 else ["even", "oil"] for number in numbers]

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(right, range(0, 20000, 200)))
