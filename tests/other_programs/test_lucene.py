import json
import shutil
import subprocess
from pathlib import Path

import pytest

from taxorule.dsl import Tagger
from tests.folders import write_folder

PARTS = ("core", "analyzers-common", "memory", "queries", "queryparser", "sandbox")
JARS = [jar for part in PARTS for jar in Path("/usr/share/java").glob(f"lucene-{part}-8*.jar")]
MANY = [f"w{i}x" for i in range(1500)]
RULES = [
    "cut ^ rate ^ ¬sell",
    "¬oil",
    '"u s" ^ exports',
    '"u s a"',
    '"don t"',
    "won't",
    '"3.5 percent"',
    '"crohn s disease"',
    '"e mail" | café',
    "title:wheat ^ ¬text:wheat",
    "whe* | r?te",
    "北京",
    "universit* ^ batteries*",
    '"amazon.com" ^ "part number"',
    "(*)",
    " | ".join([*MANY, "oil"]),
    " ^ ".join(["oil", *(f"¬{word}" for word in MANY)]),
]
TEXTS = [
    ("Wheat", "The bank cut its rates by 3.5 percent."),
    ("Oil", "U.S. exports don't sell; oil rose 3 or 5 percent w1499x."),
    ("Health", "Crohn's disease won't wait, says an e-mail from the U.S.A."),
    ("Wheat", "A cafe in 北京 cut wheat and oil."),
    ("Shop", "The university buys batteries at Amazon.com, by part_number."),
]


@pytest.mark.skipif(not (JARS and shutil.which("javac")), reason="needs liblucene8-java and a JDK")
def test_lucene_finds_what_the_rules_do(taxorule, tmp_path):
    text = "".join(f"category c{i:02}\n{rule}\n" for i, rule in enumerate([*RULES, "*ing"]))
    exported = json.loads(taxorule("export", write_folder(tmp_path, text), "--to", "lucene", "--json").out)
    queries, losses = exported["queries"], exported["losses"]
    assert len(queries) == len(RULES)
    assert all(any(part in loss for loss in losses) for part in ("wildcard at the start", "a limit of 1,501 clauses"))
    given = "\n".join([*map("\t".join, TEXTS), "", *queries.values()])
    command = ["java", "-cp", ":".join(map(str, JARS)), Path(__file__).with_name("Matches.java")]
    found = subprocess.run(command, input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.split()
    ours = Tagger.load(tmp_path).score_matrix([{"title": title, "text": text} for title, text in TEXTS]).toarray().T
    assert found == ["".join(str(int(each)) for each in row) for row in ours[: len(RULES)]]
    assert all("1" in row for row in found)
