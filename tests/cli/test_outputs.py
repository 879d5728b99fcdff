"""No command's output replaces what it reads."""

import pytest

from tests.folders import TAXONOMY, write_folder

OWN = ["corpus.jsonl", "rules/taxonomy.tsv", "rules/corrections.jsonl", "rules/mine.rules", "link.jsonl"]


@pytest.mark.parametrize("out", OWN)
@pytest.mark.parametrize("command", ["report rules", "export rules --to sas --corpus", "tag rules", "eval rules"])
def test_an_output_never_replaces_an_input(taxorule, tmp_path, monkeypatch, command, out):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "rules", "category wheat\ndurum\n", taxonomy=TAXONOMY)
    (tmp_path / "rules/mine.rules").write_text("category cattle\nbeef\n")
    (tmp_path / "rules/corrections.jsonl").touch()
    (tmp_path / "link.jsonl").symlink_to("rules/taxonomy.tsv")
    (tmp_path / "corpus.jsonl").write_text('{"text": "durum", "labels": ["wheat"]}\n')
    before = (tmp_path / out).read_bytes()
    run = taxorule(*command.split(), "corpus.jsonl", "--out", out)
    assert (run.status, (tmp_path / out).read_bytes()) == (2, before)
    assert "--out" in run.err


def test_a_report_may_lie_beside_the_rules(taxorule, tmp_path):
    rules = write_folder(tmp_path, "category wheat\ndurum\n", taxonomy=TAXONOMY)
    (rules / "corpus.jsonl").write_text('{"text": "durum", "labels": ["wheat"]}\n')
    for _ in range(2):
        assert taxorule("report", rules, rules / "corpus.jsonl", "--out", rules / "report.html").status == 0


def test_an_export_may_be_named_like_a_rule_file_outside_the_folder(taxorule, tmp_path):
    rules = write_folder(tmp_path / "rules", "category wheat\ndurum\n", taxonomy=TAXONOMY)
    statuses = [taxorule("export", rules, "--to", "sas", "--out", f / "sas.rules").status for f in (tmp_path, rules)]
    assert statuses == [0, 2]
