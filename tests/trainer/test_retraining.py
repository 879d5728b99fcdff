import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from benchmarks.review import changed_share
from taxorule.dsl import Tagger
from taxorule.trainer import job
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

    def cues(self, category):
        return re.findall(r'(?m)^    [+-]\S+ "?([^"\n]+)"?$', self.block(category, "cues"))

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
        deleted, changed, *_ = (cue for cue in project.cues("wheat") if " " in cue)
        project.edit("wheat", rf'.* "{deleted}"\n', "", "cues")
        project.edit("wheat", rf'\S+ "{changed}"\n', f'+0.99 "{changed}"\n', "cues")
    project.commit()

    for documents in (400, 500):
        message = project.train(documents=documents)
        cattle, stocks, rates = map(project.block, ("cattle", "stocks", "rates"))
        assert cattle.count("reject (beef)\n") == cattle.count("beef") == 1
        confidence = "11" if method == "stacked" else r"9\d"
        assert re.search(rf"\(slaughter \^ ¬monday\) @0\.{confidence}  # precision 1\.00", cattle)
        assert re.search(r"\(dividends\) @.*  # checked by the desk\n", stocks)
        assert ("(shares) @0.42\n" in stocks, "(lending)\n" in rates, ours in rates) == (True, True, True)
        assert (project.tags("tin"), project.tags("lending recipe")) == (["metals"], ["money"] * (method != "stacked"))
        assert "# Our note." in project.text("taxorule.toml")
        assert tomllib.loads(project.text("taxorule.toml"))["training"].items() >= {"method": method, "mpos": 9}.items()
        if method == "stacked":
            assert all(line in project.block("wheat") for line in (f'reject cue "{deleted}"', f'+0.99 "{changed}"'))
            assert not {deleted, changed} & set(project.cues("wheat"))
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
    novel = [{"text": f"{word} report", "labels": [label]} for word, label in [("spelt", "wheat"), ("ipo", "stocks")]]
    project.train("--only", "farm", documents=[*news(500), *novel * 60])
    after = contents(project.rules)
    assert before["rules/money.rules"] == after["rules/money.rules"]
    assert before["cues/money.rules"].partition(b"\n")[2] == after["cues/money.rules"].partition(b"\n")[2]
    same = set(before["scorer.tsv"].splitlines()[4:]) & set(after["scorer.tsv"].splitlines())
    assert {row.split()[0] for row in same} & {b"money", b"rates", b"stocks", b"wheat"} == {
        b"money",
        b"rates",
        b"stocks",
    }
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
            cue = project.cues("wheat")[0]
            project.edit("wheat", r"    .*\n", "", "cues")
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
    assert cue not in project.cues("wheat")
    assert project.tags("oxen") == project.tags("heifers") == ["cattle"]


def test_merging_comments_leaves_their_rules_learned(project, taxorule):
    project.train()
    project.edit("cattle", r"(\(beef\).*)", r"\1  # check this")
    project.commit()
    project.git("checkout", "-qb", "other")
    project.edit("cattle", "  # check this", "")
    project.edit("stocks", r"(\(shares\) @)\S+(.*)", r"\g<0>  # fine")
    project.train("--replace-corpus", documents=60)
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
    liked, lost = project.cues("wheat")[0], project.cues("rates")[0]
    project.edit("wheat", r"(    .*)\n", r"\1  # good\n", "cues")
    project.edit("rates", r"(?s).*", "", "cues")
    project.edit("stocks", r"\(shares\).*", "(shares ^ ¬week) @0.31")
    project.edit("cattle", "category cattle", "category catle")
    assert 'did you mean "cattle"' in project.train(status=1)
    project.edit("catle", "category catle", "category cows")
    (project.root / "taxonomy.tsv").write_text(TAXONOMY.replace("cattle", "cows"))
    renamed = [{**each, "labels": [each["labels"][0].replace("cattle", "cows")]} for each in news(300)]
    project.train("--rename", "cattle=cows", documents=renamed)
    assert "reject" not in project.block("cows") + project.block("wheat")
    assert re.search(f'{liked}"?  # good', project.block("wheat"))
    assert liked not in project.cues("wheat")
    assert f'reject cue "{lost}"' in project.block("rates")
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
    train = job.train
    monkeypatch.setattr(job, "train", lambda *given: (project.edit("rates", r"\n", "\n    late\n"), train(*given))[1])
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


def test_a_manual_category_is_left_as_it_is(project):
    project.train()
    project.edit("cattle", r"\n", "\n    @manual\n    (oxen) @0.3\n")
    project.edit("cattle", r"    \(beef\).*\n", "")
    before = project.block("cattle")
    assert ("cattle", 0.3, None, "boundary") in Tagger.load(project.rules).tag("oxen week")
    project.train(documents=600)
    assert project.block("cattle").replace("    reject (beef)\n", "") == before
    assert (project.cues("cattle"), "\ncattle\t" in project.text("scorer.tsv"), project.tags("beef")) == ([], False, [])


def test_a_folder_of_the_additive_kind_is_retrained_with_rules_in_charge(taxorule, tmp_path):
    root = Path(__file__).resolve().parents[2]
    folder = shutil.copytree(root / "tests/formats/1/rules", tmp_path / "rules")
    train = ["train", root / "examples/tutorial/january.jsonl", "--out", folder]
    assert "kind of scorer" in taxorule(*train, "--only", "oil").err
    assert taxorule(*train).status == 0
    files = contents(folder)
    assert (b"kind\tgated" in files["scorer.tsv"], b"format = 3" in files["taxorule.toml"]) == (True, True)
    assert files["ours.rules"] == (root / "tests/formats/1/rules/ours.rules").read_bytes()
    assert b"    reject " not in b"".join(files.values())


def test_code_hosts_are_told_which_files_are_generated(project):
    project.rules.mkdir()
    (project.rules / ".gitattributes").write_text("*.txt text")
    project.train()
    marked = project.git(
        "check-attr", "linguist-generated", *(f"rules/{name}" for name in sorted(contents(project.rules)))
    )
    names = re.findall(r"rules/(.*): linguist-generated: set", marked.stdout)
    assert names == ["cues/farming.rules", "cues/money.rules", "known-words.tsv", "learned.tsv", "scorer.tsv"]
    assert project.text(".gitattributes").startswith("*.txt text\n#")


@needs_shared
@pytest.mark.parametrize(
    ("method", "more", "of_rules", "of_all"),
    [("stacked", 1, 0.01, 0.01), ("stacked", 706, 0.2, 0.25), ("boollear", 370, 0.15, 0.15)],
)
def test_more_documents_change_few_lines(project, method, more, of_rules, of_all):
    documents = shared_lines("corpora/reuters21578/train.jsonl.gz")
    (project.root / "taxonomy.tsv").write_bytes((SHARED / "corpora/reuters21578/taxonomy.tsv").read_bytes())
    project.train("--method", method, documents=documents[:-more])
    before = contents(project.rules)
    project.train(documents=documents)
    after = contents(project.rules)
    assert (changed_share(before, after, "rules/") <= of_rules, changed_share(before, after) <= of_all) == (True, True)
    assert more == 1 or changed_share(before, after, "rules/") > 0
