"""Every effect that the workbench shows is what `eval` and a fresh tagger find once the edit is saved."""

import json
import random
import shutil

import pytest

from taxorule.dsl import Tagger
from taxorule.workbench.bench import Bench
from taxorule.workbench.editing.edits import Edit
from taxorule.workbench.web.calls import Calls
from tests.folders import FILLER, TAXONOMY, TOPICS, news, write_lines


def muddled_news(rng, size):
    for document in news(size, rng.randrange(1000)):
        stray = rng.choice(rng.choice(list(TOPICS.values()))[1])
        label = rng.choice(list(TOPICS)) if rng.random() < 0.15 else document["labels"][0]
        yield {"text": f"{document['text']} {stray * (rng.random() < 0.4)}", "labels": [label]}


class Judge:
    """Saves edits into a copy of the folder, and measures that without the workbench."""

    def __init__(self, taxorule, folder, corpus, documents):
        self.taxorule, self.folder, self.corpus, self.documents = taxorule, folder, corpus, documents
        self.before = self.measured(folder)

    def measured(self, folder):
        tags = Tagger.load(folder).tag_batch([each["text"] for each in self.documents])
        rows = json.loads(self.taxorule("eval", folder, self.corpus, "--json").out)["categories"]
        return [{tag.category for tag in own} for own in tags], {row["category"]: row for row in rows}

    def effect(self, edits, category):
        shutil.rmtree(copy := self.folder.with_name("copy"), ignore_errors=True)
        bench = Bench(shutil.copytree(self.folder, copy), [self.corpus])
        bench.change(edits)
        bench.save()
        assert self.taxorule("fmt", copy, "--check").status == 0
        (old, old_rows), (new, new_rows) = self.before, self.measured(copy)
        truths = [{each["labels"][0], TOPICS[each["labels"][0]][0]} for each in self.documents]
        gains = [len(a ^ true) - len(b ^ true) for a, b, true in zip(old, new, truths, strict=True)]
        then, now = old_rows[category], new_rows[category]
        return {
            "changes": sum(a != b for a, b in zip(old, new, strict=True)),
            "mends": sum(gain > 0 for gain in gains),
            "harms": sum(gain < 0 for gain in gains),
            "right": now["right"] - then["right"],
            "wrong": now["tagged"] - now["right"] - then["tagged"] + then["right"],
            "f1": now["f1"] - then["f1"],
        }


def agree(shown, found, keys=("changes", "mends", "harms", "right", "wrong")):
    return {key: shown[key] for key in keys} == {key: found[key] for key in keys}


@pytest.mark.parametrize(("seed", "options"), [(0, []), (1, ["--decision", "single"]), (2, ["--method", "boollear"])])
def test_shown_effects_are_those_that_eval_finds(taxorule, tmp_path, seed, options):
    rng, folder, advised = random.Random(seed), tmp_path / "r", 0
    (tmp_path / "t.tsv").write_text(TAXONOMY)
    training = write_lines(tmp_path / "train.jsonl", muddled_news(rng, 40))
    assert taxorule("train", training, "--taxonomy", tmp_path / "t.tsv", "--out", folder, *options).status == 0
    (folder / "own.rules").write_text("category wheat\n    (monday) @0.9\n    never (shares)\n")
    corpus = write_lines(tmp_path / "c.jsonl", documents := list(muddled_news(rng, 150)))
    calls, judge = Calls(Bench(folder, [corpus])), Judge(taxorule, folder, corpus, documents)
    for category in ("wheat", rng.choice(["cattle", "rates"])):
        rules = calls.category(category)["rules"]
        for rule in (*rules[:2], *rules[-2:]):
            stakes, found = (
                calls.stakes(category)[rule["name"]],
                judge.effect([Edit(category, rule["code"], None)], category),
            )
            shown = (stakes["harms"], stakes["helps"]) if rule["never"] else (-stakes["helps"], -stakes["harms"])
            assert shown == (found["right"], found["wrong"])
            for rows in filter(None, calls.suggestions(category, rule["code"], rule["code"]).values()):
                found, advised = judge.effect([Edit(category, rule["code"], rows[0]["code"])], category), advised + 1
                assert agree(rows[0], found) and found["f1"] > 0
        for row in calls.suggestions(category, "", None)["start"][:1]:
            assert agree(row, found := judge.effect([Edit(category, None, row["code"])], category)) and found["f1"] > 0
        code = "{} and not {} @0.8".format(*rng.sample(FILLER[2:], 2))
        assert agree(calls.effect(category, code, None), judge.effect([Edit(category, None, code)], category))
        fixes = calls.fixes({"text": f"{rng.choice(FILLER[2:])} shares llamas"}, [category])["fixes"]
        for fix in fixes:
            found = judge.effect([Edit(**each) for each in fix["edits"]], category)
            assert agree(fix, found, ("changes", "mends", "harms"))
        assert fixes
    assert advised > 1
