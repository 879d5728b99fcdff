"""The corpora and rule files that the benchmarks read. Set TAXORULE_DATA if they are not in ../shared."""

import os
import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from taxorule.trainer.corpus.documents import read_documents

DATA = Path(os.environ.get("TAXORULE_DATA", Path(__file__).resolve().parents[2] / "shared"))
LANGUAGES = {
    "reuters21578": "english",
    "mwpd-gpc": "english",
    "medline-diseases": "english",
    "medline-mesh": "english",
    "makupalat-fi": "finnish",
    "csl-zh": "chinese",
}


def split(corpus: str, name: str) -> Path:
    return DATA / "corpora" / corpus / f"{name}.jsonl.gz"


def texts_of(corpus: str, name: str = "test") -> list[str]:
    return [str(document.content) for document in read_documents([split(corpus, name)])]


def taxorule(*arguments: object) -> str:
    done = subprocess.run([sys.executable, "-m", "taxorule.cli", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def train(corpus: str, out: Path, *options: object) -> Path:
    taxonomy, language = DATA / "corpora" / corpus / "taxonomy.tsv", LANGUAGES[corpus]
    taxorule("train", split(corpus, "train"), "--taxonomy", taxonomy, "--language", language, "--out", out, *options)
    return out


@cache
def tool(name: str) -> dict[str, Any]:
    """The names of the independent scorer, or of the peers' script."""
    sys.path.append(str(DATA / "tools"))
    return runpy.run_path(str(DATA / "tools" / f"{name}.py"))
