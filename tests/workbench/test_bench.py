"""The workbench's figures are held to those of a tagger that is compiled afresh, and of `eval`."""

import json
import random
import shutil
import subprocess
import sys
from itertools import count

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.folder.settings import Settings
from taxorule.dsl.language.parser import parse
from taxorule.dsl.native.arrays import list_of
from taxorule.workbench.bench import Bench
from taxorule.workbench.editing.edits import Edit, RuleText, code_of, with_edits
from taxorule.workbench.history import History
from taxorule.workbench.web.views import overview
from tests.folders import FILLER, TAXONOMY, TOPICS, contents, news, write_folder, write_lines
from tests.reference import generate


@pytest.mark.parametrize("seed", range(6))
def test_the_index_finds_what_the_tagger_does(tmp_path, seed):
    rng = random.Random(seed)
    codes = [generate.written(make(rng), rng) for make in (generate.rule, generate.placed_rule) for _ in range(40)]
    documents = [generate.fields(rng) for _ in range(30)] + [{"text": generate.text(rng)} for _ in range(30)]
    folder = write_folder(tmp_path / "r", "".join(f"category {i}\n{code}\n" for i, code in enumerate(codes)))
    bench = Bench(folder, [write_lines(tmp_path / "c.jsonl", [{"fields": each} for each in documents])])
    tagged = [{tag.category for tag in tags} for tags in Tagger.load(folder).tag_batch(documents)]
    for i, code in enumerate(codes):
        expected = [number for number, tags in enumerate(tagged) if str(i) in tags]
        assert bench.index.matches(bench.rule(code).expression).tolist() == expected, code
    assert sum(map(len, tagged)) > 500


def noisy_news(size):
    rng = random.Random(1)
    for document in news(size):
        stray = rng.choice(rng.choice(list(TOPICS.values()))[1])
        yield document | {"text": f"{document['text']} {stray * (rng.random() < 0.3)}"}


def random_edit(bench, rng):
    category = rng.randrange(len(bench.taxonomy.ids))
    words = [f'"{term}"' for _, terms in TOPICS.values() for term in terms] + FILLER
    a, b = rng.sample(words, 2)
    new = rng.choice([None, f"({a}) @0.9", f"({a} ^ ¬{b}) @0.4", f"({a} ^ {b})", f"never ({a} ^ {b})"])
    old = rng.choice([None, *map(code_of, bench.now.version.rules(category))])
    return Edit(bench.taxonomy.ids[category], old, new)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--decision", "single"],
        ["--second-level"],
        ["--method", "boollear"],
        ["--method", "boollear", "--decision", "first-match"],
        ["--method", "boollear-h"],
    ],
    ids=" ".join,
)
def test_edits_tag_and_measure_as_the_saved_folder_does(taxorule, tmp_path, options):
    rng, folder, documents = random.Random(0), tmp_path / "r", list(noisy_news(200))
    corpus, taxonomy = write_lines(tmp_path / "c.jsonl", documents), tmp_path / "t.tsv"
    taxonomy.write_text(TAXONOMY)
    assert taxorule("train", corpus, "--taxonomy", taxonomy, "--out", folder, *options).status == 0
    bench, figures = Bench(folder, [corpus]), set()
    for _ in range(12):
        bench.change([random_edit(bench, rng)])
        bench.change([random_edit(bench, rng)])
        bench.relabel(rng.randrange(200), [bench.category("wheat")])
        unsaved = bench.now
        f1, (starts, categories, scores) = unsaved.f1(), unsaved.scores
        bench.save()
        for number, tags in enumerate(Tagger.load(folder).tag_batch([each["text"] for each in documents])):
            rows = range(starts[number], starts[number + 1])
            found = {bench.taxonomy.ids[categories[row]]: scores[row] for row in rows}
            assert found == pytest.approx({tag.category: tag.score for tag in tags}, abs=1e-5)
        evaluated = json.loads(taxorule("eval", folder, corpus, "--json").out)
        assert f1 == bench.saved.f1() == pytest.approx({k: evaluated[f"{k}_f1"] for k in f1})
        figures.add(f1["micro"])
    assert len(figures) > 5


@pytest.fixture
def opened(tmp_path):
    rules = "# The desk's rules.\ncategory wheat\n    (wheat)  # plain\n\ncategory rates\n    (lending) @0.8\n"
    folder, corpus = write_folder(tmp_path / "r", rules, taxonomy=TAXONOMY), write_lines(tmp_path / "c.jsonl", news(40))
    return folder, lambda: Bench(folder, [corpus], with_draft=True)


def test_unsaved_changes_outlive_the_program_and_join_another_programs_edit(opened):
    folder, bench = opened
    bench().change([Edit("wheat", "(wheat)", "(wheat | bushels)")])
    bench().relabel(0, [])
    with (folder / "a.rules").open("a") as file:
        file.write("    (libor)\n")
    again = bench()
    assert list_of(again.now.truth.given, 0) == [] != list_of(again.saved.truth.given, 0)
    again.save()
    assert (folder / "a.rules").read_text() == (
        "# The desk's rules.\ncategory wheat\n    (wheat | bushels)  # plain\n\n"
        "category rates\n    (lending) @0.8\n    (libor)\n"
    )
    assert set(contents(folder)) >= {"corrections.jsonl"} and not bench().draft


@pytest.mark.parametrize(
    "edits",
    [
        [Edit("wheat", "(wheat)", "(durum)"), Edit("stocks", None, "never (wheat)")],
        [Edit("wheat", None, "(wheat)"), Edit("rates", "(lending) @0.8", None)],
        [Edit("wheat", "(wheat)", None)],
    ],
)
def test_undo_brings_back_the_very_files_of_before_a_save(opened, edits):
    folder, bench = opened[0], opened[1]()
    before = contents(folder)
    bench.change(edits)
    bench.relabel(0, [])
    (history := History(bench)).save()
    assert contents(folder)["a.rules"] != before["a.rules"]
    history.undo(history.last.id)
    assert {name: data for name, data in contents(folder).items() if name[0] != "."} == before
    assert not len(bench.saved.truth.corrected) and opened[1]().draft == bench.draft != []
    history.redo(history.last_undone.id)
    assert not bench.draft and len(bench.saved.truth.corrected)


def test_an_edit_follows_a_respelled_rule_and_never_joins_a_changed_one(opened):
    file, bench = opened[0] / "a.rules", opened[1]()
    for _ in range(2):
        bench.change([Edit("rates", "(lending) @0.8", "(lending and banks)  # why")])
    assert len(bench.draft) == 1
    file.write_text("category rates\n    lending @0.80\n")
    (history := History(bench)).save()
    assert file.read_text() == "category rates\n    (lending ^ banks)  # why\n"
    bench.change([Edit("rates", "(lending and banks)", "(lending ^ loans)")])
    file.write_text(theirs := "category rates\n    (lending ^ ¬books)\n")
    bench.save()
    assert "no longer has the line" in bench.conflicts[history.last.id].message
    history.undo(history.last.id)
    with pytest.raises(InputError, match="has changed since"):
        history.undo(history.last.id)
    assert file.read_text() == theirs


def test_the_comments_of_a_rule_over_several_lines_are_kept(opened):
    (file := opened[0] / "a.rules").write_text("category wheat\n    (`C #x` ^  # first\n      silo)  # last\n")
    bench = opened[1]()
    bench.change([Edit("wheat", "(`C #x` ^ silo)", "(silo)")])
    bench.save()
    assert file.read_text() == "category wheat\n    (  # first\n        silo)  # last\n"


def test_nothing_is_saved_into_a_broken_file_or_outside_the_folder(opened, tmp_path):
    folder, bench = opened[0], opened[1]()
    bench.change([Edit("wheat", None, "(durum)")])
    outside = shutil.copy(folder / "a.rules", tmp_path)
    (folder / "a.rules").write_text("category wheat\n(wheat ^\n")
    with pytest.raises(InputError, match=r"a\.rules"):
        bench.save()
    (folder / "a.rules").unlink()
    (folder / "a.rules").symlink_to(outside)
    with pytest.raises(InputError, match="link out of the folder"):
        bench.save()
    assert "durum" not in (folder / "a.rules").read_text() and bench.draft


def test_an_edited_rule_keeps_its_line_breaks_and_comments():
    text = "category a\n    (wheat |  # grain\n     rye |\n     oats) @0.5  # ours\n"
    edit = Edit("a", "(wheat | rye | oats) @0.5", "(wheat | rye | spelt | oats) @0.9")
    expected = "category a\n    (wheat |  # grain\n        rye | spelt |\n        oats) @0.9  # ours\n"
    files = {"a.rules": RuleText.of(text, parse(text, "", "english"))}
    assert with_edits(files, [edit], Settings(), "b.rules")["a.rules"].text == expected


def test_the_overview_knows_the_training_corpus_from_another(trained, tmp_path):
    other = write_lines(tmp_path / "other.jsonl", news(50, 77))
    assert [overview(Bench(trained[0], [each]))["trained_share"] for each in (trained[1], other)] == [1, 0]


def test_a_draft_stays_on_its_branch_and_out_of_git(opened):
    folder, bench = opened

    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

    (folder / ".taxorule-draft.json").write_text('[[[["wheat", null, "test \\"a pasted text\\""]], [], []]]')
    assert len(bench().draft) == 1
    for command in ("init -q -b main", "add .", "commit -qm rules"):
        git(*command.split())
    assert "draft" not in git("ls-files")
    running = bench()
    for command, changes in (("checkout -qb other", 0), ("checkout -q main", 1)):
        git(*command.split())
        running.refresh()
        assert len(running.draft) == len(bench().draft) == changes


@pytest.mark.parametrize(
    "text", ["7", "[[]]", "[[[[1, 2, 3]], [], []]]", "[[[], 1, 2]]", "[[[], [{}], [[]]]]", '["a"]']
)
def test_a_malformed_draft_is_named(opened, text):
    folder, bench = opened
    (folder / ".taxorule-draft.json").write_text(text)
    with pytest.raises(InputError, match=r"draft\.json: error\[draft\]"):
        bench()


KILLED_SAVE = """
import os, signal, sys
from pathlib import Path
from taxorule.workbench.bench import Bench

bench, steps = Bench(Path(sys.argv[1]), [Path(sys.argv[2])], with_draft=True), iter(range(int(sys.argv[3])))
def die(event, _):
    if event in ("os.rename", "os.remove", "os.link") and next(steps, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
bench.save()
"""


def test_a_save_that_is_killed_at_any_step_can_be_finished(opened, tmp_path):
    folder, bench = opened
    bench().change([Edit("wheat", "(wheat)", "(durum)")])
    bench().change([Edit("wheat", "(durum)", "(spelt)"), Edit("rates", "(lending) @0.8", None)])
    bench().relabel(0, [])
    start = shutil.copytree(folder, tmp_path / "start")
    bench().save()
    expected = contents(folder)
    for steps in count(0, 2):
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        run = subprocess.run([sys.executable, "-c", KILLED_SAVE, folder, tmp_path / "c.jsonl", str(steps)])
        (again := bench()).save()
        assert not again.draft and {k: v for k, v in contents(folder).items() if k[0] != "."} == expected
        if run.returncode != -9:
            break
    assert run.returncode == 0 and steps > 4
