"""The rules-first scorer, held to a plain reference and to its promises, on random folders."""

import math
import random
from collections import defaultdict
from typing import NamedTuple

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.engine.weigh import FEATURES, OWN_FEATURES
from tests.folders import TAXONOMY, ids
from tests.reference import generate, matcher

WORDS = ["oil", "bank", "rate", "wheat", "gold", "ship", "tax", "rice", "steel", "trade"]
AGAINST = ("length", "rivals", "damped_rivals")
SEEDS = range(12)


class Folder(NamedTuple):
    parents: dict
    taxonomy: str
    rules: list  # a category, its words, and a confidence
    cues: list  # a category, a word, a weight, and whether it is tied
    rows: dict
    decision: str

    def load(self, load):
        lines = [f"category {c}\n{' ^ '.join(words) or '*'} @{confidence}\n" for c, words, confidence in self.rules]
        lines += [f"category {c}\n{weight:+} {f'({word})' if tied else word}\n" for c, word, weight, tied in self.cues]
        header = ["category", *next(iter(self.rows.values()))]
        table = [["kind", "rules-first"], header, *([c, *map(str, row.values())] for c, row in self.rows.items())]
        settings = f"scorer = 'scorer.tsv'\ndecision = '{self.decision}'"
        return load("".join(lines), taxonomy=self.taxonomy, settings=settings, scorer="\n".join(map("\t".join, table)))


def random_folder(rng, decision="flat"):
    """Its weights have the signs that training gives them."""
    parents, taxonomy = generate.dag(rng, 10)
    stated = {(rng.choice(list(parents)), tuple(sorted(rng.sample(WORDS, rng.choice([1, 1, 2]))))) for _ in range(18)}
    rules = [(category, words, rng.randint(1, 99) / 100) for category, words in sorted(stated)]
    cues = [(rng.choice(list(parents)), rng.choice(WORDS), round(rng.uniform(-4, 6), 2), False) for _ in range(15)]
    cues += [(rng.choice(list(parents)), rng.choice(WORDS), round(rng.uniform(0, 6), 2), True) for _ in range(15)]
    names = [*(name for name in FEATURES if name != "confidence"), *(f"own.{name}" for name in OWN_FEATURES)]
    rows = {
        category: {name: round(rng.uniform(0, 1.5), 2) * (-1 if name.endswith(AGAINST) else 1) for name in names}
        | {"bias": -rng.randint(1, 5), "own.bias": -rng.randint(0, 2)}
        | {"threshold": rng.randint(5, 50) / 100, "share": rng.choice([0, 0.5, 1])}
        for category in parents
    }
    return Folder(parents, taxonomy, rules, cues, rows, decision)


def random_text(rng):
    return " ".join(rng.choices([*WORDS, *["and"] * rng.choice([0, 10, 60])], k=rng.choice([1, 3, 8, 40])))


def damped(total):
    return total / (1 + abs(total) / 2)


def logit(chance):
    return math.log(chance / (1 - chance))


def chance(row, features, prefix=""):
    return 1 / (1 + math.exp(-sum(row.get(prefix + name, 1) * value for name, value in features.items())))


def reference_scores(folder, text):
    """As docs/scoring.md words it."""
    words, parents, rows = text.split(), folder.parents, folder.rows
    lineage = {category: matcher.lineage(category, parents) for category in parents}
    once = {word: (1 + 6 / (words.index(word) + 8)) / math.sqrt(len(words) + 20) for word in words}
    again = {word: math.log(words.count(word)) for word in words}
    fired, asked, sums = defaultdict(list), set(), defaultdict(float)
    for category, terms, confidence in folder.rules:
        if set(terms) <= set(words):
            presence = min(1, sum(map(once.get, terms)) / len(terms) / 0.25) if terms else 0
            strength = presence * max(0, 1 + logit(confidence) / 5)
            fired[category].append(
                (confidence, presence, strength, strength * sum(map(again.get, terms)) / max(len(terms), 1))
            )
            asked |= {(each, term) for each in lineage[category] for term in terms}
    for category, word, weight, is_tied in folder.cues:
        if word in words and (not is_tied or (category, word) in asked):
            sums[category, is_tied] += weight * once[word] * (1 + again[word])

    def both(name, total):
        return {name: total, f"damped_{name}": damped(total)}

    def own(category):
        features = both("cues", sums[category, False])
        if category not in fired:
            return features | {"bias": 1}
        confidences, presences, strengths, repeats = zip(*fired[category], strict=True)
        features |= both("more_rules", sum(strengths) - max(strengths)) | both("repeats", sum(repeats))
        if max(presences):
            doubt = min(1, max(0, 5 * (0.9 - max(confidences))))
            features |= {
                "in_passing": doubt * math.log(max(presences)),
                "length": doubt * math.log(max(1, len(words) / 20)),
            }
        return features | {"confidence": logit(max(confidences))}

    beliefs = {c: chance(rows[c], own(c) | {"bias": 1}, "own.") for c in fired if max(each[1] for each in fired[c])}
    scores = {}
    for category in set().union(*map(lineage.get, fired)):
        below, above = [c for c in fired if category in lineage[c] - {c}], parents[category]
        best = max((beliefs.get(c, 0) for c in below), default=0)
        rivals = sum(rows[c]["share"] * beliefs[c] for c in beliefs if c not in {*below, *lineage[category]})
        doubt = min(1, max(0.5, 5 * (1 - max((each[0] for each in fired.get(category, ())), default=0))))
        rivals *= category in beliefs or category not in fired
        features = own(category) | both("tied_cues", sums[category, True])
        features |= {
            "descendant": best,
            "descendant_strength": max(0, 1 + logit(min(best, 0.999)) / 5) if best else 0,
            "descendant_rules": math.log1p(sum(each[2] + each[3] for c in below for each in fired[c])),
            "parent": max((beliefs.get(parent, 0) for parent in above), default=0),
            "parent_cues": max((damped(sums[parent, False]) for parent in above), default=0),
            "grandparent_cues": max((damped(sums[each, False]) for p in above for each in parents[p]), default=0),
            "rivals": doubt * math.log1p(10 * rivals),
            "damped_rivals": doubt * damped(rivals),
        }
        scores[category] = chance(rows[category], features)
    return scores


@pytest.mark.parametrize("seed", SEEDS)
def test_scores_are_those_of_the_reference_and_reasons_add_up(load, seed):
    rng = random.Random(seed)
    folder = random_folder(rng)
    folder.rules.append((rng.choice(list(folder.parents)), (), 0.1))
    tagger = folder.load(load)
    for text in (random_text(rng) for _ in range(40)):
        own, lineage = reference_scores(folder, text), lambda c: matcher.lineage(c, folder.parents)
        tagged = set().union(*(lineage(c) for c in own if own[c] >= folder.rows[c]["threshold"]))
        expected = {tag: max(own[c] for c in tagged if tag in lineage(c)) for tag in tagged}
        tags = tagger.tag(text, reasons=True)
        assert {tag.category: tag.score for tag in tags} == pytest.approx(expected, abs=1e-6)
        for category, _, reasons, _ in tags:
            assert 1 / (1 + math.exp(-sum(reasons.log_odds))) == pytest.approx(own[category], abs=1e-6)
            assert sum(cue.log_odds for cue in reasons.cues) == pytest.approx(reasons.log_odds.cues, abs=1e-5)


@pytest.mark.parametrize("decision", ["flat", "top-down", "single"])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_rule_no_tag(load, seed, decision):
    rng = random.Random(seed)
    folder, tagged = random_folder(rng, decision), 0
    del folder.rules[::2]
    tagger = folder.load(load)
    for text in (random_text(rng) for _ in range(40)):
        fired = {category for category, words, _ in folder.rules if set(words) <= set(text.split())}
        for tag in tagger.tag(text, reasons=True):
            below = {category for category in fired if tag.category in matcher.lineage(category, folder.parents)}
            assert {rule.category for rule in tag.reasons.rules} == below != set()
            tagged += 1
    assert tagged


@pytest.mark.parametrize("decision", ["flat", "top-down", "single"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_confidence_is_the_score_where_nothing_else_speaks(load, seed, decision):
    rng = random.Random(seed)
    folder = random_folder(rng, decision)
    folder.rules.extend((category, (f"{category}x",), 0.9) for category in folder.parents)
    folder.rules.extend((category, (f"{category}y", "zebra"), 0.6) for category in folder.parents)
    tagger = folder.load(load)
    for category in folder.parents:
        texts = [f"{category}x", "and " * 500 + f"{category}x", f"on zebra and {category}y"]
        scores = [{tag.category: tag.score for tag in tags}[category] for tags in tagger.tag_batch(texts)]
        assert scores == pytest.approx([0.9, 0.9, 0.6])


@pytest.mark.parametrize("decision", ["flat", "top-down", "single"])
@pytest.mark.parametrize("seed", SEEDS)
def test_raising_a_confidence_never_removes_that_tag(load, seed, decision):
    rng = random.Random(seed)
    folder, texts = random_folder(rng, decision), [random_text(rng) for _ in range(300)]
    before = folder.load(load).tag_batch(texts)
    for i in rng.sample(range(len(folder.rules)), 4):
        category, words, confidence = folder.rules[i]
        raised = category, words, round(rng.uniform(confidence, 1), 2)
        after = folder._replace(rules=[*folder.rules[:i], raised, *folder.rules[i + 1 :]]).load(load).tag_batch(texts)
        assert all(category in ids(new) for old, new in zip(before, after, strict=True) if category in ids(old))


def farm(load, rules, decision="flat"):
    rows = "".join(
        f"{c}\t0.4\t{share}\t-3\t9\t9\t-2\n"
        for c, share in {"farm": 0, "money": 0, "wheat": 1, "cattle": 1, "rates": 1}.items()
    )
    scorer = f"kind\trules-first\ncategory\tthreshold\tshare\tbias\tcues\ttied_cues\trivals\n{rows}"
    return load(rules, taxonomy=TAXONOMY, settings=f"scorer = 'scorer.tsv'\ndecision = '{decision}'", scorer=scorer)


def test_a_tied_cue_goes_with_its_rule(load):
    others = "category cattle\nprices @0.1\ncategory farm\n+5 (durum)\n"
    assert ids(farm(load, f"category wheat\ndurum @0.1\n{others}").tag("durum prices")) == ["farm"]
    assert farm(load, f"category wheat\ndurum ^ ¬prices @0.1\n{others}").tag("durum prices") == []
    assert farm(load, f"category wheat\ndurum @0.1\nnever prices\n{others}").tag("durum prices") == []
    with pytest.raises(InputError, match=r"a\.rules:2: error\[tied-cue\]"):
        load("category x\n+1 (oil)", settings="scorer = 'scorer.tsv'", scorer="category\tbias\nx\t0")


def test_under_single_a_decisive_rule_means_this_category_and_no_other(load):
    rules = "category wheat\ndurum @0.99\ncategory rates\nlibor\nnever recipe\ncategory farm\nacres @0.9\n"
    single = farm(load, rules, "single")
    assert ids(single.tag("durum libor")) == ["money", "rates"]
    assert ids(single.tag("durum libor recipe")) == ids(single.tag("durum acres")) == ["farm", "wheat"]
    assert ids(single.tag("acres")) == ["farm"]
    assert ids(farm(load, rules).tag("durum libor")) == ["farm", "money", "rates", "wheat"]


def test_a_decisive_rule_is_a_rival_of_other_categories(load):
    tagger = farm(load, "category wheat\ndurum @0.6\ncategory rates\nlibor")
    assert (ids(tagger.tag("durum")), ids(tagger.tag("durum libor"))) == (["farm", "wheat"], ["money", "rates"])


def test_the_scorer_has_no_say_in_a_manual_category(load, taxorule, tmp_path):
    rules = "category wheat\n{}\ndurum @0.3\ncategory rates\nlibor @0.99"
    assert "wheat" not in ids(farm(load, rules.format("")).tag("durum libor"))
    assert ("wheat", 0.3, None, None) in farm(load, rules.format("@MANUAL  # ours")).tag("durum libor")
    with pytest.raises(InputError, match=r"a\.rules:2:7: error\[manual\]"):
        farm(load, "category wheat\ndurum @manual")


def test_a_catch_all_fires_on_any_words_without_a_pattern(load):
    tagger: Tagger = load("category a\n(*) @0.2")
    assert (tagger.tag_batch(["x", "..."]), tagger.model.patterns) == ([[("a", 0.2, None, None)], []], [])
