"""taxorule tag"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .arguments import Documents, MinScore, MostSpecific, Rules, WithReasons
from .columns import with_column_options
from .output import print_json_lines

if TYPE_CHECKING:
    from ..dsl import Tag


@with_column_options
def command(
    rules: Rules,
    documents: Documents = Path("-"),
    min_score: MinScore = 0.0,
    most_specific: MostSpecific = False,
    reasons: WithReasons = False,
    *,
    columns: Any,
) -> None:
    """Print a JSON line of tags for each document, in input order."""
    from ..dsl import Tagger
    from ..trainer.corpus.document import batches
    from ..trainer.corpus.documents import read_documents

    tagger = Tagger.load(rules)
    for batch in batches(read_documents([documents], columns)):
        texts = [document.content for document in batch]
        results = tagger.tag_batch(texts, min_score=min_score, most_specific=most_specific, reasons=reasons)
        print_json_lines(
            {"id": document.id, "tags": list(map(tag_json, tags))}
            for document, tags in zip(batch, results, strict=True)
        )


def tag_json(tag: "Tag") -> dict[str, Any]:
    category, score, reasons = tag
    if reasons is None:
        return {"category": category, "score": score}
    from ..dsl.reasons import plain

    return {"category": category, "score": score, "reasons": plain(reasons)}
