"""A coding operation: what can be automated, the promises, the coder's sheet, branches and drift."""

import csv
import json
import random

import numpy as np
import openpyxl
import pytest
from scipy.stats import binomtest

from taxorule.corpus.documents.document import Document
from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.evaluation.coding import Coding
from taxorule.corpus.evaluation.measures import micro_intervals
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl import InputError, Tagger
from taxorule.dsl.engine.scores import Scores
from taxorule.dsl.folder.taxonomy import Edge, build_taxonomy
from taxorule.dsl.native.arrays import lists_of
from taxorule.trainer.job import run as run_job
from taxorule.trainer.options import Job
from tests.folders import ids, many_topics, read_lines, write_lines

EDGES = [*(Edge(f"g{i}") for i in range(6)), *(Edge(f"t{i}", f"g{i % 6}") for i in range(60))]


def trained(folder, **options):
    documents = (Document(each["id"], each["text"], tuple(each["labels"])) for each in many_topics(3000))
    run_job(Job(folder, documents, options, lambda _: build_taxonomy(EDGES, "")), Workers(), print)
    return folder


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("rules"))


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_are_those_of_a_plain_count(seed):
    chance, coding = random.Random(seed), Coding()
    rows = [(round(chance.random(), 3), chance.sample(range(9), chance.randrange(6))) for _ in range(400)]
    true = [[ranked[0] if ranked and chance.random() < score**0.2 else chance.randrange(9)] for score, ranked in rows]
    scores = np.array([score / (place + 1) for score, ranked in rows for place in range(len(ranked))])
    coding.add(Scores(*lists_of([ranked for _, ranked in rows]), scores), lists_of(true))
    found, firsts = coding.figures(), [(s, r[0] == t) for (s, r), (t,) in zip(rows, true, strict=True) if r]
    interval = binomtest(sum(right for _, right in firsts), 400).proportion_ci(method="wilson")
    assert (found["first_answer"]["low"], found["first_answer"]["high"]) == pytest.approx(interval, abs=1e-4)
    assert found["top_five"]["share"] == sum(t in r for (_, r), (t,) in zip(rows, true, strict=True)) / 400
    for row in found["automation"]:
        coded = ([right for score, right in firsts if score >= least] for least, _ in firsts)
        most = max((len(each) for each in coded if np.mean(each) >= row["precision"]), default=0)
        assert row["low"] <= row["share"] == most / 400 <= row["high"]
        assert sum(score >= (row["score"] or 2) for score, _ in firsts) == most


def test_tags_that_err_together_do_not_narrow_an_interval():
    right = np.arange(200) < 150
    single, triple = (np.stack([np.ones(200), *[np.full(200, n)] * 2, n * right]) for n in (1, 3))
    expected = binomtest(150, 200).proportion_ci(method="wilson")
    for rows in (single, triple):
        assert micro_intervals(rows @ rows.T)["micro_f1"] == pytest.approx(expected, abs=1e-4)


def test_eval_knows_the_training_documents_also_in_a_bundle(rules, taxorule, tmp_path):
    assert taxorule("compile", rules, "--out", tmp_path / "b").status == 0
    for old, new, said in ((50, 0, "These documents were"), (50, 150, "About 25% of these"), (0, 200, None)):
        corpus = write_lines(tmp_path / "c.jsonl", [*many_topics(old), *many_topics(new, seed=1)])
        for each in (rules, tmp_path / "b"):
            run = taxorule("eval", each, corpus)
            assert said in run.err if said else "trained on" not in run.err
    assert "can be coded automatically" in run.out and Tagger.load(rules).revision in run.out


def test_both_promises_hold_for_the_leaves(rules, tmp_path):
    documents = list(many_topics(3000, seed=1))
    for folder, region in ((rules, "certain"), (trained(tmp_path, min_precision=0.95), None)):
        tagged = Tagger.load(folder).tag_batch([each["text"] for each in documents])
        pairs = [(t, d) for d, tags in zip(documents, tagged, strict=True) for t in tags if region in (None, t.region)]
        leaves = [tag.category in document["labels"] for tag, document in pairs if tag.category[0] == "t"]
        assert len(leaves) > 1000 and np.mean(leaves) >= 0.94
        assert not region or min(tag.score for tag, _ in pairs) >= 0.7


@pytest.mark.parametrize("name", ["coded.csv", "coded.xlsx"])
def test_a_coders_sheet_goes_back_to_training(rules, taxorule, tmp_path, name):
    texts = ["t1ax t1bx t1cx", "t2ax t3ax", "t4ax t5ax", "nothing", "t6ax"]
    (tmp_path / "in.csv").write_text("Description,labels\n" + "".join(f"{text},t9\n" for text in texts))
    file = tmp_path / name
    assert taxorule("tag", rules, tmp_path / "in.csv", "--top", 2, "--out", file).status == 0
    is_csv = name.endswith(".csv")
    rows = csv.reader(file.open(encoding="utf-8-sig")) if is_csv else openpyxl.load_workbook(file).active.values
    header, *rows = map(list, rows)
    cells = [dict(zip(header, row, strict=True)) for row in rows]
    assert [cells[i]["region_2"] for i in (0, 3)] == ["certain", "untagged"]
    assert {each["revision_2"] for each in cells} == {Tagger.load(rules).revision}
    for row, answer in zip(cells, [("yes", ""), (2, ""), ("", "t7"), ("", "-")], strict=False):
        row["confirmed_2"], row["labels_2"] = answer

    def saved():
        with (tmp_path / "back.csv").open("w") as back:
            csv.writer(back).writerows([header, *(each.values() for each in cells)])
        return [(each.content, each.labels) for each in read_documents([tmp_path / "back.csv"])]

    assert saved() == list(zip(texts, [("t1",), (cells[1]["ranked_code_2_2"],), ("t7",), (), None], strict=True))
    cells[4]["confirmed_2"] = 3
    with pytest.raises(InputError, match=r"back\.csv:6: error\[confirmed\]"):
        saved()


def test_an_audit_is_a_fair_sample_that_can_be_drawn_again(rules, taxorule, tmp_path):
    corpus, drawn = write_lines(tmp_path / "c.jsonl", many_topics(1000, seed=1)), []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        options = "--random", "--seed", seed, "--count", 200, "--out", (file := tmp_path / f"{name}.csv")
        assert taxorule("pick", rules, corpus, *options).status == 0
        drawn.append([int(row["id"][2:]) for row in csv.DictReader(file.open(encoding="utf-8-sig"))])
    assert drawn[0] == drawn[1] != drawn[2] and len(set(drawn[0])) == 200 and 400 < np.mean(drawn[0]) < 600


def test_within_leaves_other_branches_out_and_without_a_say(rules, taxorule, tmp_path):
    tagger, text = Tagger.load(rules), "t0ax t0bx t0cx t1ax"
    assert (ids(tagger.tag(text)), ids(tagger.tag(text, within="g1"))) == (["g0", "t0"], ["g1", "t1"])
    assert {int(each.category[1:]) % 6 for each in tagger.rank(text, top=20, within="g1")} == {1}
    assert tagger.tag(text, within="g2") == [] and tagger.tag(text, within="g1", reasons=True)[0].reasons.rules
    run = taxorule("tag", rules, write_lines(tmp_path / "d.jsonl", [{"text": text}]), "--within", "G1", "--top", 1)
    assert read_lines(run.out)[0]["ranked"][0]["category"] == "t1"
    with pytest.raises(InputError, match="unknown-category"):
        tagger.tag(text, within="g9")


def test_tag_marks_a_drift_and_only_that(rules, taxorule, tmp_path):
    usual = list(many_topics(1000, seed=1))
    said = taxorule("tag", rules, write_lines(tmp_path / "a.jsonl", usual)).err
    assert "unknown words" in said and "much" not in said
    strange = [*usual[:500], *[{"text": "Ein ganz anderer Text"}] * 500]
    lines = taxorule("tag", rules, write_lines(tmp_path / "b.jsonl", strange)).err.splitlines()
    assert [line.split()[-1] for line in lines[-6:-3]] == ["higher", "lower", "higher"]
    assert json.loads(taxorule("tag", rules, tmp_path / "b.jsonl").out.partition("\n")[0])["revision"] in lines[-8]


@pytest.mark.parametrize("name", ["coded.csv", "coded.xlsx"])
def test_answers_are_never_written_over_and_a_bare_no_is_an_error_in_an_audit(rules, taxorule, tmp_path, name):
    (tmp_path / "in.csv").write_text("text\nt1ax t1bx\nt2ax t2bx\n")
    command = "tag", rules, tmp_path / "in.csv", "--top", 2, "--out", tmp_path / name
    assert taxorule(*command).status == taxorule(*command).status == 0
    if name.endswith(".csv"):
        first, second, rest = (tmp_path / name).read_text("utf-8-sig").split(",,,t")
        (tmp_path / name).write_text(f"{first},yes,,t{second},no,,t{rest}", "utf-8")
    else:
        book = openpyxl.load_workbook(tmp_path / name)
        column = next(book.active.values).index("confirmed") + 1
        book.active.cell(2, column, "yes"), book.active.cell(3, column, "no")
        book.save(tmp_path / name)
    answered = (tmp_path / name).read_bytes()
    assert "a person's answers" in taxorule(*command).err
    assert (tmp_path / name).read_bytes() == answered
    found = json.loads(taxorule("eval", rules, tmp_path / name, "--json").out)
    assert (found["documents"], found["coding"]["first_answer"]["share"]) == (2, 0.5)
