import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from taxorule.corpus.documents import resolving
from taxorule.corpus.documents.document import Cell, Document
from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.parallel.workers import Workers
from taxorule.dsl import Tagger
from taxorule.dsl.io import saved
from taxorule.dsl.io.sheets import read_rows
from tests.folders import many_topics, read_lines, write_folder, write_lines


@pytest.fixture
def rules(tmp_path):
    text = "".join(f'category "t{i}"\n    (t{i}ax) @0.{i + 11}\n    (t{i}bx)\n' for i in range(60))
    return write_folder(tmp_path / "rules", text + 'category "\\"é"\n    (said ^ week) @0.5\n')


@pytest.mark.parametrize("jobs", [1, 4])
def test_results_keep_their_order_and_reach_a_bad_line(taxorule, tmp_path, rules, jobs):
    documents = list(many_topics(7300))
    path = write_lines(tmp_path / "d.jsonl", [*documents, 5, *documents[:3]])
    run, tags = taxorule("tag", rules, path, "--jobs", jobs), Tagger.load(rules).tag_batch(d["text"] for d in documents)
    assert (run.status, "d.jsonl:7301" in run.err) == (1, True)
    revision = Tagger.load(rules).revision
    assert read_lines(run.out) == [
        {"id": d["id"], "tags": [{"category": tag.category, "score": tag.score} for tag in each], "revision": revision}
        for d, each in zip(documents, tags, strict=True)
    ]


def test_a_stream_holds_few_items_and_stops_at_a_failure():
    used = []

    def items():
        for i in range(1000):
            assert i - len(used) <= 7
            yield i

    with pytest.raises(ZeroDivisionError):
        Workers(3).stream(lambda i: 1 / (500 - i) and i, (), items(), used.append)
    assert used == list(range(500))


def test_results_do_not_wait_for_the_end_of_a_pipe(rules):
    command = [sys.executable, "-m", "taxorule.cli", "tag", rules, "--jobs", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"text": "t1bx"}\n' * 1000)
        process.stdin.flush()
        is_ready = select.select([process.stdout], [], [], 200)[0]
        assert len(process.communicate()[0].splitlines()) == 1000
    assert is_ready


@pytest.mark.parametrize("count", [0, 2500])
@pytest.mark.parametrize("options", [[], ["--reasons"]])
def test_parquet_goes_in_and_out(taxorule, tmp_path, rules, count, options):
    documents, source, out = list(many_topics(2500)), tmp_path / "d.parquet", tmp_path / "tags.parquet"
    parquet.write_table(pyarrow.Table.from_pylist(documents)[:count], source, row_group_size=700)
    lines = read_lines(taxorule("tag", rules, write_lines(tmp_path / "d.jsonl", documents[:count]), *options).out)
    assert taxorule("tag", rules, source, "--out", out, *options)[:2] == (0, "")
    rows = parquet.read_table(out).to_pylist()
    for tag in (tag for row in rows for tag in row["tags"] if options):
        tag["reasons"] = json.loads(tag["reasons"])
    assert rows == lines


def test_eval_reads_and_writes_parquet(taxorule, tmp_path, rules):
    documents, source, out = list(many_topics(2500)), tmp_path / "d.parquet", tmp_path / "f1.parquet"
    parquet.write_table(pyarrow.Table.from_pylist(documents), source)
    report = taxorule("eval", rules, source, "--json", "--out", out, "--jobs", 3).out
    assert report == taxorule("eval", rules, write_lines(tmp_path / "d.jsonl", documents), "--json", "--jobs", 1).out
    assert parquet.read_table(out).to_pylist() == json.loads(report)["categories"]


def test_out_costs_nobody_a_file(taxorule, tmp_path, rules):
    path, out = write_lines(tmp_path / "d.jsonl", [{"text": "t1bx"}, 5]), tmp_path / "tags.jsonl"
    out.write_text("earlier")
    assert taxorule("tag", rules, tmp_path, "--out", out).status == 2
    assert [taxorule("tag", rules, path, "--out", each).status for each in (path, rules / "a.rules", out)] == [2, 2, 1]
    assert (out.read_text(), sorted(each.name for each in tmp_path.iterdir())) == (
        "earlier",
        ["d.jsonl", "rules", "tags.jsonl"],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_is_the_same_in_blocks_of_any_size(tmp_path, monkeypatch, encoding):
    rows = "".join(f'"{"café" if i > 40 else "tea"}\r\n{i}",{int(i == 70) or ""}\r\n' for i in range(80))
    (tmp_path / "c.csv").write_bytes(f"text,late\r\n{rows}".encode(encoding))
    monkeypatch.setattr(saved, "_BLOCK_BYTES", 37)
    assert [each[1:3] for each in read_documents([tmp_path / "c.csv"])] == [
        (f"{'café' if i > 40 else 'tea'}\n{i}", ("late",) * (i == 70)) for i in range(80)
    ]


def test_a_file_keeps_the_encoding_that_it_has_shown(tmp_path, monkeypatch):
    (tmp_path / "c.txt").write_bytes("café\nÉ”\n".encode("cp1252"))
    monkeypatch.setattr(saved, "_BLOCK_BYTES", 1)
    assert saved.read_saved_text(tmp_path / "c.txt") == "café\nÉ”\n"


def test_a_table_can_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"a,b\n1,2\n")
    os.close(writing)
    rows = read_rows(Path(f"/dev/fd/{reading}"))
    os.close(reading)
    assert list(rows) == list(rows) == [(1, ["a", "b"]), (2, ["1", "2"])]


def test_cells_of_labels_are_not_all_remembered(monkeypatch):
    monkeypatch.setattr(resolving, "_MOST_REMEMBERED", 10)
    resolver = resolving.Resolver(None)
    documents = [Document(i, "", (Cell(f"a|{i}"),)) for i in range(100)]
    assert [each.labels for each in resolver.resolve(documents)] == [("a", str(i)) for i in range(100)]
    assert len(resolver._resolved) <= 10


def test_a_full_scratch_disk_is_named(tmp_path):
    corpus = write_lines(tmp_path / "c.jsonl", many_topics(3000))
    script = 'ulimit -f 20; exec "$0" -m taxorule.cli train "$1" --out "$1.rules"'
    env = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(["bash", "-c", script, sys.executable, corpus], env=env, capture_output=True, text=True)
    assert (done.returncode, f"{tmp_path}: error[scratch]" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
