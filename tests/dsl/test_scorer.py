import math
import random
from collections import defaultdict

import pytest

from taxorule.dsl import InputError
from taxorule.dsl.engine.stack import FEATURES, OWN_FEATURES
from taxorule.dsl.folder.weights import ADDITIVE
from tests.reference import generate, matcher


def sigmoid(weights, features):
    return 1 / (1 + math.exp(-sum(weight * feature for weight, feature in zip(weights, features, strict=True))))


def reference_scores(rules, cues, rows, parents, text):
    """As docs/scoring.md words it."""
    words, fired, sums = matcher.words(text), defaultdict(list), {}
    for category, rule, confidence in rules:
        if words and matcher.holds(rule, words):
            fired[category].append(confidence)
    for category, term, weight in cues:
        if found := matcher.occurrences(term, words):
            value = (1 + math.log(len(found))) * (1 + 6 / (found[0][1] + 8)) / math.sqrt(len(words) + 20)
            sums[category] = sums.get(category, 0) + weight * value

    def own(category):
        best, total, cue = max(fired[category], default=0), sum(fired[category]), sums.get(category, 0)
        of_rules = [1, math.log((best + 0.01) / (1.01 - best)), math.log(1 + total - best)] if best else [0, 0, 0]
        return [1, *of_rules, cue, cue / (1 + abs(cue) / 2)]

    beliefs = {c: sigmoid([rows[c][f"own.{name}"] for name in OWN_FEATURES], own(c)) for c in {*fired, *sums}}
    beliefs = {category: belief for category, belief in beliefs.items() if belief >= 0.003}
    scores = {}
    for category, row in rows.items():
        above = parents[category]
        siblings = [c for c in rows if c != category and ({*parents[c]} & {*above} or not parents[c] + above)]
        kin = [above, [g for p in above for g in parents[p]], siblings, [c for c in rows if category in parents[c]]]
        best = [max((beliefs.get(each, 0) for each in relatives), default=0) for relatives in kin]
        rivals = math.log(1 + 10 * sum(rows[c]["share"] * belief for c, belief in beliefs.items() if c != category))
        if category in beliefs or best[3] or (row["inherits"] and (best[0] or best[1])):
            scores[category] = sigmoid([row[name] for name in FEATURES], [*own(category), *best, rivals])
    return scores


@pytest.mark.parametrize("seed", range(12))
def test_scores_are_those_of_the_reference(load, seed):
    rng = random.Random(seed)
    parents, taxonomy = generate.dag(rng, 10)
    rules = [
        (category, ("and", generate.term(rng), word), 0.3 * i)
        for category in parents
        for i, word in [(1, "oil"), (3, "bank")]
    ]
    cues = [(rng.choice(list(parents)), generate.term(rng), round(rng.uniform(-3, 9), 2)) for _ in range(25)]
    rows = {category: {name: round(rng.uniform(-1, 2), 2) for name in ADDITIVE.columns} for category in parents}
    for row in rows.values():
        row |= {
            "threshold": rng.random(),
            "inherits": rng.randrange(2),
            "share": rng.random(),
            "own.bias": rng.uniform(-8, 0),
        }
    table = [["category", *ADDITIVE.columns], *([category, *map(str, row.values())] for category, row in rows.items())]
    text = generate.rule_file(rules, rng) + "".join(f'category {c}\n{weight:+} "{term}"\n' for c, term, weight in cues)
    tagger = load(text, taxonomy=taxonomy, settings="scorer = 'scorer.tsv'", scorer="\n".join(map("\t".join, table)))
    for text in (generate.text(rng) for _ in range(40)):
        own = reference_scores(rules, cues, rows, parents, text)
        tagged = set().union(*(matcher.lineage(c, parents) for c in own if own[c] >= rows[c]["threshold"]))
        expected = {tag: max(own.get(c, 0) for c in tagged if tag in matcher.lineage(c, parents)) for tag in tagged}
        assert {tag.category: tag.score for tag in tagger.tag(text)} == pytest.approx(expected, abs=1e-6)


def test_a_category_that_the_scorer_has_not_seen_tags_at_its_confidence(load):
    files = {"settings": "scorer = 'scorer.tsv'", "scorer": "category\tbias\nseen\t-9\n"}
    assert load("category seen\noil @0.9\ncategory new\noil @0.2", **files).tag("oil") == [("new", 0.2, None, None)]
    with pytest.raises(InputError, match=r"a\.rules:2: error\[unscored-cue\]"):
        load("category new\n+1 oil", **files)
