"""What a change of the rules does to the corpus's tags, as JSON."""

from typing import Any

from ...dsl.text.fields import excerpt
from ..bench import Bench
from ..editing.standing import Effect

_LISTED, _PREVIEW = 10, 140


def effect_figures(bench: Bench, effect: Effect) -> dict[str, Any]:
    """How many documents a change alters, mends and harms; and the first few mended, harmed and unlabelled ones."""
    mended, harmed, unlabelled = (
        [preview(bench, number) for number in each[:_LISTED].tolist()]
        for each in (effect.better, effect.worse, effect.changed[~bench.now.truth.is_labelled[effect.changed]])
    )
    return counts_of(effect) | {"mended": mended, "harmed": harmed, "unlabelled": unlabelled}


def counts_of(effect: Effect) -> dict[str, Any]:
    return {"changes": len(effect.changed), "mends": len(effect.better), "harms": len(effect.worse)}


def preview(bench: Bench, number: int) -> dict[str, Any]:
    identifier, content, *_ = bench.index.store.document(number)
    start = excerpt(content, _PREVIEW)
    return {"number": number, "key": bench.index.store.key_of(number), "id": identifier, "start": start}
