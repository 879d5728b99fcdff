"""taxorule eval"""

from typing import Any

from .arguments import AsJson, Corpora, Rules
from .columns import with_column_options
from .output import print_json, print_table, say

_AVERAGES = [f"{kind}_{measure}" for kind in ("micro", "macro") for measure in ("precision", "recall", "f1")]
_BY_CATEGORY = ["category", "true", "tagged", "precision", "recall", "f1", "name"]


@with_column_options
def command(rules: Rules, corpora: Corpora, as_json: AsJson = False, *, columns: Any) -> None:
    """Measure precision, recall and F1: overall, by level and by category."""
    from ..dsl import Tagger
    from ..trainer.assessment import assess
    from ..trainer.corpus.documents import read_documents

    result = assess(Tagger.load(rules), read_documents(corpora, columns))
    if unknown := result["unknown_labels"]:
        say(f"{len(unknown)} labels are not in the rule set and count as misses, such as {unknown[0]!r}.")
    if as_json:
        print_json(result)
    else:
        _print(result)


def _print(result: dict[str, Any]) -> None:
    used = (row for row in result["categories"] if row["true"] or row["tagged"])
    print_table(_BY_CATEGORY, ([row[key] for key in _BY_CATEGORY] for row in used))
    print()
    rows = [*result["levels"], result | {"level": "all"}]
    header = ["level", *(key.replace("_", " ") for key in _AVERAGES)]
    print_table(header, ([str(row["level"]), *(row[key] for key in _AVERAGES)] for row in rows))
    print(f"\n{result['documents']:,} documents; calibration error {result['calibration_error']:.3f}")
