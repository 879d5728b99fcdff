import gzip
import json
import subprocess
import sys

import pytest

from taxorule.dsl import Tagger
from tests.folders import FINANCE, read_lines, write_folder, write_lines


@pytest.fixture
def rules(tmp_path):
    return write_folder(tmp_path / "rules", "category vat\nvat @0.8\ncategory rates\nrate", taxonomy=FINANCE)


def test_tag_reads_gzip_from_a_pipe_and_keeps_order_and_ids(rules):
    data = gzip.compress(b'\xef\xbb\xbf{"id": 7, "text": "VAT"}\r\n\r\n{"text": ""}\n')
    command = [sys.executable, "-m", "taxorule.cli", "tag", rules, "-", "--most-specific"]
    lines = read_lines(subprocess.run(command, input=data, capture_output=True, check=True).stdout)
    assert {line.pop("revision") for line in lines} == {Tagger.load(rules).revision}
    assert lines == [{"id": 7, "tags": [{"category": "vat", "score": 0.8}]}, {"id": "3", "tags": []}]


@pytest.mark.parametrize("line", [b"{", b"[]", b'{"id": "1"}', b'{"text": 1}', b'{"text": "", "labels": [{}]}'])
def test_a_bad_document_is_located(taxorule, rules, tmp_path, line):
    (tmp_path / "d.jsonl").write_bytes(b'{"text": "ok"}\n' + line)
    run = taxorule("tag", rules, tmp_path / "d.jsonl")
    assert (run.status, len(read_lines(run.out))) == (1, 1)
    assert "d.jsonl:2: error" in run.err


def test_a_cut_gzip_is_an_error(taxorule, rules, tmp_path):
    (tmp_path / "d.jsonl.gz").write_bytes(gzip.compress(b'{"text": "ok"}\n' * 99)[:-9])
    assert taxorule("tag", rules, tmp_path / "d.jsonl.gz").status == 1


def test_wrong_usage_is_status_2(taxorule, rules):
    assert taxorule("tag", rules, "--min-score", "2").status == 2
    assert taxorule("train", "corpus", "--out", "x", "--language", "finish").status == 2
    assert taxorule("serve", rules, "--listen", "50051").status == 2


def test_eval_counts_ancestors_and_unknown_labels(taxorule, rules, tmp_path):
    documents = [("vat", ["vat"]), ("rate", ["tax"]), ("nothing", ["rates", "other"]), ("vat", None)]
    corpus = write_lines(tmp_path / "c.jsonl", ({"text": text, "labels": labels} for text, labels in documents))
    result = json.loads(taxorule("eval", rules, corpus, "--json").out)
    # Right: vat, tax, law, fin; fin. Wrong: rates. Missed: tax, law; rates, fin, other.
    assert (result["micro_precision"], result["micro_recall"]) == (5 / 6, 5 / 10)
    f1 = {row["category"]: row["f1"] for row in result["categories"]}
    assert f1 == pytest.approx({"fin": 0.8, "law": 2 / 3, "tax": 2 / 3, "vat": 1, "rates": 0, "other": 0})
    assert result["macro_f1"] == pytest.approx(sum(f1.values()) / 6)
    assert [level["micro_recall"] for level in result["levels"]] == [3 / 6, 1 / 3, 1]
    assert result["calibration_error"] == pytest.approx((4 * 0.2 + 1) / 6)
    assert "0.625" in taxorule("eval", rules, corpus).out
