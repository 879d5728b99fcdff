"""Says how the documents of a tagging job compare with those that the rules were trained on."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...dsl import Tagger
from ...dsl.engine.census import BANDS, DOCUMENTS, FIRST_BAND, SCORE_SUM, UNCODED, UNKNOWN_WORDS, WORDS, Census
from ...dsl.folder.record import MOST_ROOTS, baseline_in

_LEAST_SHIFT, _DEVIATIONS = 0.05, 3  # that a share must have moved by to be marked: in all, and in standard errors
_MOST_SHOWN = 3


class Drift:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger, self._counts = tagger, np.zeros(FIRST_BAND + BANDS)
        self._roots = np.zeros(len(tagger.categories))

    def add(self, parts: Iterable[Census]) -> None:
        for counts, roots in parts:
            self._counts += counts
            np.add.at(self._roots, roots, 1)

    def lines(self) -> Iterator[str]:
        counts, model = self._counts, self._tagger.model
        yield f"Tagged {counts[DOCUMENTS]:,.0f} documents with revision {model.revision}."
        if not (counts[DOCUMENTS] and (usual := baseline_in(model.settings.record))):
            return
        rows = [
            ("no most specific tag", counts[UNCODED] / counts[DOCUMENTS], usual.uncoded),
            ("mean best score", counts[SCORE_SUM] / counts[DOCUMENTS], usual.best_score),
            ("unknown words", counts[UNKNOWN_WORDS] / max(counts[WORDS], 1), usual.unknown_words),
        ]
        roots = [
            (f"in {model.taxonomy.label(root)[:40]}", count / counts[DOCUMENTS], usual.roots.get(root, 0.0))
            for root, count in zip(model.categories, self._roots.tolist(), strict=True)
            if root in usual.roots or (count and len(usual.roots) < MOST_ROOTS)
        ]
        rows += sorted(roots, key=lambda row: -abs(row[1] - row[2]))[:_MOST_SHOWN]
        width, cases = max(len(row[0]) for row in rows), 1 / (1 / counts[DOCUMENTS] + 1 / max(usual.documents, 1))
        yield f"{'':{width}}  these  in training"
        for title, now, before in rows:
            error = (max(share * (1 - share) for share in (now, before, (now + before) / 2)) / cases) ** 0.5
            has_moved = abs(now - before) > max(_LEAST_SHIFT, _DEVIATIONS * error)
            form = ".2f" if title == "mean best score" else ".0%"
            mark = ("  much lower", "  much higher")[bool(now > before)] * bool(has_moved)
            yield f"{title:{width}}  {now:5{form}}  {before:11{form}}{mark}"
