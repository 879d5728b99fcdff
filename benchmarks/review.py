"""How much of a folder a retraining changes, and so how much there is to review.

python -m benchmarks.review
"""

import difflib
import gzip
import json
import tempfile
from pathlib import Path

from .material import DATA, split, taxorule
from .measure import print_header, print_row

CORPUS = "reuters21578"


def changed_share(before: dict[str, bytes], after: dict[str, bytes], prefix: str = "") -> float:
    """The lines that were added, removed or replaced, as a share of those that there were."""
    changed = total = 0
    for name in (name for name in before.keys() | after.keys() if name.startswith(prefix)):
        old, new = (files.get(name, b"").splitlines() for files in (before, after))
        steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        changed += sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")
        total += len(old)
    return changed / total


def trained(lines: list[bytes], scratch: Path) -> tuple[dict[str, bytes], str]:
    """The folder's files after training on these documents, and its F1 on the test split."""
    (scratch / "train.jsonl").write_bytes(b"".join(lines))
    folder = scratch / "rules"
    taxorule(
        "train", scratch / "train.jsonl", "--taxonomy", DATA / "corpora" / CORPUS / "taxonomy.tsv", "--out", folder
    )
    report = json.loads(taxorule("eval", folder, split(CORPUS, "test"), "--json"))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return files, f"{report['micro_f1']:.3f} / {report['macro_f1']:.3f}"


def main() -> None:
    lines = gzip.decompress(split(CORPUS, "train").read_bytes()).splitlines(keepends=True)
    print_header("more documents", "lines of rules/ changed", "all lines changed", "F1 before", "F1 after")
    for more in (0, 1, round(len(lines) / 11)):
        with tempfile.TemporaryDirectory() as scratch:
            before, old_f1 = trained(lines[: len(lines) - more], Path(scratch))
            after, new_f1 = trained(lines, Path(scratch))
        shares = (f"{changed_share(before, after, prefix):.1%}" for prefix in ("rules/", ""))
        print_row([f"{more:,}", *shares, old_f1, new_f1])


if __name__ == "__main__":
    main()
