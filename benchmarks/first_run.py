"""How long the first `tag` and the first `train` take in a new environment, before any kernel is in the cache.

    python -m benchmarks.first_run [ANOTHER_TAXORULE]

The argument is the command of another installation, such as an earlier release, to time in the same run.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import orjson

from taxorule.dsl import Tagger
from tests.folders import news, write_lines

from .measure import check, print_header, print_row, seconds

RULES = Path(__file__).parents[1] / "tests/formats/1/rules"  # a trained folder that every release reads


def first_run(command: list[str], lines: int) -> float:
    with tempfile.TemporaryDirectory() as cache:
        env, done = os.environ | {"NUMBA_CACHE_DIR": cache, "TAXORULE_CACHE": cache}, []
        documents = b'{"text": "Wheat exports rose."}\n' * lines
        took = seconds(
            lambda: done.append(subprocess.run([*command, "tag", RULES], input=documents, env=env, capture_output=True))
        )
    tags = [{tag["category"] for tag in orjson.loads(line)["tags"]} for line in done[0].stdout.splitlines()]
    check(tags == [{"grain", "commodities"}] * lines, "the tags")
    return took


def first_training(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as cache:
        env, folder = os.environ | {"NUMBA_CACHE_DIR": cache, "TAXORULE_CACHE": cache}, Path(cache, "rules")
        line = [*command, "train", write_lines(Path(cache, "news.jsonl"), news(500)), "--out", folder]
        took = seconds(lambda: subprocess.run(line, env=env, capture_output=True, check=True))
        check([tag.category for tag in Tagger.load(folder).tag("wheat bushels")] == ["wheat"], "the tags")
    return took


if __name__ == "__main__":
    print_header("installation", "one line, s", "10,000 lines, s", "a small training, s")
    commands = [("this", [sys.executable, "-m", "taxorule.cli"]), *(("the other", [each]) for each in sys.argv[1:])]
    for name, command in commands:
        print_row(
            [name, *(f"{first_run(command, lines):.1f}" for lines in (1, 10_000)), f"{first_training(command):.1f}"]
        )
