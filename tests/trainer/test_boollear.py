import random
from itertools import pairwise

import numpy as np
import pytest

from taxorule.dsl.native.arrays import lists_of
from taxorule.trainer.indexing import index
from taxorule.trainer.learned import NO_BARS
from taxorule.trainer.learning.boollear import Search, count_matches, learn_rule_set
from taxorule.trainer.learning.problem import new_problem
from tests.reference import learner

VOCABULARY = 30


@pytest.mark.parametrize("seed", range(24))
def test_rules_are_those_of_the_reference(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(index, "_COMMON", rng.choice([1, 6, 512]))  # so that postings and bitsets both get used
    shares = [rng.choice([0.03, 0.1, 0.3, 0.6]) for _ in range(VOCABULARY)]
    rows = [[term for term, share in enumerate(shares) if rng.random() < share] for _ in range(rng.choice([90, 330]))]
    members = np.array([d for d in range(len(rows)) if seed % 2 or rng.random() < 0.8], np.int32)  # as in a fold
    problem = new_problem(index.build_index(lists_of(rows), members, VOCABULARY), np.ones(VOCABULARY, bool))
    rows = [rows[d] for d in members]
    learned = 0
    for _ in range(3):  # one problem serves category after category
        planted = [rng.sample(range(VOCABULARY), 3) for _ in range(5)]
        labels = [
            any(a in row and b in row and c not in row for a, b, c in planted) != (rng.random() < 0.05) for row in rows
        ]
        search = Search(
            *(
                rng.choice(each)
                for each in ([1.0, 8.0], [2.0, 4.0, 8.0], [2, 50], [3, 150], [1, 3], [8, 500], [0, 2], [2, 9])
            )
        )
        positives = members[labels]
        rule_starts, literals = learn_rule_set(problem, positives, np.zeros(0, np.int32), NO_BARS, search)
        rules = [literals[a:b].tolist() for a, b in pairwise(rule_starts)]
        documents = list(zip(map(set, rows), labels, strict=True))
        assert rules == learner.learn_rule_set(documents, VOCABULARY, search)
        for rule, counted in zip(rules, count_matches(problem, positives, rule_starts, literals).tolist(), strict=True):
            matched = documents
            for literal in rule:
                matched = learner.split(matched, literal)
            assert tuple(counted) == learner.counts(matched)
        learned += len(rules)
    assert learned
