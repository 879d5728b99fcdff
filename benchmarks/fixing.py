"""`fix --apply` on wrongly tagged test products of mwpd-gpc, one after another, with the training split as the corpus.

    python -m benchmarks.fixing [RULES]

RULES is a folder that was trained on that split. Each draw of products starts from a fresh copy of it.
"""

import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from taxorule.corpus.documents.reading import read_documents
from taxorule.dsl import Tagger
from taxorule.workbench.advice.fix import fixes
from taxorule.workbench.bench import Bench
from taxorule.workbench.editing.edits import Edit

from .material import split, taxorule, train
from .measure import print_header, print_row

CORPUS, FIXED, DRAWS = "mwpd-gpc", 50, 5


def fix_some(folder: Path, draw: int) -> None:
    bench, documents = Bench(folder, [split(CORPUS, "train")]), list(read_documents([split(CORPUS, "test")]))
    labels = [[bench.category(label) for label in each.labels or ()] for each in documents]
    truth = [{bench.taxonomy.ids[category] for category in bench.taxonomy.with_ancestors(each)} for each in labels]

    def errors() -> list[int]:
        """Each document's wrong and missing tags, by a tagger that reads the folder afresh."""
        tagged = Tagger.load(folder).tag_batch([each.content for each in documents])
        return [len({tag.category for tag in tags} ^ true) for tags, true in zip(tagged, truth, strict=True)]

    before, times, sizes = errors(), [], []
    chosen = random.Random(draw).sample([number for number, count in enumerate(before) if count], FIXED)
    for number in chosen:
        started, result = time.perf_counter(), fixes(bench, documents[number].content, labels[number])
        times.append(time.perf_counter() - started)
        best = next((each["edits"] for each in result["fixes"][:1] if not (each["broken_tests"] or each["harms"])), [])
        if best or not (result["wrong"] or result["missing"]):
            bench.change([Edit(**each) for each in (*best, *result["tests"])])
            bench.save()
            sizes.append(len(best))
    after, others = errors(), set(range(len(documents))) - set(chosen)
    taxorule("test", folder)
    right = (f"{sum(not each[n] for n in others):,}" for each in (before, after))
    wrong = (f"{sum(each[n] for n in others):,}" for each in (before, after))
    effort = f"{statistics.mean(sizes):.1f}", f"{statistics.median(times):.1f}"
    print_row([draw + 1, sum(not after[n] for n in chosen), " to ".join(right), " to ".join(wrong), *effort])


if __name__ == "__main__":
    others = "others that are fully right", "their wrong and missing tags"
    print_header("draw", f"of the {FIXED}, fully right", *others, "edits a fix", "seconds a fix")
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(sys.argv[1]) if sys.argv[1:] else train(CORPUS, Path(scratch, "rules"))
        for number in range(DRAWS):
            fix_some(shutil.copytree(rules, Path(scratch, str(number))), number)
