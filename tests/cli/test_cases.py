import pytest

from tests.folders import read_lines, write_folder, write_lines
from tests.shared import shared_lines

CASES = [case for name in ("rules", "words", "symbols") for case in shared_lines(f"cases/{name}.jsonl")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(taxorule, tmp_path, case):
    folder = write_folder(tmp_path / "rules", case["rules"], case.get("settings"), case.get("taxonomy"))
    documents = case.get("documents", [])
    run = taxorule("tag", folder, write_lines(tmp_path / "documents.jsonl", documents))
    if "refused_at_line" in case:
        assert run.status == 1
        assert f"a.rules:{case['refused_at_line']}:" in run.err
    else:
        tagged = [sorted(tag["category"] for tag in line["tags"]) for line in read_lines(run.out)]
        assert tagged == [sorted(document["tags"]) for document in documents]
