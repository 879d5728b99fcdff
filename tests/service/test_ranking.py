"""Ranked labels and slips are the same through every interface."""

import csv
import json
from pathlib import Path

import grpc
import openpyxl
import pyarrow.parquet
import pytest

from taxorule.dsl import Tagger
from taxorule.v1 import tagger_pb2 as api
from tests.folders import read_lines, write_lines
from tests.service.harness import Server

RULES = Path(__file__).parents[1] / "formats/3/rules"
TEXTS = ["The refinry bid for wheat.", "The bank held its rate.", "Zzz"]


@pytest.fixture(scope="module")
def ranked():
    found = [[(tag.category, tag.score) for tag in each] for each in Tagger.load(RULES).rank_batch(TEXTS, top=2)]
    assert (list(map(len, found)), found[1][0][0]) == ([2, 1, 0], "interest")
    return found


@pytest.fixture
def documents(tmp_path):
    return write_lines(tmp_path / "d.jsonl", ({"id": str(i), "text": text} for i, text in enumerate(TEXTS)))


def pairs(rows):
    return [[(tag["category"], tag["score"]) for tag in row.get("ranked", [])] for row in rows]


def test_files_hold_the_ranking(taxorule, documents, ranked, tmp_path):
    assert pairs(read_lines(taxorule("tag", RULES, documents, "--top", 2).out)) == ranked
    for name in ("t.parquet", "t.csv", "t.xlsx"):
        assert taxorule("tag", RULES, documents, "--top", 2, "--out", tmp_path / name).status == 0
    assert pairs(pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pylist()) == ranked
    for head, *rows in (
        csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()),
        openpyxl.load_workbook(tmp_path / "t.xlsx").active.values,
    ):
        codes = [[row[head.index(f"ranked_code_{n}")] for n in (1, 2)] for row in rows]
        assert [list(filter(None, each)) for each in codes] == [[code for code, _ in each] for each in ranked]


@pytest.mark.parametrize("top", [0, 1001])
def test_a_top_out_of_range_is_refused(taxorule, documents, top):
    run = taxorule("tag", RULES, documents, "--top", top)
    assert (run.status, run.out, "1,000" in run.err) == (2, "", True)


def test_the_service_ranks_and_shows_slips(taxorule, documents, ranked):
    request = {"documents": [{"text": text} for text in TEXTS], "options": {"top": 2}}
    with Server(RULES) as server:
        results = server.stub().TagBatch(api.TagBatchRequest(**request)).results
        assert [[(tag.category, tag.score) for tag in each.ranked] for each in results] == ranked
        response = server.stub("http").send("TagBatch", json.dumps(request), {"Content-Type": "application/json"})
        assert pairs(json.loads(response.body)["results"]) == ranked
        served = taxorule("client", documents, "--address", server.address, "--top", 2, "--reasons")
        assert served[:2] == taxorule("tag", RULES, documents, "--top", 2, "--reasons")[:2]
        assert '"refinry"' in served.out
        with pytest.raises(grpc.RpcError, match="the limit is 1,000"):
            server.stub().Tag(api.TagRequest(options={"top": 1001}))
