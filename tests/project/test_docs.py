import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def follow(page, replacements):
    """Run a page's commands, and give what they print."""
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S))
    for old, new in replacements.items():
        script = script.replace(old, str(new))
    author = {f"GIT_{who}_{what}": "t" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    env = os.environ | author | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["timeout", "900", "bash", "-euo", "pipefail", "-c", f"trap 'kill $(jobs -p) 2>&- || :' EXIT\n{script}"]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_tutorial_without_labels_runs(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    out = follow("tutorial-no-labels.md", {"/tmp/clinic": tmp_path / "clinic", "50051": port})
    before, after = (float(line.split()[3]) for line in out.splitlines() if line.startswith("all "))
    assert 0.4 < before < after
    assert re.search(r"\(pneumonia\) @\S+  # agreement .*, model-labelled", out)
    assert '"category":"J09-J18"' in out.splitlines()[-1]


def test_the_coding_tutorial_runs(tmp_path):
    out = follow("tutorial-coding.md", {"/tmp/office": tmp_path / "office"})
    low, high = map(float, re.search(r"The first answer is right for \S+ \((\S+)% to (\S+)%\)", out).groups())
    assert 50 < low < high < low + 15 and "200 documents" in out
    assert 'category I10-I19\n    ("high blood pressure")' in out and "\nJ12-J18 Pneumonia" in out


def test_the_tutorial_runs(tmp_path):
    out = follow("tutorial.md", {"/tmp/newsdesk": tmp_path / "newsdesk"})
    assert all(
        part in out
        for part in (
            "«a barrel»",
            "nearest rule (barrel ^ ¬whisky)",
            "No tags.",
            "reject (barrel)",
            '{"category":"oil","score":1.0,"region":"certain"}',
        )
    )


def test_the_example_folder_is_in_order(taxorule):
    for command in (["fmt", "--check"], ["check"], ["test"]):
        assert taxorule(*command, ROOT / "examples/newsroom").status == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]+`", "", page.read_text()))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
