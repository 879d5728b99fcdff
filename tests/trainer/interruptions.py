"""Kills or pauses a real training at each step of its write, edits the folder meanwhile, and checks what is left.

It runs as a program of its own, so that it can fork: `python -m tests.trainer.interruptions FOLDER kill|pause`.
"""

import itertools
import os
import re
import shutil
import signal
import sys
from pathlib import Path

from taxorule.cli.main import app
from taxorule.dsl import InputError, Tagger
from tests.folders import TAXONOMY, ids, news, write_lines

ROOT, SIGNAL = Path(sys.argv[1]), {"kill": signal.SIGKILL, "pause": signal.SIGSTOP}[sys.argv[2]]
FOLDER = ROOT / "folder"
COCOA = [folder + name for folder in ("rules", "cues") for name in ("farming", "money")]


def train(documents):
    """The code of the error, if there is one."""
    arguments = ["train", ROOT / f"{documents}.jsonl", "--taxonomy", ROOT / "taxonomy.tsv", "--out", FOLDER]
    try:
        app([*map(str, arguments), "--jobs", "1"], standalone_mode=False)
    except InputError as error:
        return error.diagnostics[0].code


def start_training(step):
    """A process that signals itself just before that step. Gives its id, and whether it got so far."""
    if not (process := os.fork()):
        steps = itertools.count()

        def watch(event, arguments):
            is_step = event in ("os.rename", "os.link", "os.remove") or (event == "open" and arguments[1] == "w")
            if is_step and str(arguments[0]).startswith(str(FOLDER)) and next(steps) == step:
                os.kill(os.getpid(), SIGNAL)

        sys.addaudithook(watch)
        try:
            os._exit(train(500) is not None)
        finally:
            os._exit(2)
    return process, not os.WIFEXITED(os.waitpid(process, os.WUNTRACED)[1])


def edit(name, pattern, replacement):
    file = FOLDER / name
    text, count = re.subn(pattern, replacement, file.read_text(), count=1)
    assert count, (name, pattern)
    file.write_text(text)


def edit_everywhere():
    edit("rules/farming.rules", r"(category cattle.*\n)", r"\1    heifers  # mine\n")
    edit("rules/farming.rules", r"    \(beef\).*\n", "")
    edit("rules/money.rules", r"(category rates.*\n)", r"\1    overdraft\n")
    edit("cues/money.rules", r"(category stocks.*\n)", r"\1    +1.5 brokers\n")
    edit("taxorule.toml", r"\A", "# Ask the desk first.\n")
    for file in FOLDER.rglob("[a-z]*.rules"):
        file.write_text(f"{file.read_text()}category cocoa\n    {file.parent.name}{file.stem}\n")


def check(step):
    assert train(500) is None, step
    rules = "".join(file.read_text() for file in sorted((FOLDER / "rules").iterdir()))
    for line in ("heifers  # mine", "overdraft", "+1.5 brokers", "reject (beef)", "reject", *COCOA):
        assert rules.count(line) == 1, (step, line, rules)
    assert "# Ask the desk first." in (FOLDER / "taxorule.toml").read_text(), step
    assert ids(Tagger.load(FOLDER).tag("heifers", most_specific=True)) == ["cattle"], step
    assert [path.name for path in FOLDER.rglob(".*")] == [".gitattributes"], step


def main():
    (ROOT / "taxonomy.tsv").write_text(TAXONOMY)
    for count in (150, 500):
        write_lines(ROOT / f"{count}.jsonl", news(count))
    assert train(150) is None
    shutil.copytree(FOLDER, ROOT / "start")
    for step in itertools.count():
        shutil.rmtree(FOLDER)
        shutil.copytree(ROOT / "start", FOLDER)
        process, is_interrupted = start_training(step)
        if not is_interrupted:
            return print(step)
        try:
            edit_everywhere()
            if SIGNAL == signal.SIGSTOP:
                assert train(500) == "locked", step
        finally:
            if SIGNAL == signal.SIGSTOP:
                os.kill(process, signal.SIGCONT)
                os.waitpid(process, 0)
        check(step)


if __name__ == "__main__":
    main()
