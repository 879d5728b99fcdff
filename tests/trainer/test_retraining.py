import json
import re
import subprocess
import tomllib

import pytest

from taxorule.dsl import Tagger
from taxorule.trainer.output import retraining
from tests.folders import TAXONOMY, contents, ids, news, write_lines
from tests.shared import SHARED, needs_shared, shared_lines


class Project:
    def __init__(self, root, taxorule):
        self.root, self.rules, self.taxorule = root, root / "rules", taxorule
        (root / "taxonomy.tsv").write_text(TAXONOMY)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, check=True):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", *arguments]
        return subprocess.run(command, cwd=self.root, check=check, capture_output=True, text=True)

    def commit(self):
        self.git("add", "rules")
        self.git("commit", "-qm", "change")

    def train(self, *options, documents=300, status=0):
        corpus = write_lines(self.root / "train.jsonl", news(documents) if isinstance(documents, int) else documents)
        run = self.taxorule("train", corpus, "--taxonomy", self.root / "taxonomy.tsv", "--out", self.rules, *options)
        assert run.status == status, run.err
        return run.err

    def text(self, name):
        return (self.rules / name).read_text()

    def block(self, category, folder="rules"):
        texts = (file.read_text() for file in (self.rules / folder).glob("**/*.rules"))
        return "".join(
            found for text in texts for found in re.findall(rf"(?m)^category {category}\b.*\n(?:(?: .*)?\n)*", text)
        )

    def edit(self, category, pattern, replacement, folder="rules"):
        old = self.block(category, folder)
        new, count = re.subn(pattern, replacement, old, count=1)
        assert count, old
        for file in (self.rules / folder).glob("*.rules"):
            file.write_text(file.read_text().replace(old, new))

    def tags(self, text):
        return ids(Tagger.load(self.rules).tag(text, most_specific=True))


@pytest.fixture
def project(tmp_path, taxorule):
    return Project(tmp_path, taxorule)


@pytest.mark.parametrize("method", ["stacked", "boollear", "boollear-h"])
def test_every_kind_of_edit_outlives_retraining(project, taxorule, method):
    project.train("--method", method, "--mpos", 9)
    project.commit()
    assert taxorule("fmt", project.rules, "--check").status == 0
    project.train()
    assert project.git("status", "--porcelain", "rules").stdout == ""

    project.edit("cattle", r"    \(beef\).*\n", "")
    project.edit("cattle", r"\(slaughter\) @\S+", "(slaughter ^ ¬monday) @0.11")
    project.edit("stocks", r"(\(dividends\).*)", r"\1  # checked by the desk")
    project.edit("stocks", r"\(shares\) @\S+", "(shares) @0.42")
    project.edit("rates", r"\(lending\) @\S+", "(lending)")
    ours = "    # Ours.\n    near/2(libor,\n        fixing)\n    (gilts) @0.6\n    never (recipe)\n"
    ours += '    test "libor fixing"\n'
    project.edit("rates", r"\n", f"\n{ours}")
    (project.rules / "metals.rules").write_text("$metal = gold | tin\n\ncategory metals\n    $metal\n")
    with (project.rules / "taxonomy.tsv").open("a") as file:
        file.write("metals\tmoney\tMetals\n")
    with (project.rules / "taxorule.toml").open("a") as file:
        file.write("# Our note.\n")
    if method == "stacked":
        project.edit("wheat", r".* bushels\n", "", "cues")
        project.edit("wheat", r"\S+ durum\n", "+9.99 durum\n", "cues")
    project.commit()

    for documents in (400, 500):
        message = project.train(documents=documents)
        cattle, stocks, rates = map(project.block, ("cattle", "stocks", "rates"))
        assert cattle.count("reject (beef)\n") == cattle.count("beef") == 1
        assert re.search(r"\(slaughter \^ ¬monday\) @0\.9\d  # precision 1\.00", cattle)
        assert re.search(r"\(dividends\) @.*  # checked by the desk\n", stocks)
        assert ("(shares) @0.42\n" in stocks, "(lending)\n" in rates, ours in rates) == (True, True, True)
        assert (project.tags("tin"), project.tags("lending recipe")) == (["metals"], ["money"])
        assert "# Our note." in project.text("taxorule.toml")
        assert tomllib.loads(project.text("taxorule.toml"))["training"].items() >= {"method": method, "mpos": 9}.items()
        if method == "stacked":
            assert all(line in project.block("wheat") for line in ('reject cue "bushels"', "+9.99 durum"))
            assert not re.search("bushels|durum\n", project.block("wheat", "cues"))
        assert ("now `reject` lines: 2" in message) == (documents == 400)
        assert taxorule("test", project.rules).status == taxorule("fmt", project.rules, "--check").status == 0
    assert "metals" in taxorule("diff", "HEAD~1", project.rules).out

    project.edit("cattle", r"    reject \(beef\)\n", "")
    assert "mpos is now 7.0; the folder had 9.0." in project.train("--mpos", 7)
    assert "    (beef) @" in project.block("cattle")


def test_a_rejection_bars_respellings_and_narrower_variants(project):
    project.train("--method", "boollear")
    project.edit("wheat", r"\n", "\n    reject (FLOURS)\n    reject (durum)\n")
    project.train()
    assert re.findall(r"(?i).*(?:flour|durum).*", project.block("wheat")) == [
        "    reject (FLOURS)",
        "    reject (durum)",
    ]


def test_new_rules_are_learned_around_peoples_rules(project):
    project.rules.mkdir()
    (project.rules / "ours.rules").write_text("category cattle\n    beef | slaughter | cattle\n")
    project.train("--method", "boollear")
    assert "@" not in project.block("cattle")
    assert project.tags("wheat") == ["wheat"]


def test_only_changes_a_subtree(project):
    project.train()
    before = contents(project.rules)
    project.train("--only", "farm", documents=500)
    after = contents(project.rules)
    assert before["rules/money.rules"] == after["rules/money.rules"]
    assert before["cues/money.rules"].partition(b"\n")[2] == after["cues/money.rules"].partition(b"\n")[2]
    same = set(before["scorer.tsv"].splitlines()[3:]) & set(after["scorer.tsv"].splitlines())
    assert sorted(row.split()[0] for row in same) == [b"money", b"rates", b"stocks"]
    assert before["rules/farming.rules"] != after["rules/farming.rules"]
    assert (project.tags("beef"), project.tags("dividends")) == (["cattle"], ["stocks"])


@pytest.mark.parametrize("retire_first", [False, True])
def test_retiring_and_renaming(project, retire_first):
    project.train()
    project.edit("cattle", r"\n", "\n    oxen\n")
    (project.root / "taxonomy.tsv").write_text(TAXONOMY.replace("cattle", "cows"))
    renamed = [{**each, "labels": [each["labels"][0].replace("cattle", "cows")]} for each in news(300)]
    if retire_first:
        assert "left the taxonomy: cattle" in project.train(documents=renamed)
        assert ("oxen" in project.block("cattle", "retired"), project.tags("oxen")) == (True, [])
    project.train("--rename", "cattle=cows", documents=renamed)
    assert project.tags("oxen") == ["cows"]
    assert "category cattle" not in str(contents(project.rules))
    assert project.block("cows").count("(beef)") == 1


def test_two_branches_that_edit_and_retrain_can_be_merged(project, taxorule):
    project.train()
    project.edit("rates", r"\n", "\n    obsolete\n")
    project.commit()
    for branch, documents, deleted, word in (("other", 400, "beef", "oxen"), ("main", 350, "slaughter", "heifers")):
        project.git("checkout", "-q", *(["-b", "other"] if branch == "other" else ["main"]))
        project.edit("cattle", rf"    \({deleted}\).*\n", f"    {word}  # from {branch}\n")
        if branch == "other":
            project.edit("rates", r"    obsolete\n", "")
            project.edit("stocks", r"(    \(dividends\))", r"    # Keep this.\n\1")
            project.edit("wheat", r".* bushels\n", "", "cues")
        project.train(documents=documents)
        project.commit()
    assert project.git("merge", "--no-commit", "--no-ff", "other", check=False).returncode == 1
    assert taxorule("merge", project.rules).status == 0
    project.train(documents=400)
    project.commit()
    cattle = project.block("cattle")
    assert all(
        cattle.count(line) == 1
        for line in ("oxen  # from other", "heifers  # from main", "reject (beef)", "reject (slaughter)")
    )
    assert cattle.count("beef") == cattle.count("slaughter") == 1
    assert "obsolete" not in project.block("rates")
    assert re.search(r"# Keep this\.\n    \(dividends\)", project.block("stocks"))
    assert project.block("stocks").count("(dividends)") == 1
    assert "bushels" not in project.block("wheat", "cues")
    assert project.tags("oxen") == project.tags("heifers") == ["cattle"]


def test_merging_comments_leaves_their_rules_learned(project, taxorule):
    project.train()
    project.edit("cattle", r"(\(beef\).*)", r"\1  # check this")
    project.commit()
    project.git("checkout", "-qb", "other")
    project.edit("cattle", "  # check this", "")
    project.edit("stocks", r"(\(shares\) @)\S+(.*)", r"\g<0>  # fine")
    project.train(documents=60)
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-commit", "--no-ff", "other", check=False)
    assert taxorule("merge", project.rules).status == 0
    project.train()
    assert re.search(r"\(beef\) @\S+  # precision 1.00, support \d+\n", project.block("cattle"))
    assert re.search(r"\(shares\) @\S+  # precision 1.00, support \d+  # fine\n", project.block("stocks"))
    assert "reject" not in project.block("cattle")


def test_untidy_edits(project):
    project.train()
    project.edit("wheat", r"(.* bushels)\n", r"\1  # good\n", "cues")
    project.edit("rates", r"(?s).*", "", "cues")
    project.edit("stocks", r"\(shares\).*", "(shares ^ ¬week) @0.31")
    project.edit("cattle", "category cattle", "category catle")
    assert 'did you mean "cattle"' in project.train(status=1)
    project.edit("catle", "category catle", "category cows")
    (project.root / "taxonomy.tsv").write_text(TAXONOMY.replace("cattle", "cows"))
    renamed = [{**each, "labels": [each["labels"][0].replace("cattle", "cows")]} for each in news(300)]
    project.train("--rename", "cattle=cows", documents=renamed)
    assert "reject" not in project.block("cows") + project.block("wheat")
    assert ("bushels  # good" in project.block("wheat"), " bushels\n" in project.block("wheat", "cues")) == (
        True,
        False,
    )
    assert 'reject cue "lending"' in project.block("rates")
    assert "(shares ^ ¬week) @0.31\n" in project.block("stocks")


def test_a_row_that_a_person_deleted_stays_deleted(project):
    (project.root / "taxonomy.tsv").write_text(TAXONOMY + "sheep\tfarm\tSheep\n")
    project.train()
    (project.rules / "taxonomy.tsv").write_text(TAXONOMY)
    for _ in range(2):
        project.train()
        assert (project.tags("sheep"), "(sheep)" in project.block("sheep", "retired")) == ([], True)


def test_an_edit_during_training_is_not_lost(project, monkeypatch):
    project.train()
    train = retraining.train
    monkeypatch.setattr(
        retraining, "train", lambda *given: (project.edit("rates", r"\n", "\n    late\n"), train(*given))[1]
    )
    assert "changed during training" in project.train(documents=400, status=1)
    assert "late" in project.block("rates")


def test_files_that_training_did_not_write_are_not_overwritten(project):
    project.train()
    (project.rules / "scorer.tsv").write_text(edited := project.text("scorer.tsv") + "# mine\n")
    project.train()
    assert [file.read_text() for file in (project.rules / "retired").iterdir()] == [edited]
    (project.rules / "learned.tsv").write_text("notes")
    project.train(status=1)
    assert project.text("learned.tsv") == "notes"


@needs_shared
@pytest.mark.parametrize("method", ["stacked", "boollear"])
def test_a_twentieth_more_documents_leaves_most_rules_unchanged(project, taxorule, method):
    documents = shared_lines("corpora/reuters21578/train.jsonl.gz")
    (project.root / "taxonomy.tsv").write_bytes((SHARED / "corpora/reuters21578/taxonomy.tsv").read_bytes())
    project.train("--method", method, documents=documents[: len(documents) * 100 // 105])
    project.commit()
    before = len(Tagger.load(project.rules).model.rules.line)
    project.train(documents=documents)
    changes = [rule["change"] for rule in json.loads(taxorule("diff", "HEAD", project.rules, "--json").out)["rules"]]
    print(f"{before} rules: {changes.count('removed')} removed, {changes.count('added')} added")
    assert before - changes.count("removed") >= 0.8 * max(
        before, before - changes.count("removed") + changes.count("added")
    )
    assert changes.count("added") > 0
