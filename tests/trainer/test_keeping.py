"""Training loses nobody's work, and refuses a folder or a corpus that is not whole."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.folder.lock import locked
from taxorule.dsl.tagging.loading import load_rule_set
from taxorule.trainer.writing import files
from tests.folders import TAXONOMY, contents, ids, many_topics, news, read_lines, write_lines
from tests.trainer.test_retraining import Project


@pytest.fixture
def project(tmp_path, taxorule):
    return Project(tmp_path, taxorule)


@pytest.mark.parametrize("how", ["kill", "pause"])
def test_no_edit_is_lost_wherever_a_training_is_interrupted(tmp_path, how):
    command = [sys.executable, "-m", "tests.trainer.interruptions", tmp_path, how]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    assert int(done.stdout) > 25  # steps


def test_every_command_that_writes_takes_the_lock(project, taxorule):
    project.train()
    (table := project.root / "queries.csv").write_text("category,query\nwheat,TITLE(rye)\n")
    with locked(project.rules):
        assert "error[locked]" in project.train(status=1)
        assert "error[locked]" in taxorule("fmt", project.rules / "rules/money.rules").err
        assert "error[locked]" in taxorule("import", table, "--from", "scopus", "--out", project.rules).err
        assert taxorule("fmt", project.rules, "--check").status == 0


@pytest.mark.parametrize("has_record", [True, False])
def test_a_corpus_without_most_of_the_earlier_documents_is_refused(project, has_record):
    project.train()
    if not has_record:
        (project.rules / "learned.tsv").write_text(re.sub(r"documents\t.*\n", "", project.text("learned.tsv")))
    before = contents(project.rules)
    assert "--replace-corpus" in project.train(documents=news(40, seed=5), status=1)
    assert contents(project.rules) == before
    project.train(documents=[*list(news(300))[100:], *news(100, seed=5)])
    project.train("--replace-corpus", documents=news(40, seed=6))


@pytest.mark.parametrize(
    "name", ["taxorule.toml", "taxonomy.tsv", "scorer.tsv", "cues/money.rules", "rules/money.rules"]
)
def test_a_folder_without_one_of_its_files_does_not_load(project, name):
    project.train()
    (project.rules / name).unlink()
    with pytest.raises(InputError, match="restore"):
        Tagger.load(project.rules)


@pytest.mark.parametrize("method", ["stacked", "boollear"])
def test_a_lost_rule_file_is_no_deletion_but_an_empty_one_is(project, method):
    project.train("--method", method)
    (file := project.rules / "rules/money.rules").rename(project.rules / "finance.rules")
    assert project.tags("dividends shares") == ["stocks"]
    (project.rules / "finance.rules").unlink()
    assert "leave an empty file" in project.train(status=1)
    file.touch()
    assert project.tags("dividends shares") == []
    project.train()
    assert "reject" in project.block("stocks")


def test_a_file_of_cues_that_was_cut_short_is_refused(project):
    project.train()
    lines = project.text("cues/money.rules").splitlines(True)
    (file := project.rules / "cues/money.rules").write_text("".join(lines[: len(lines) // 2]))
    with pytest.raises(InputError, match="lost its end"):
        Tagger.load(project.rules)
    assert "lost its end" in project.train(status=1)
    file.write_text(file.read_text() + lines[-1])
    project.train()
    assert "reject cue" in project.block("stocks") and "End of" not in project.text("rules/money.rules")


def test_a_faulty_edit_that_a_training_overtook_is_put_back_to_be_mended(project, monkeypatch):
    project.train()
    write = files.write_files

    def edit_first(*given):
        project.edit("cattle", r"\n", "\n    (oxen ^\n")
        write(*given)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_files", edit_first)
        assert re.search(r"rules/farming\.rules:\d+", project.train(documents=600, status=1))
    project.edit("cattle", r"\(oxen \^", "(oxen)")
    project.train(documents=600)
    assert project.tags("oxen") == ["cattle"]


def test_a_correction_does_not_follow_a_reused_id(project):
    correction = write_lines(project.root / "a.jsonl", [{"id": "a", "labels": ["cattle"]}])
    first, later = ([*news(300), {"id": "a", "text": text, "labels": ["wheat"]}] for text in ("oxen", "barley"))
    assert "corrections.jsonl: 1." in project.train("--corrections", correction, documents=first)
    assert "corrections.jsonl: 0. Corrections that found no document: 1." in project.train(documents=later)


def test_a_correction_that_was_written_by_id_gets_its_fingerprint(project):
    first, later = ([*news(300), {"id": "a", "text": text, "labels": ["wheat"]}] for text in ("oxen", "barley"))
    project.train(documents=first)
    write_lines(project.rules / "corrections.jsonl", [{"id": "a", "labels": ["cattle"], "by": "the desk"}])
    assert "corrections.jsonl: 1." in project.train(documents=first)
    assert "corrections.jsonl: 0." in project.train(documents=later) and "the desk" in project.text("corrections.jsonl")


@pytest.mark.parametrize("method", ["stacked", "boollear"])
def test_a_record_that_was_cut_short_is_refused(project, method):
    project.train("--method", method)
    lines = project.text("learned.tsv").splitlines(True)
    (project.rules / "learned.tsv").write_text("".join(lines[: len(lines) // 2]))
    assert "lost some of its lines" in project.train(status=1)


def test_a_scorer_that_was_cut_short_does_not_load(project):
    project.train("--max-cues", 0)
    (project.rules / "scorer.tsv").write_text("".join(project.text("scorer.tsv").splitlines(True)[:-1]))
    with pytest.raises(InputError, match="missing-rows"):
        Tagger.load(project.rules)


@pytest.mark.parametrize("folder", ["cues", "rules"])
def test_a_stray_copy_stops_training(project, folder):
    project.train()
    shutil.copy(project.rules / folder / "money.rules", project.rules / folder / "money copy.rules")
    assert re.search(r"money copy\.rules\S* error\[stray-copy\]", project.train(status=1))


def test_an_added_cue_is_not_dropped_when_the_record_is_missing(project):
    project.train()
    (project.rules / "learned.tsv").unlink()
    assert "learned.tsv: error[incomplete-folder]" in project.train(status=1)
    (project.rules / "learned.tsv").touch()
    project.train()
    (project.rules / "learned.tsv").unlink()
    project.edit("stocks", r"\n", "\n    +1.5 brokers\n", "cues")
    assert "cues/money.rules: error[no-record]" in project.train(status=1)
    assert "brokers" in project.cues("stocks")


def test_links_modes_and_foreign_files_stay(project):
    project.train(documents=100)
    file, real = project.rules / "rules/money.rules", project.root / "shared.rules"
    file.rename(real).chmod(0o640)
    file.symlink_to(real)
    before = real.read_text()
    (project.rules / "neighbours.index").write_bytes(b"\xff\x00 another program's")
    project.train(documents=600)
    assert (file.is_symlink(), real.stat().st_mode & 0o777, real.read_text() != before) == (True, 0o640, True)
    assert "move it away" in project.train("--second-level", documents=600, status=1)
    assert (project.rules / "neighbours.index").read_bytes() == b"\xff\x00 another program's"


@pytest.mark.parametrize("method", ["stacked", "boollear"])
def test_retraining_keeps_to_max_rules(taxorule, tmp_path, method):
    for count in (900, 1500, 3000):
        corpus = write_lines(tmp_path / "corpus.jsonl", many_topics(count))
        assert taxorule("train", corpus, "--out", tmp_path / "out", "--method", method, "--max-rules", 2).status == 0
        assert max(len(block.rules) for block in load_rule_set(tmp_path / "out").blocks) == 2


def test_corrections_add_up_and_find_documents_without_ids(project):
    odd = [{"text": f"{word} {i} arrived", "labels": ["wheat"]} for word in ("oxen", "bonds") for i in range(6)]
    documents = [*odd, *({"text": each["text"], "labels": each["labels"]} for each in news(300))]
    first = write_lines(project.root / "a.jsonl", ({"id": i + 1, "labels": ["cattle"]} for i in range(6)))
    second = write_lines(project.root / "b.jsonl", ({**each, "labels": ["rates"]} for each in odd[6:9]))
    third = write_lines(project.root / "c.jsonl", ({**each, "labels": ["rates"]} for each in odd[9:]))
    assert "corrections.jsonl: 6." in project.train("--corrections", first, documents=documents)
    told = project.train("--corrections", second, "--corrections", third, documents=documents[::-1])
    assert "corrections.jsonl: 12." in told
    assert "corrections.jsonl: 11. Corrections that found no document: 1." in project.train(documents=documents[1:])
    assert (project.tags("oxen arrived"), project.tags("bonds arrived")) == (["cattle"], ["rates"])
    assert len(read_lines(project.text("corrections.jsonl"))) == 12


def test_a_repeated_option_is_used_or_refused(project, taxorule):
    assert "was given 2 times" in project.train("--language", "english", "--language", "french", status=2)
    (rules := project.root / "a.rules").write_text("category a\nwheat\ncategory b\noil\n")
    (table := project.root / "a.csv").write_text("Name,Details\nwheat,\n,oil\n")
    lines = read_lines(taxorule("tag", rules, table, "--text-column", "Name", "--text-column", "Details").out)
    assert [[tag["category"] for tag in line["tags"]] for line in lines] == [["a"], ["b"]]


def test_old_corpora_and_taxonomies_work_after_renames_and_merges(project, taxorule):
    project.train()
    project.train("--rename", "cattle=cows")
    project.train("--rename", "cows=livestock", "--rename", "stocks=rates")
    project.train()
    assert (project.tags("beef"), project.tags("dividends")) == (["livestock"], ["rates"])
    assert "reject" not in project.block("livestock") + project.block("rates")
    assert taxorule("compile", project.rules, "--out", project.root / "a.bundle").status == 0
    for rules in (project.rules, project.root / "a.bundle"):
        assert json.loads(taxorule("eval", rules, project.root / "train.jsonl", "--json").out)["micro_f1"] > 0.95


@pytest.mark.parametrize("method", ["stacked", "boollear", "boollear-h"])
def test_a_moved_category_is_reported_and_then_leaves_its_old_parent(project, taxorule, method):
    project.train("--method", method)
    (project.rules / "taxonomy.tsv").write_text(TAXONOMY.replace("cattle\tfarm", "cattle\tmoney"))
    assert '"cattle" has moved, and its documents can still be tagged farm' in "".join(
        taxorule("check", project.rules)[1:]
    )
    project.train()
    assert "moved-category" not in "".join(taxorule("check", project.rules)[1:])
    assert ids(Tagger.load(project.rules).tag("beef slaughter cattle")) == ["cattle", "money"]


def test_older_documents_of_a_parent_do_not_count_against_a_new_child(project):
    older = [*news(300), *({"text": f"dairy cattle herd {i}", "labels": ["cattle"]} for i in range(40))]
    project.train(documents=older)
    (project.root / "taxonomy.tsv").write_text(TAXONOMY + "dairy\tcattle\tDairy\n")
    for more in ([], [{"text": "dairy cattle yields", "labels": ["dairy"]}]):
        project.train(documents=older + more)
        assert "(dairy) @" in project.block("dairy")
        assert (project.tags("dairy cattle prices"), project.tags("beef cattle prices")) == (["dairy"], ["cattle"])


def test_emptied_settings_do_not_load(project):
    project.train()
    (project.rules / "taxorule.toml").write_text("")
    with pytest.raises(InputError, match="restore"):
        Tagger.load(project.rules)


def test_a_correction_reaches_neither_a_copy_nor_a_namesake(project):
    documents = [*news(300), *({"id": each, "text": "oxen arrived", "labels": ["wheat"]} for each in "ab")]
    correction = write_lines(project.root / "a.jsonl", [{"id": "a", "labels": ["cattle"]}])
    assert "corrections.jsonl: 1." in project.train("--corrections", correction, documents=documents)
    (project.root / "later").mkdir()
    namesake = write_lines(project.root / "later/train.jsonl", [{"id": "a", "text": "bonds", "labels": ["rates"]}])
    assert "corrections.jsonl: 1." in project.train(namesake, documents=documents)


def test_a_rename_keeps_peoples_columns_and_cannot_swap(project):
    project.train()
    rows = project.text("taxonomy.tsv").splitlines()
    (project.rules / "taxonomy.tsv").write_text(
        "".join(f"{row}\t{'owner' if row is rows[0] else 'desk'}\n" for row in rows)
    )
    assert "spare id" in project.train("--rename", "cattle=wheat", "--rename", "wheat=cattle", status=1)
    project.train("--rename", "cattle=cows")
    assert re.search(r"\ncows\t.*\tdesk\n", project.text("taxonomy.tsv"))


def test_edits_that_a_rename_overtook_follow_the_new_id(project, monkeypatch):
    project.train()
    write = files.write_files

    def edit_first(*given):
        project.edit("cattle", r"\(beef\).*", "(beef ^ ¬jerky)")
        (project.rules / "taxonomy.tsv").write_text(project.text("taxonomy.tsv").replace("Cattle", "Bovines"))
        (project.rules / "taxorule.toml").write_text("# Ours.\n" + project.text("taxorule.toml"))
        write(*given)

    with monkeypatch.context() as patch:
        patch.setattr(files, "write_files", edit_first)
        project.train("--rename", "cattle=cows")
    project.train()
    assert (project.tags("beef"), project.tags("beef jerky")) == (["cows"], [])
    assert "cows\tfarm\tBovines" in project.text("taxonomy.tsv")
