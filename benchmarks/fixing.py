"""`fix --apply` on wrongly tagged test products of mwpd-gpc, one after another, with the training split as the corpus.

    python -m benchmarks.fixing [RULES]

RULES is a folder that was trained on that split. It is copied, and not changed.
"""

import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from taxorule.dsl import Tagger
from taxorule.trainer.corpus.documents import read_documents
from taxorule.workbench.advice.fix import fixes
from taxorule.workbench.bench import Bench
from taxorule.workbench.editing.edits import Edit

from .material import split, taxorule, train
from .measure import print_header, print_row

CORPUS, FIXED = "mwpd-gpc", 50


def main(folder: Path) -> None:
    bench, documents = Bench(folder, [split(CORPUS, "train")]), list(read_documents([split(CORPUS, "test")]))
    labels = [[bench.category(label) for label in each.labels or ()] for each in documents]
    truth = [{bench.taxonomy.ids[category] for category in bench.taxonomy.with_ancestors(each)} for each in labels]

    def errors() -> list[int]:
        """Each document's wrong and missing tags, by a tagger that reads the folder afresh."""
        tagged = Tagger.load(folder).tag_batch([each.content for each in documents])
        return [len({tag.category for tag in tags} ^ true) for tags, true in zip(tagged, truth, strict=True)]

    before, times, sizes = errors(), [], []
    chosen = random.Random(0).sample([number for number, count in enumerate(before) if count], FIXED)
    for number in chosen:
        started, result = time.perf_counter(), fixes(bench, documents[number].content, labels[number])
        times.append(time.perf_counter() - started)
        best = next((each["edits"] for each in result["fixes"][:1] if not each["broken_tests"]), [])
        if best or not (result["wrong"] or result["missing"]):
            bench.change([Edit(**each) for each in (*best, *result["tests"])])
            bench.save()
            sizes.append(len(best))
    after, others = errors(), set(range(len(documents))) - set(chosen)
    taxorule("test", folder)
    print_header("rules", f"of the {FIXED}, fully right", "of the others, fully right", "their wrong and missing tags")
    for name, each in (("before", before), ("after", after)):
        print_row([name, *(sum(not each[n] for n in part) for part in (chosen, others)), sum(each[n] for n in others)])
    print(f"\nA fix has {statistics.mean(sizes):.1f} edits on average, in {statistics.median(times):.1f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        own = Path(scratch, "rules")
        main(shutil.copytree(sys.argv[1], own) if sys.argv[1:] else train(CORPUS, own))
