"""Every edit of two branches, and of whoever merges them, survives or is reported as a conflict."""

import random
import re

import pytest

from taxorule.dsl import InputError, Tagger
from tests.folders import contents, news, write_lines
from tests.trainer.test_retraining import Project

LEARNED = [("cattle", "beef"), ("cattle", "slaughter"), ("stocks", "shares"), ("stocks", "dividends")]


@pytest.fixture
def project(tmp_path, taxorule):
    project = Project(tmp_path, taxorule)
    project.train()
    project.edit("rates", r"\n", '\n    (overdraft) @0.9\n    test "charges"\n    +1.5 lenders\n')
    (project.rules / "lists.rules").write_text("$drinks = (tea | coffee)\n")
    project.commit()
    return project


def diverge(project, ours, theirs, how="merge", retrains=(True, True)):
    """Each side is a function that edits the folder. Leaves git in the middle of joining them."""
    project.git("branch", "other")
    for branch, edit, retrain, documents in zip(("main", "other"), (ours, theirs), retrains, (350, 500), strict=True):
        project.git("checkout", "-q", branch)
        edit()
        if retrain:
            project.train(documents=documents)
        project.commit()
    project.git("checkout", "-q", "other" if how == "rebase" else "main")
    command = {"merge": "merge --no-commit --no-ff other", "rebase": "rebase main", "pick": "cherry-pick other"}[how]
    project.git(*command.split(), check=False)


def line(project, category, word, new):
    return lambda: project.edit(category, rf"    \({word}\).*\n", f"    {new}\n" * bool(new))


def hunks(project):
    text = "".join(file.read_text() for file in project.rules.rglob("*") if file.is_file())
    return re.findall(r"(?s)<<<<<<< ours\n(.*?)=======\n(.*?)>>>>>>> theirs\n", text)


def settle(project, new):
    for file in project.rules.rglob("*.rules"):
        file.write_text(re.sub(r"(?s)<{7} \w+\n(.*?)={7}\n(.*?)>{7}[^\n]*\n", new, file.read_text()))


@pytest.mark.parametrize("how", ["merge", "rebase", "pick"])
def test_two_narrowings_of_a_rule_are_a_conflict_that_a_person_settles(project, taxorule, how):
    edits = (line(project, "cattle", "beef", f"(beef ^ ¬{word}) @0.9") for word in ("jerky", "tomato"))
    diverge(project, *edits, how)
    for _ in range(2):
        run = taxorule("merge", project.rules)
        assert run.status == 1 and re.search(r"farming\.rules:\d+: error\[merge-conflict\]", run.err)
        assert [("jerky" in ours, "tomato" in theirs) for ours, theirs in hunks(project)] == [(True, True)]
    with pytest.raises(InputError, match="merge-conflict"):
        Tagger.load(project.rules)
    settle(project, "    (beef ^ ¬jerky ^ ¬tomato) @0.9\n")
    assert taxorule("merge", project.rules).status == 0
    project.train(documents=500)
    assert [project.tags(text) for text in ("beef", "beef jerky", "beef tomato")] == [["cattle"], [], []]
    before = contents(project.rules)
    assert (taxorule("merge", project.rules).status, contents(project.rules)) == (1, before)


@pytest.mark.parametrize(
    ("category", "pattern", "ours", "theirs"),
    [
        ("rates", r"\(overdraft\) @0.9", "", "(overdraft ^ ¬fee) @0.9"),
        ("rates", r"\(overdraft\) @0.9", "(overdraft) @0.5", "(overdraft) @0.7"),
        ("rates", r"\+1.5 lenders", "+0.5 lenders", ""),
        ("rates", r'test "charges"', 'test not "charges"', ""),
        ("rates", r"(?=\+1.5)", "(loan ^ ¬shark)\n    ", "(loan ^ ¬word)\n    "),
        ("cattle", r"\(beef\).*", '("roast beef") @0.9', ""),
        ("cattle", r"\(beef\).*", "(title:beef) @0.9", '("beef tea") @0.9'),
        ("cattle", r"\(beef\).*", r"\g<0>  # keep this", ""),
    ],
)
def test_other_kinds_of_conflict(project, taxorule, category, pattern, ours, theirs):
    diverge(project, lambda: project.edit(category, pattern, ours), lambda: project.edit(category, pattern, theirs))
    assert (taxorule("merge", project.rules).status, len(hunks(project))) == (1, 1)


def test_two_versions_of_a_list_are_a_conflict(project, taxorule):
    file = project.rules / "lists.rules"
    diverge(project, lambda: file.write_text("$drinks = (tea)\n"), lambda: file.write_text("$drinks = (tea | cocoa)\n"))
    assert taxorule("merge", project.rules).status == 1
    assert hunks(project) == [("$drinks = (tea)\n", "$drinks = (tea | cocoa)\n")]


@pytest.mark.parametrize("second", ["rates", "stocks"])
def test_two_corrections_of_one_document_must_agree(project, taxorule, second):
    texts = [each["text"] for each in news(300)]

    def correct(label, other):
        rows = [{"text": texts[0], "labels": [label]}, {"text": texts[other], "labels": ["wheat"]}]
        return lambda: project.train("--corrections", write_lines(project.root / "c.jsonl", rows))

    diverge(project, correct("rates", 1), correct(second, 2))
    assert (taxorule("merge", project.rules).status, len(hunks(project))) == (second != "rates",) * 2
    assert project.text("corrections.jsonl").count('"wheat"') == 2


def test_a_conflict_that_was_resolved_by_hand_stays_so(project, taxorule):
    edits = (line(project, "rates", "overdraft", f"(overdraft ^ ¬{word}) @0.9") for word in ("fee", "limit"))
    diverge(project, *edits, retrains=(False, False))
    settle(project, "    (overdraft ^ ¬fee ^ ¬limit) @0.9\n")
    before = contents(project.rules)
    assert (taxorule("merge", project.rules).status, contents(project.rules)) == (0, before)


def test_taking_one_sides_files_rejects_no_learned_rule(project, taxorule):
    diverge(project, line(project, "cattle", "beef", ""), lambda: None)
    project.git("checkout", "other", "--", "rules/rules/money.rules", "rules/cues")
    assert taxorule("merge", project.rules).status == 0
    project.train(documents=500)
    assert re.findall("reject.*", str(project.block("cattle") + project.block("stocks") + project.block("rates"))) == [
        "reject (beef)"
    ]


def test_edits_of_generated_files_after_gits_merge(project, taxorule):
    diverge(project, lambda: None, lambda: None)
    for name, text in (("cues/money.rules", "category stocks\n    +1.5 brokers\n"), ("known-words.tsv", "wheet\n")):
        (project.rules / name).write_text(project.text(name) + text)
    assert taxorule("merge", project.rules).status == 0
    project.train(documents=500)
    assert "+1.5 brokers" in project.block("stocks") and "reject" not in project.block("stocks")
    assert "\nwheet\n" in project.text("known-words.tsv") and "====" not in project.text("known-words.tsv")


@pytest.mark.parametrize("retrains", [False, True])
def test_a_learned_rule_that_a_person_puts_back_stays(project, taxorule, retrains):
    learned = re.search(r"    \(beef\).*\n", project.block("cattle"))[0]
    diverge(
        project, line(project, "cattle", "beef", ""), line(project, "rates", "overdraft", ""), retrains=[retrains] * 2
    )
    settle(project, r"\1")
    project.edit("cattle", r"\n((?s:.*?))(?:    reject \(beef\)\n|\Z)", rf"\n{learned}\1")
    assert taxorule("merge", project.rules).status == 0
    project.train(documents=500)
    assert project.tags("beef") == ["cattle"] and "reject" not in project.block("cattle")


@pytest.mark.parametrize("is_ours", [False, True])
def test_a_renamed_file_keeps_its_new_name(project, taxorule, is_ours):
    old, new = project.rules / "rules/money.rules", project.rules / "rules/finance.rules"
    edits = [line(project, "rates", "overdraft", "(loan)"), lambda: old.rename(new)]
    diverge(project, *(edits[::-1] if is_ours else edits), retrains=(False, False))
    assert taxorule("merge", project.rules).status == 0
    assert (old.exists(), "(loan)" in new.read_text(), project.tags("dividends")) == (False, True, ["stocks"])


@pytest.mark.parametrize("theirs", ["", '{"id": "a", "labels": ["wheat"]}\n'])
def test_a_correction_that_was_withdrawn_or_written_by_id_can_conflict(project, taxorule, theirs):
    row, file = '{"id":"a","digest":"00","labels":["%s"]}\n', project.rules / "corrections.jsonl"
    file.write_text(row % "rates")
    project.commit()
    diverge(project, lambda: file.write_text(row % "stocks"), lambda: file.write_text(theirs), retrains=(False, False))
    assert (taxorule("merge", project.rules).status, hunks(project)) == (1, [(row % "stocks", theirs)])


def random_edits(chance, who):
    """By rule, what it becomes, where the empty string deletes it. `who` makes the words unique."""
    edits = {}
    for category, word in chance.sample([*LEARNED, ("rates", "overdraft")], chance.randint(1, 3)):
        forms = ["", f"({word} ^ ¬{who}) @0.9", f"({word} ^ {who}) @0.9", f"({word}) @0.{len(who)}1"]
        edits[category, word] = chance.choice(forms)
    return edits


@pytest.mark.parametrize("seed", range(16))
def test_each_random_edit_survives_or_is_reported(project, taxorule, seed):
    chance = random.Random(seed)
    ours, theirs = random_edits(chance, "red"), random_edits(chance, "green")

    def apply(edits, word):
        for (category, old), new in edits.items():
            line(project, category, old, new)()
        project.edit(chance.choice(["wheat", "rates"]), r"\n", f"\n    ({word})  # new\n")

    retrains = chance.random() < 0.6, chance.random() < 0.6
    diverge(project, lambda: apply(ours, "ruby"), lambda: apply(theirs, "emerald"), retrains=retrains)
    file, late = project.rules / "rules/money.rules", []
    if chance.random() < 0.7:
        file.write_text(file.read_text() + "category stocks\n    (sapphire)  # new\n")
        late = ["sapphire"]
        for category, word in {*LEARNED} - {*ours, *theirs}:
            ours[category, word] = ""
            for each in (project.rules / "rules").iterdir():
                each.write_text(re.sub(rf"    \({word}\).*\n", "", each.read_text()))
    disputed = {rule for rule in ours if theirs.get(rule, ours[rule]) != ours[rule]}
    assert (taxorule("merge", project.rules).status, len(hunks(project))) == (bool(disputed), len(disputed))
    for rule in disputed:
        assert any(ours[rule] in left and theirs[rule] in right for left, right in hunks(project))
    settle(project, r"\1" if seed % 2 else r"\2")
    project.train(documents=500)
    for (category, word), new in (theirs | ours if seed % 2 else ours | theirs).items():
        found = re.findall(rf"(?m)^    (\({word}\b.*?)(?:  #.*)?$", project.block(category))
        assert found == [new] * bool(new)
    text = "".join(file.read_text() for file in (project.rules / "rules").iterdir())
    assert sorted(re.findall(r"\((\w+)\)  # new", text)) == ["emerald", "ruby", *late]
    assert set(re.findall(r"reject (.*)", text)) <= {f"({word})" for _, word in (*ours, *theirs)}
