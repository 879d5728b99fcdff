"""taxorule eval"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .arguments import AsJson, Corpora, Jobs, Rules, check_out
from .coding import coding_lines
from .columns import with_column_options
from .output import print_json, print_table, say
from .workers import workers_for

_AVERAGES = [f"{kind}_{measure}" for kind in ("micro", "macro") for measure in ("precision", "recall", "f1")]
_BY_CATEGORY = ["category", "true", "tagged", "precision", "recall", "f1", "name"]


@with_column_options
def command(
    rules: Rules,
    corpora: Corpora,
    as_json: AsJson = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Also write each category's figures as .parquet.")] = None,
    category: Annotated[
        list[str] | None, Option(help="Measure only this category and those below it; by id or name.")
    ] = None,
    jobs: Jobs = None,
    *,
    columns: Any,
) -> None:
    """Measure precision, recall and F1, and how much of the coding can be automated."""
    from ..corpus.batch.parquet import write_rows
    from ..corpus.documents.corrections import Corrections
    from ..corpus.documents.reading import read_documents
    from ..corpus.evaluation.assessment import assess
    from ..dsl import Tagger
    from ..dsl.folder.generated import CORRECTIONS_FILE
    from ..dsl.io.extras import needs
    from ..dsl.io.files import replacing

    check_out(out, (".parquet",), corpora, rules)
    if out:
        needs("pyarrow", "parquet")
    columns = columns._replace(counts_rejections=True)
    with workers_for(jobs, None) as workers:
        tagger, corrections = Tagger.load(rules), Corrections(rules / CORRECTIONS_FILE)
        result = assess(tagger, corrections.apply(read_documents(corpora, columns, say)), workers, category or ())
    if corrections.applied:
        say(f"Documents with labels from {CORRECTIONS_FILE}: {corrections.applied:,}.")
    if out:
        with replacing(out) as file:
            write_rows(result["categories"], file)
    if unknown := result["unknown_labels"]:
        say(f"{len(unknown)} labels are not in the rule set and count as misses, such as {unknown[0]!r}.")
    if category and not any(row["true"] for row in result["categories"]):
        say("No document of the corpus is in these categories, so their figures say nothing.")
    if count := result["unlabelled_documents"]:
        say(f"Left out {count:,} documents that have no labels. An audit is fair only if every row is answered.")
    if share := result["trained_on"]:
        amount = "These documents were" if share > 0.995 else f"About {max(share, 0.01):.0%} of these documents were"
        say(f"{amount} trained on, so the figures are better than they will be on new ones.")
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
    ranges = (f"{key.replace('_', ' ')} {low:.3f} to {high:.3f}" for key, (low, high) in result["intervals"].items())
    print(f"\n95% intervals: {'; '.join(ranges)}.\n")
    print("\n".join(coding_lines(result["coding"])))
    calibration = f"calibration error {result['calibration_error']:.3f}"
    print(f"\n{result['documents']:,} documents; {calibration}; revision {result['revision']}")
    if count := result["model_labelled_documents"]:
        meaning = "these figures show agreement with that model, and not accuracy"
        print(f"{count:,} of them are model-labelled, so {meaning}.")
    elif result["learned_from_model_labels"]:
        counted = "These figures count the labels of this corpus alone."
        print(f"The rules were learned from model-labelled documents. {counted}")
