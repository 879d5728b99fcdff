"""Regions and the restricted search, held to docs/second-level.md by brute force."""

import json
import math
import random
from collections import Counter

import numpy as np
import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.bundle import codec
from taxorule.dsl.bundle.container import pack, unpack
from taxorule.dsl.engine.decide import Selection
from taxorule.dsl.tagging.loading import bundle_of
from tests.folders import write_folder
from tests.reference import generate, matcher

WORDS = [f"w{i}" for i in range(25)]
SETTINGS = "scorer = 'scorer.tsv'\ndecision = '{}'\n"


class World:
    def __init__(self, rng, folder, decision, has_index=True):
        self.parents, taxonomy = generate.dag(rng, 12)
        self.decision, self.k, self.weight = decision, rng.choice([1, 4, 30]), rng.choice([0.5, 1.0])
        self.rows = {
            c: (rng.choice([0.1, 0.3, 0.5, 2]), rng.uniform(0.02, 0.5), rng.uniform(0.5, 1)) for c in self.parents
        }
        self.never, self.decisive = rng.sample(list(self.parents), 2)
        rules = "".join(
            f"category {c}\n+{rng.uniform(0, 12):.2f} {w}\n" for c in self.parents for w in rng.sample(WORDS, 3)
        )
        rules += f"category {self.never}\nnever barred\ncategory {self.decisive}\nsure\n"
        scorer = "category\tthreshold\tlower\tupper\tbias\tcues\town.bias\n" + "".join(
            "\t".join(map(str, [c, *row, -2, 1, 0])) + "\n" for c, row in self.rows.items()
        )
        self.documents = {}
        for i in range(rng.choice([9, 300])):
            terms = {word: rng.randint(1, 900) for word in rng.sample(WORDS[:22], rng.choice([0, 3, 4, 6]))}
            terms = self.documents[str(i - 1)]["terms"] if i % 7 == 6 else terms  # a tie
            self.documents[str(i)] = {
                "id": str(i),
                "labels": rng.sample(list(self.parents)[1:], rng.randrange(3)),
                "terms": terms,
            }
        self.index = [{"format": 1, "k": self.k, "vote_weight": self.weight}, *self.documents.values()] * has_index
        settings = SETTINGS.format(decision) + "neighbours = 'n'" * has_index
        self.folder = write_folder(folder, rules, settings, taxonomy, scorer)
        (folder / "n").write_text("".join(json.dumps(row) + "\n" for row in self.index))
        self.frequencies = Counter(word for document in self.documents.values() for word in document["terms"])

    def lineage(self, categories):
        return set().union(*(matcher.lineage(category, self.parents) for category in categories))

    def members(self, category):
        spread = set if self.decision == "single" else self.lineage
        return {i for i, document in self.documents.items() if category in spread(document["labels"])}

    def vector(self, values):
        idf = {w: math.log((len(self.documents) + 1) / (count + 1)) + 1 for w, count in self.frequencies.items()}
        weights = {word: value * idf[word] for word, value in values.items() if word in idf}
        return {word: weight / math.hypot(*weights.values()) for word, weight in weights.items()}

    def nearest(self, words, among, order):
        query = self.vector({w: (1 + math.log(words.count(w))) * (1 + 6 / (words.index(w) + 8)) for w in words})
        vectors = ((i, self.vector(self.documents[i]["terms"])) for i in order if i in among)
        found = [(i, sum(weight * query.get(word, 0) for word, weight in vector.items())) for i, vector in vectors]
        return sorted((each for each in found if each[1] > 0), key=lambda each: -round(each[1], 9))[: self.k]

    def expected(self, words, scores, order):
        """Each tag's score, region and neighbours; the boundary; and whether the document is doubtful."""
        barred = {c for c in self.parents if "barred" in words and self.never in self.lineage([c])}
        decisive = {self.decisive} - barred if "sure" in words else set()
        regions = {
            c: 0 if c in barred else 2 if c in decisive else (score >= self.rows[c][1]) + (score >= self.rows[c][2])
            for c, score in scores.items()
        }
        candidates = {c: region for c, region in regions.items() if self.rows[c][0] <= 1}
        is_single, final, voters = self.decision == "single", dict(scores), {}
        least = max(candidates.values(), default=0) if is_single else 1
        is_doubtful = least > 0 and [*candidates.values()].count(2) != 1 if is_single else 1 in candidates.values()
        asked = [c for c, region in candidates.items() if region == least and self.members(c) and is_doubtful]
        for c in asked if self.index else ():
            if is_single:
                among = set().union(*map(self.members, asked)) if len(asked) > 1 else set()
            else:
                among = set().union(*map(self.members, self.parents[c])) if self.parents[c] else set(self.documents)
                among = among if among != self.members(c) else set()
            if found := self.nearest(words, among, order):
                voters[c] = [(i, pytest.approx(similarity, abs=1e-5), i in self.members(c)) for i, similarity in found]
                vote = sum(s for i, s in found if i in self.members(c)) / sum(s for _, s in found)
                final[c] = (1 - self.weight) * scores[c] + self.weight * vote
        final |= {c: 0 for c, region in candidates.items() if region < least and self.index}
        chosen = {c for c, score in final.items() if score >= self.rows[c][0] and c not in barred}
        if is_single and chosen:
            depth = lambda c: 1 + max(map(depth, self.parents[c]), default=0)  # noqa: E731
            chosen = {max(sorted(chosen), key=lambda c: (round(final[c] - self.rows[c][0], 9), depth(c)))}
        final |= dict.fromkeys(decisive, 1)
        tagged = self.lineage(chosen | decisive)
        certain = self.lineage(c for c in tagged if regions.get(c) == 2 or c in decisive)
        tags = {
            tag: (
                pytest.approx(max(final.get(c, 0) for c in tagged if tag in self.lineage([c])), abs=1e-5),
                "certain" if tag in certain else "boundary",
                voters.get(tag, []),
            )
            for tag in tagged
        }
        boundary = sorted((-scores[c], c) for c, region in regions.items() if region and c not in tagged)
        return tags, [(c, -score, None, None) for score, c in boundary], is_doubtful


@pytest.mark.parametrize("decision", ["flat", "single"])
def test_tags_regions_and_neighbours_are_those_of_brute_force(tmp_path, decision):
    assert sum(compare_with_brute_force(tmp_path, seed, decision) for seed in range(12)) > 30


def compare_with_brute_force(tmp_path, seed, decision):
    """Returns how many documents had a vote."""
    rng = random.Random(seed)
    world = World(rng, tmp_path, decision, has_index=seed > 1)
    tagger, voted = Tagger.load(tmp_path), 0
    texts = [" ".join(rng.choices([*WORDS, "barred", "sure"], k=rng.randrange(9))) for _ in range(50)]
    ((_, _, marks, trace, *_),) = tagger.slices(texts, Selection(), tell=True)
    for d, (tags, boundary) in enumerate(tagger.review_batch(texts, reasons=True)):
        rows = range(*trace.told.scoring.scores.starts[d : d + 2])
        scores = {
            tagger.categories[trace.told.scoring.scores.categories[row]]: float(trace.told.scoring.scores.scores[row])
            for row in rows
        }
        found = {tag.category: (tag.score, tag.region, tag.reasons.neighbours) for tag in tags}
        assert (found, boundary, marks.is_doubtful[d]) == world.expected(
            texts[d].split(), scores, tagger.model.neighbour_ids
        )
        voted += any(tag.reasons.neighbours for tag in tags)
    assert tagger.score_matrix(texts).nnz == sum(map(len, tagger.tag_batch(texts)))
    return voted


def test_a_bundle_carries_the_index_whole(tmp_path, monkeypatch):
    folder, texts = World(random.Random(3), tmp_path, "flat").folder, [" ".join(WORDS[i : i + 4]) for i in range(20)]
    data, expected = bundle_of(folder), Tagger.load(folder)
    for engine in (codec.ENGINE, codec.ENGINE + 1):
        monkeypatch.setattr(codec, "ENGINE", engine)
        tagger = Tagger(codec.load_bundle(data, "b"))
        assert tagger.revision == expected.revision
        assert tagger.review_batch(texts, reasons=True) == expected.review_batch(texts, reasons=True)
    (folder / "n").write_text("".join((folder / "n").read_text().splitlines(True)[:-1]))
    assert Tagger.load(folder).revision != expected.revision


def test_an_unsound_index_in_a_bundle_is_refused_or_harmless(tmp_path):
    rng, refused = random.Random(5), 0
    header, sections = unpack(bundle_of(World(rng, tmp_path, "flat").folder))
    for _ in range(400):
        changed = {name: bytes(section) for name, section in sections.items()}
        name = rng.choice([name for name in sections if "neighbours" in name or "regions" in name])
        at, value = 4 * rng.randrange(len(changed[name]) // 4), np.int32(rng.choice([-1, 0, 1, 7, 300, 1 << 30]))
        changed[name] = changed[name][:at] + value.tobytes() + changed[name][at + 4 :] * (rng.random() < 0.9)
        try:
            assert len(Tagger(codec.load_bundle(pack(header, changed), "b")).review_batch(WORDS, reasons=True)) == 25
        except InputError:
            refused += 1
    assert 100 < refused < 400


@pytest.mark.parametrize(
    ("line", "text", "error"),
    [
        (1, '{"format": 3}', r"n:1: error\[format\]"),
        (1, '{"format": 1, "k": 0, "vote_weight": 1}', r"n:1: error\[neighbours\]"),
        (3, '{"id": "1", "labels": [], "terms": {"w*": 1}}', r"n:3: error\[neighbours\]"),
        (3, '{"id": "1", "labels": [], "terms": {"w": -1}}', r"n:3: error\[neighbours\]"),
        (4, '{"id": "1", "lab', r"n:4: error\[neighbours\]"),
    ],
)
def test_a_bad_index_is_located(tmp_path, line, text, error):
    lines = (World(random.Random(0), tmp_path, "flat").folder / "n").read_text().splitlines()
    (tmp_path / "n").write_text("\n".join([*lines[: line - 1], text, *lines[line:]]))
    with pytest.raises(InputError, match=error):
        Tagger.load(tmp_path)


def test_a_category_that_the_scorer_has_not_seen_is_not_ruled_out(tmp_path):
    folder = World(random.Random(3), tmp_path, "single").folder
    text = next(text for text in WORDS if "certain" in [tag.region for tag in Tagger.load(folder).tag(text)])
    (folder / "new.rules").write_text("category gold\n    (bullion) @1\n")
    (folder / "taxonomy.tsv").write_text((folder / "taxonomy.tsv").read_text().rstrip("\n") + "\ngold\t\t\n")
    assert Tagger.load(folder).tag(f"{text} bullion") == [("gold", 1, None, "boundary")]


def test_explain_and_diff_show_the_second_level(taxorule, tmp_path):
    plain, voting = (World(random.Random(3), tmp_path / str(has), "flat", has).folder for has in (False, True))
    parts = [part for word in WORDS[:8] for part in taxorule("explain", voting, word).out.split("\n\n")]
    assert {part.startswith("not ") for part in parts if "neighbours are in it" in part} == {False, True}
    change = json.loads(taxorule("diff", plain, voting, "--json").out)["settings"]["indexed documents"]
    assert change == [None, len(Tagger.load(voting).model.neighbour_ids)]


def test_a_rule_set_without_regions_says_so(load):
    tagger = load("category a\noil @0.9")
    assert tagger.tag("oil")[0].region is None
    with pytest.raises(InputError, match="no-regions"):
        tagger.review("oil")
