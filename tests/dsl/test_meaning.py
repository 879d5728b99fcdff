"""The vote by meaning, held to a plain reference and to the promises that keep rules in charge."""

import math
import pickle
import random
import sys
from collections import defaultdict

import numpy as np
import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.bundle import codec
from taxorule.dsl.embedding import pinned
from taxorule.dsl.embedding.encoder import Encoder
from taxorule.dsl.engine.decide import Selection
from taxorule.dsl.engine.meaning import NEAREST, rounded
from taxorule.dsl.engine.proposals import CLAIM
from taxorule.dsl.tagging.amended import Amended, Base
from taxorule.dsl.tagging.loading import bundle_of, load_rule_set
from tests.dsl.test_gated import random_folder, text_of
from tests.folders import ids
from tests.reference import matcher
from tests.voting import WEIGHTS, add_vote, model


def voting(path, seed, decision="flat", least_doubt=0.001):
    rng = random.Random(seed)
    folder = random_folder(rng, decision)
    examples = {f"{text_of(rng)} {i}": rng.sample(list(folder.parents), rng.randrange(3)) for i in range(60)}
    texts = [f"{text_of(rng)} news" for _ in range(40)]
    return folder, examples, texts, add_vote(folder.write(path), examples, least_doubt)


def shares(query, points, parents):
    """By category, its share of the nearest points' votes; and those points' names."""
    cosines = [query @ vector / np.linalg.norm(query) / np.linalg.norm(vector) for _, vector, _ in points]
    nearest, found = sorted(range(len(points)), key=lambda i: -cosines[i])[:NEAREST], defaultdict(float)
    total = sum(math.exp(22 * cosines[i]) for i in nearest)
    for i in nearest:
        for category in set().union(*(matcher.lineage(label, parents) for label in points[i][2])):
            found[category] += math.exp(22 * cosines[i]) / total
    return found, [points[i][0] for i in nearest]


@pytest.mark.parametrize("seed", range(4))
def test_scores_and_neighbours_are_those_of_the_reference(tmp_path, seed):
    folder, examples, texts, (mean, vectors) = voting(tmp_path, seed, least_doubt=0.2)
    tagger, points = Tagger.load(tmp_path), list(zip(examples, vectors.astype(float), examples.values(), strict=True))
    sums = {c: sum(v / np.linalg.norm(v) for _, v, labels in points if c in labels) for c in folder.parents}
    centres = [(c, rounded(each[None])[0].astype(float), [c]) for c, each in sums.items() if np.any(each)]
    inner, asked = {parent for each in folder.parents.values() for parent in each}, 0
    for text in texts:
        (results,) = tagger.slices([text], Selection(), tell=True)
        told = results.trace.told
        first = dict(
            zip((tagger.categories[c] for c in told.scoring.scores.categories), told.scoring.scores.scores, strict=True)
        )
        labels = [p for c, p in first.items() if c not in inner or folder.rows[c]["share"]]
        if max([1 - max(labels, default=0), *(min(p, 1 - p) for p in labels)]) < 0.2 or not first:
            assert told.voted.tolist() == list(first.values())
            continue
        query = rounded(model()[1].encode([text]).astype(np.float32) - mean)[0].astype(float)
        (near, names), (of_centres, _) = shares(query, points, folder.parents), shares(query, centres, folder.parents)
        for (c, score), claim, found in zip(
            first.items(), told.scoring.evidence.values[:, CLAIM], told.voted, strict=True
        ):
            size = sum(any(c in matcher.lineage(each, folder.parents) for each in given) for given in examples.values())
            p = min(max(score, 1e-5), 1 - 1e-5)
            features = 1, math.log(p / (1 - p)), math.log(of_centres[c] + 1e-4), near[c], math.log(near[c] + 0.01)
            voted = 1 / (1 + math.exp(-np.dot([*features, math.log(size + 1)], list(WEIGHTS.values()))))
            assert found == pytest.approx(max(voted, min(score, claim)) * (score > 0), abs=1e-3)
        for tag in (each for each in results.tag_lists()[0] if each.reasons.before_vote):
            assert tag.reasons.before_vote == first[tag.category]
            assert [(each.id, each.in_category) for each in tag.reasons.neighbours] == [
                (name, any(tag.category in matcher.lineage(c, folder.parents) for c in examples[name]))
                for name in names[:5]
            ]
        asked += 1
    assert asked > 10


@pytest.mark.parametrize("decision", ["flat", "top-down", "single"])
def test_rules_stay_in_charge(tmp_path, decision):
    folder, _, texts, _ = voting(tmp_path, 1, decision)
    ours, barred, sure = next(iter(folder.parents)), *list(folder.parents)[-2:]
    before = Tagger.load(tmp_path).tag_batch(texts)
    (tmp_path / "b.rules").write_text(
        f"category {ours}\nquagga @0.9\ncategory {barred}\nnever okapi\ncategory {sure}\ntapir"
    )
    tagger = Tagger.load(tmp_path)
    assert tagger.tag_batch(texts) == before
    for text in texts:
        assert sure in ids(tagger.tag(f"{text} tapir"))
        assert barred not in ids(tagger.tag(f"{text} okapi")) + ids(tagger.rank(f"{text} okapi", top=10))
    assert {tag.category: tag.score for tag in tagger.tag("some news of a quagga")}[ours] >= 0.9 - 1e-9
    (tmp_path / "a.rules").write_text("")
    assert not any(Tagger.load(tmp_path).tag_batch(texts))
    assert all(Tagger.load(tmp_path).rank_batch(texts))


def test_tags_depend_on_neither_the_batch_nor_what_else_is_asked_for(tmp_path):
    _, _, texts, _ = voting(tmp_path, 2, least_doubt=0.2)
    tagger = Tagger.load(tmp_path)
    ranking = [tags for part in tagger.slices(texts, Selection(top=3)) for tags in part.tag_lists()]
    assert tagger.tag_batch(texts) == [tagger.tag({"Text": text}) for text in texts] == ranking
    (amended,) = Amended(Base(load_rule_set(tmp_path)), {}).slices(texts, Selection(by_score=False))
    assert amended.tags.scores == pytest.approx(tagger.score_matrix(texts).data)


def test_the_model_reads_neither_a_certain_text_nor_an_example(tmp_path, monkeypatch):
    folder, examples, _, _ = voting(tmp_path, 3, "single")
    (tmp_path / "b.rules").write_text(f"category {list(folder.parents)[-1]}\ntapir")
    tagger = Tagger.load(tmp_path)
    monkeypatch.setattr(Encoder, "remembered", None)
    found = tagger.tag_batch([*examples, "a tapir", "", "?!"], reasons=True)
    assert sum(map(bool, found)) > 10
    assert not any(tag.reasons.neighbours for tags in found for tag in tags)


@pytest.mark.parametrize("engine_is_newer", [0, 1])
def test_a_bundle_needs_neither_the_cache_nor_the_hub_nor_the_teachers_libraries(
    tmp_path, monkeypatch, engine_is_newer
):
    _, _, texts, _ = voting(tmp_path / "rules", 0)
    expected = Tagger.load(tmp_path / "rules").tag_batch(texts)
    (tmp_path / "b").write_bytes(bundle_of(tmp_path / "rules"))
    monkeypatch.setenv("TAXORULE_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(pinned, "_running", {})
    monkeypatch.setattr(codec, "ENGINE", codec.ENGINE + engine_is_newer)
    for library in ("huggingface_hub", "onnx", "safetensors"):
        monkeypatch.setitem(sys.modules, library, None)
    assert pickle.loads(pickle.dumps(Tagger.load(tmp_path / "b"))).tag_batch(texts) == expected
    assert len(bundle_of(tmp_path / "b")) > 20e6
    monkeypatch.setattr(pinned, "_running", {})
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"pip install '\.\[meaning\]'"):
        Tagger.load(tmp_path / "b")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"digest": "', '"digest": "0', "trained with the model 0"),
        ('"vector": "', '"vector": "AAAA', "index:3: .* damaged"),
        ('"least_doubt": 0.001', '"least_doubt": "x"', "index:2: .* damaged"),
    ],
)
def test_another_model_and_a_damaged_index_are_refused(tmp_path, old, new, message):
    voting(tmp_path, 0)
    (index := tmp_path / "neighbours.index").write_text(index.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        Tagger.load(tmp_path)
