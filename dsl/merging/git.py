"""What git knows of a folder: its files at a commit, a merge that is under way, and the markers of conflicts."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, input_error
from ..folder.settings import SETTINGS_FILE
from ..folder.taxonomy import TAXONOMY_FILE

_HUNK = re.compile(
    r"^<{7}(?: .*)?\n((?s:.*?))(?:^\|{7}(?: .*)?\n(?s:.*?))?^={7}\n((?s:.*?))^>{7}(?: .*)?$\n?", re.MULTILINE
)
OURS, THEIRS, BOTH = r"\1", r"\2", r"\1\2"


@contextmanager
def checked_out(commit: str, path: Path) -> Iterator[Path]:
    """A temporary copy of a folder or file, with the settings above it. It may not have existed then."""
    root = _root(path)
    inside = path.resolve().relative_to(root)
    above = [parent / name for parent in inside.parents for name in (SETTINGS_FILE, TAXONOMY_FILE)]
    found = _git(root, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}").strip()
    names = (each.as_posix() for each in (inside, *above))
    files = _git(root, "ls-tree", "-r", "-z", "--name-only", found, "--", *names)
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        _git(root, "read-tree", found, env=index)
        _git(root, "checkout-index", f"--prefix={scratch}/tree/", "-z", "--stdin", env=index, stdin=files)
        yield Path(scratch, "tree", inside)


def merge_parties(path: Path) -> list[str]:
    """The base, ours and theirs of the merge, rebase or cherry-pick that is under way; and git's own result."""
    root = _root(path)

    def has(name: str) -> bool:
        return (root / _git(root, "rev-parse", "--git-path", name).rstrip("\n")).exists()

    if has("MERGE_HEAD"):
        parties = [_git(root, "merge-base", "HEAD", "MERGE_HEAD").strip(), "HEAD", "MERGE_HEAD"]
    elif has("CHERRY_PICK_HEAD"):
        parties = ["CHERRY_PICK_HEAD^", "HEAD", "CHERRY_PICK_HEAD"]
    elif has("REBASE_HEAD") and (has("rebase-merge") or has("rebase-apply")):
        parties = ["REBASE_HEAD^", "HEAD", "REBASE_HEAD"]
    else:
        fix = "start one with `git merge --no-commit --no-ff BRANCH`"
        raise input_error("git", "no merge or rebase is under way", path, fix=fix)
    if not has("AUTO_MERGE"):
        message = "git has kept no AUTO_MERGE, so your own changes cannot be told from git's"
        raise input_error("git", message, path, fix="use git 2.38 or later, with its default strategy")
    return [*parties, "AUTO_MERGE"]


def head_file(path: Path) -> Path | None:
    """The file in which git names the branch that is checked out, if the path is in a repository."""
    try:
        return _root(path) / _git(_root(path), "rev-parse", "--git-path", "HEAD").rstrip("\n")
    except InputError:
        return None


def _root(path: Path) -> Path:
    existing = next(each for each in (path.resolve(), *path.resolve().parents) if each.is_dir())
    return Path(_git(existing, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()


def _git(folder: Path, *arguments: str, env: dict[str, str] | None = None, stdin: str = "") -> str:
    command = ["git", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, input=os.fsencode(stdin), env=os.environ | (env or {}), capture_output=True)
    except OSError as error:
        raise input_error("git", f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise input_error("git", f"git {' '.join(arguments[:4])}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)


def marked(ours: list[str], theirs: list[str]) -> list[str]:
    return ["<<<<<<< ours", *ours, "=======", *theirs, ">>>>>>> theirs"]


def resolved(text: str, side: str) -> str:
    """The text with OURS, THEIRS or BOTH in the place of each conflict."""
    return _HUNK.sub(side, text)


def conflict_lines(text: str) -> list[int]:
    """The numbers of the lines at which conflicts start."""
    return [text.count("\n", 0, found.start()) + 1 for found in _HUNK.finditer(text)]
