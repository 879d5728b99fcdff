"""A seeded synthetic corpus with the shape of the paper's Wikipedia one.

    python -m benchmarks.synthetic FOLDER [SHARE]

Words follow Zipf's law. Each leaf of a DAG has three planted rules, `a ^ b` or `a ^ b ^ ¬c`, and each of its
documents is given the terms of one. There is noise of three kinds: labels with no rule behind them, rules with
no label, and decoys that hold all of `a ^ b ^ c`.
"""

import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taxorule.dsl.native.arrays import Array, grouped

RULES_A_LEAF = 3

_INNER_SHARES = (1e-4, 3e-3, 0.055)  # of the categories, by level
_SECOND_PARENTS, _LABELS_A_DOCUMENT, _FILLER_WORDS = 0.1, 2, 50
_BARE_LABELS, _MISSING_LABELS, _NEGATED, _DECOYS = 0.1, 0.03, 0.3, 0.7
_NEGATED_RANKS = (5, 12)  # BOOLLEAR can negate only a word whose absence is significant by itself, so a common one
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]
_BATCH = 20_000


class Shape(NamedTuple):
    documents: int = 2_365_432
    terms: int = 2_085_167
    categories: int = 325_056

    def share(self, share: float) -> "Shape":
        return Shape(*(round(count * share) for count in self))


class World:
    """A taxonomy and its planted rules. Categories are numbered level by level, so the leaves come last."""

    def __init__(self, shape: Shape, seed: int = 0) -> None:
        self.shape, self._seed, rng = shape, seed, np.random.default_rng([seed, 0])
        bounds = [0, *np.cumsum([max(3, round(share * shape.categories)) for share in _INNER_SHARES]), shape.categories]
        self.first_leaf, self.parents = int(bounds[-2]), np.full((shape.categories, 2), -1)
        for (above, first), end in zip(pairwise(bounds), bounds[2:], strict=False):
            self.parents[first:end] = rng.integers(above, first, (end - first, 2))
        self.parents[(rng.random(shape.categories) > _SECOND_PARENTS) | (np.diff(self.parents)[:, 0] == 0), 1] = -1
        leaves = shape.categories - self.first_leaf
        self._popularity = np.minimum(1 + rng.pareto(1.35, leaves), 2000)
        # The terms of rules are common enough that neither of a pair tells much by itself.
        least, most = np.log(np.array([(2000, 4000), (20_000, 40_000)]) * shape.documents / Shape().documents)
        pairs = np.exp(rng.uniform(least, most, (leaves, RULES_A_LEAF, 2))).astype(np.int64) % shape.terms
        absent = np.where(rng.random(leaves) < _NEGATED, rng.integers(*_NEGATED_RANKS, leaves), -1)
        self.rules = np.dstack([pairs, np.repeat(absent[:, None], RULES_A_LEAF, axis=1)])
        """By leaf and rule: the terms a, b, and c or -1."""
        self.words = np.array(list(map(_word, range(shape.terms))), object)

    def planted(self, category: int) -> list[frozenset[str]]:
        """A leaf's rules, with ¬ before a word that must be absent."""
        return [
            frozenset(sign + self.words[term] for sign, term in zip(("", "", "¬"), rule, strict=True) if term >= 0)
            for rule in self.rules[category - self.first_leaf].tolist()
        ]

    def write_taxonomy(self, path: Path, categories: int | None = None) -> Path:
        with path.open("w") as file:
            file.write("id\tparent\tname\n")
            for category, parents in enumerate(self.parents[:categories].tolist()):
                for parent in [id_of(each) for each in parents if each >= 0] or [""]:
                    file.write(f"{id_of(category)}\t{parent}\t{id_of(category)}\n")
        return path

    def write_documents(self, path: Path, count: int, stream: int = 1) -> Path:
        rng, zipf = np.random.default_rng([self._seed, stream]), np.cumsum(1 / np.arange(1, self.shape.terms + 1))
        popularity = np.cumsum(self._popularity)
        with path.open("w") as file:
            for first in range(0, count, _BATCH):
                size = min(_BATCH, count - first)
                owners = np.repeat(np.arange(size), 1 + rng.poisson(_LABELS_A_DOCUMENT - 1, size))
                leaves = _draw(popularity, len(owners), rng)
                planted_in, terms = self._plant(owners, leaves, popularity, size, rng)
                filled = np.repeat(np.arange(size), 1 + rng.poisson(_FILLER_WORDS * rng.gamma(4, 0.25, size)))
                holders, terms = np.append(filled, planted_in), np.append(_draw(zipf, len(filled), rng), terms)
                is_barred = np.isin(holders << 32 | terms, (owners << 32 | self.rules[leaves, 0, 2]))
                shuffle = rng.permutation(np.flatnonzero(~is_barred))
                starts, order = grouped(holders[shuffle], size)
                words = self.words[terms[shuffle][order]].tolist()
                labels = [f'"{id_of(self.first_leaf + leaf)}"' for leaf in leaves.tolist()]
                spans = zip(pairwise(starts.tolist()), pairwise(grouped(owners, size)[0].tolist()), strict=True)
                file.writelines(
                    f'{{"id":"{i}","text":"{" ".join(words[a:b])}","labels":[{",".join(labels[c:d])}]}}\n'
                    for i, ((a, b), (c, d)) in enumerate(spans, first)
                )
        return path

    def _plant(
        self, owners: Array, leaves: Array, popularity: Array, size: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Terms to add, and the documents that get them."""

        def rules_of(leaves: Array) -> Array:
            return self.rules[leaves, rng.integers(0, RULES_A_LEAF, len(leaves))]

        is_earned = rng.random(len(leaves)) > _BARE_LABELS
        unlabelled, decoys = (
            rules_of(_draw(popularity, round(p * len(leaves)), rng)) for p in (_MISSING_LABELS, _DECOYS)
        )
        parts = [rules_of(leaves[is_earned])[:, :2], unlabelled[:, :2], decoys[decoys[:, 2] >= 0]]
        holders = [owners[is_earned], *(rng.integers(0, size, len(part)) for part in parts[1:])]
        repeated = [np.repeat(each, part.shape[1]) for each, part in zip(holders, parts, strict=True)]
        return np.concatenate(repeated), np.concatenate([part.ravel() for part in parts])


def id_of(category: int) -> str:
    return f"c{category:06}"


def _draw(cumulative: Array, count: int, rng: np.random.Generator) -> Array:
    return np.searchsorted(cumulative, rng.random(count) * cumulative[-1])


def _word(rank: int) -> str:
    """Its last letter keeps the stemmer and the stop list away."""
    word = "x"
    while rank >= 0:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        word, rank = _SYLLABLES[syllable] + word, rank - 1
    return word


if __name__ == "__main__":
    folder, world = Path(sys.argv[1]), World(Shape().share(float(sys.argv[2]) if sys.argv[2:] else 1))
    folder.mkdir(parents=True, exist_ok=True)
    world.write_taxonomy(folder / "taxonomy.tsv")
    world.write_documents(folder / "train.jsonl", world.shape.documents)
    world.write_documents(folder / "test.jsonl", world.shape.documents // 10, 2)
