"""The corpora and rule files that the benchmarks read. Set TAXORULE_DATA if they are not in ../shared."""

import os
import runpy
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from taxorule.corpus.documents.reading import read_documents

DATA = Path(os.environ.get("TAXORULE_DATA", Path(__file__).resolve().parents[2] / "shared"))
LANGUAGES = {
    "reuters21578": "english",
    "mwpd-gpc": "english",
    "medline-diseases": "english",
    "medline-mesh": "english",
    "makupalat-fi": "finnish",
    "csl-zh": "chinese",
}
CODING_CORPORA = ("banking77", "naics2012", "askapatient", "onet-unspsc", "ohsumed23", "mwpd-gpc")
"""Those with one label a document. All are in English."""


def split(corpus: str, name: str) -> Path:
    return DATA / "corpora" / corpus / f"{name}.jsonl.gz"


def texts_of(corpus: str, name: str = "test") -> list[str]:
    return [str(document.content) for document in read_documents([split(corpus, name)])]


def taxorule(*arguments: object) -> str:
    done = subprocess.run([sys.executable, "-m", "taxorule.cli", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: int


# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:], stdout=open(sys.argv[1], "wb"))
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)
"""


def cost_of(*arguments: object, out: Path, statuses: tuple[int, ...] = (0,)) -> Cost:
    """Run a command, with its output into a file."""
    command = [sys.executable, "-c", _METER, out, sys.executable, "-m", "taxorule.cli", *map(str, arguments)]
    started, done = time.perf_counter(), subprocess.run(command, capture_output=True, text=True)
    status, processor_seconds, megabytes = done.stdout.split()
    if int(status) not in statuses:
        raise SystemExit(done.stderr)
    return Cost(time.perf_counter() - started, float(processor_seconds), int(megabytes))


def train(corpus: str, out: Path, *options: object) -> Path:
    taxonomy, language = DATA / "corpora" / corpus / "taxonomy.tsv", LANGUAGES.get(corpus, "english")
    taxorule("train", split(corpus, "train"), "--taxonomy", taxonomy, "--language", language, "--out", out, *options)
    return out


def default_model(corpus: str, scratch: Path) -> Path:
    """The bundle of a default training. TAXORULE_MODELS can name a folder in which such bundles are kept."""
    bundle = Path(os.environ.get("TAXORULE_MODELS", scratch), f"{corpus}.bundle")
    if not bundle.exists():
        taxorule("compile", train(corpus, scratch / corpus), "--out", bundle)
    return bundle


@cache
def tool(name: str) -> dict[str, Any]:
    """The names of the independent scorer, or of the peers' script."""
    sys.path.append(str(DATA / "tools"))
    return runpy.run_path(str(DATA / "tools" / f"{name}.py"))
