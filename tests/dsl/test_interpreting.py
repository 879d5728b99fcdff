"""Until its kernels are in the cache, a small job is interpreted. That must change no answer."""

import os
import random
import subprocess
import sys
from pathlib import Path

import orjson

from taxorule.dsl import Tagger
from tests.dsl.test_words import AWKWARD
from tests.folders import read_lines, write_folder
from tests.reference import generate

FORMATS = Path(__file__).parents[1] / "formats"
SCRIPT = """
import sys, orjson
from taxorule.dsl import Tagger
from taxorule.dsl.native import jit
jit._InterpreterBudget.seconds = float("inf")
for rules, documents in orjson.loads(sys.stdin.read()):
    tagger = Tagger.load(rules)
    print(repr([list(map(tagger.tag, documents)), tagger.tag_batch(documents, reasons=True)]))
"""


def test_a_first_small_job_compiles_nothing_and_gives_the_compiled_answers(tmp_path):
    rng = random.Random(0)
    rules = "".join(f"category {i}\n{generate.written(generate.placed_rule(rng), rng)}\n" for i in range(80))
    awkward = ["".join(rng.choices([*AWKWARD, " oil ", "long" * 6], k=40)) for _ in range(10)]
    jobs = [(str(write_folder(tmp_path / "rules", rules)), [*(generate.fields(rng) for _ in range(8)), *awkward])]
    for sample in (FORMATS / "1", FORMATS / "2", FORMATS / "3"):
        texts = [line["text"] for line in read_lines((sample / "documents.jsonl").read_text())]
        jobs.append((str(sample / "rules"), [*texts[:20], "pneumonoultramicroscopic zyzzyvas whaet"]))
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", SCRIPT], input=orjson.dumps(jobs), env=env, capture_output=True)
    assert (done.stderr.decode(), list((tmp_path / "kernels").rglob("*.nbc"))) == ("", [])
    expected = [
        repr([Tagger.load(rules).tag_batch(documents, reasons=each) for each in (False, True)])
        for rules, documents in jobs
    ]
    assert done.stdout.decode().splitlines() == expected
    assert all("Span(" in line for line in expected)
