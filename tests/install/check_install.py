"""Installs taxorule outside the checkout, and uses it there. Slow: `make test-install` runs it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

from tests.service.harness import FREE_PORTS, Server
from tests.shared import SHARED, needs_shared

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@needs_shared
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_train_serve_and_tag(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "venv", "venv")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("venv/bin/pip", "wheel", "-q", "--no-deps", package)
        (package,) = tmp_path.glob("*.whl")
    run("venv/bin/pip", "install", "-q", package)
    taxorule, corpus = tmp_path / "venv/bin/taxorule", SHARED / "corpora/medline-mesh"
    run(taxorule, "train", corpus / "train.jsonl.gz", "--taxonomy", corpus / "taxonomy.tsv", "--out", "rules")
    with Server("rules", command=[taxorule]) as server:
        served = run(taxorule, "client", corpus / "test.jsonl.gz", "--address", server.address)
    assert served.count('"category"') > 100_000
    assert served == run(taxorule, "tag", "rules", corpus / "test.jsonl.gz")


@pytest.mark.skipif(os.geteuid() != 0, reason="changes to the image's user")
@pytest.mark.parametrize(
    ("extras", "sample", "words", "says"),
    [("", "2", "barrel", '"oil"'), ("[meaning]", "neighbours-2", "old gull", '"birds"')],
)
def test_the_dockerfiles_commands(extras, sample, words, says):
    """Paths move under a scratch folder, and addresses to loopback. The user can write only to its /tmp."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        text = re.sub(r"(?<=[ =\"])/(src|opt|rules|tmp)", rf"{scratch}/\1", (ROOT / "Dockerfile").read_text())
        steps = [line.split(" ", 1) for line in text.replace("\\\n", "").splitlines() if line[:1].isupper()]
        shutil.copytree(ROOT, f"{scratch}/src", ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
        building, python = os.environ | {"EXTRAS": extras}, os.environ.get("IMAGE_PYTHON", "/usr/bin/python3")
        for command in (argument for name, argument in steps if name == "RUN"):
            run("sh", "-c", re.sub("^python", python, command), env=building)
        last = dict(steps)
        Path(scratch, "tmp").mkdir()
        Path(scratch, "tmp").chmod(0o777)
        env = dict(os.path.expandvars(pair).split("=", 1) for pair in last["ENV"].split())
        env |= {"HOME": "/", "TMPDIR": scratch, "TAXORULE_HEALTH": "127.0.0.1:0"}
        run(
            sys.executable,
            "-m",
            "taxorule.cli",
            "compile",
            ROOT / "tests/formats" / sample / "rules",
            "--out",
            env["TAXORULE_RULES"],
        )
        user = dict(zip(("user", "group"), map(int, last["USER"].split(":")), strict=True)) | {"cwd": "/"}
        assert json.loads(last["CMD"]) == ["serve"]
        with Server(command=json.loads(last["ENTRYPOINT"]), ports=FREE_PORTS, env=env, **user) as server:
            env = os.environ | env | {"TAXORULE_HEALTH": server.ports["health"]}
            assert run(*json.loads(last["HEALTHCHECK"].partition("CMD")[2]), env=env, **user) == "SERVING\n"
            asking = "client", "--address", server.address, "--text", words, "--top", 1
            assert says in run("taxorule", *asking, env=env, **user)
        assert server.process.returncode == 0
        assert "Compiling" not in server.log


def test_the_lowest_stated_versions(tmp_path):
    """Each direct dependency is at its lower bound, and the tests must pass all the same."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    names = ("dask", "lsp", "meaning", "parquet", "sklearn", "skos", "teacher")
    extras = [each for name in names for each in project["optional-dependencies"][name] if "taxorule" not in each]
    lowest = [each.replace(">=", "==") for each in [*project["dependencies"], *extras]]
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "-q", *lowest, f"{ROOT}[test]")
    run(tmp_path / "venv/bin/pytest", "-q", "-x", "--ignore", "tests/project/test_layout.py", cwd=ROOT)
