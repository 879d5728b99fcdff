"""Makes `medline-broad` from medline-mesh: a corpus with broad categories, and about four labels a document.

Its categories are the 300 headings that are given oftenest. A document has those that are its labels or lie above them,
and is kept if they are at least three.
"""

import atexit
import gzip
import json
import shutil
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from taxorule.dsl.folder.taxonomy import read_taxonomy

from .material import DATA, split

BROAD, _SOURCE = "medline-broad", "medline-mesh"


@cache
def folder_of(name: str) -> Path:
    """A corpus's folder, which for this one is made on the first call."""
    if name != BROAD:
        return DATA / "corpora" / name
    folder, taxonomy = Path(tempfile.mkdtemp()), read_taxonomy(DATA / "corpora" / _SOURCE / "taxonomy.tsv")
    atexit.register(shutil.rmtree, folder)
    parts = {
        part: list(map(json.loads, gzip.decompress(split(_SOURCE, part).read_bytes()).splitlines()))
        for part in ("train", "test")
    }
    uses = Counter(taxonomy.number[label] for document in parts["train"] for label in document["labels"])
    kept = {category for category, _ in uses.most_common(300)}
    rows = (f"{taxonomy.ids[each]}\t\t{taxonomy.names[each]}\n" for each in sorted(kept))
    (folder / "taxonomy.tsv").write_text("id\tparent\tname\n" + "".join(rows), "utf-8")
    for part, documents in parts.items():
        for document in documents:
            above = taxonomy.with_ancestors(taxonomy.number[label] for label in document["labels"])
            document["labels"] = [taxonomy.ids[each] for each in sorted(above & kept)]
        lines = (json.dumps(document) + "\n" for document in documents if len(document["labels"]) >= 3)
        (folder / f"{part}.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode()))
    return folder
