"""The Python interface to the engine."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise, repeat
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .arrays import read_only, starts_of
from .engine.decide import Selection, Tags
from .lexicon import Lexicon
from .loading import load_model
from .model import Model
from .reasons import Explainer, Reasons
from .text.texts import Content, Texts, encode
from .workspace import Trace, Workspace

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_TEXTS_AT_A_TIME = 4096


class Tag(NamedTuple):
    category: str
    score: float
    reasons: Reasons | None = None


class Tagger:
    """Tags documents with a rule set. It is thread-safe, tags without the GIL, and can be pickled."""

    def __init__(self, model: Model) -> None:
        read_only((model.tables, model.positional))
        self.model = model
        self._lexicon = Lexicon(model)
        self._idle: list[Workspace] = []  # the last one used is the next, as its words are the warmest

    @classmethod
    def load(cls, rules: str | PathLike[str]) -> "Tagger":
        """Load a rule folder, a `.rules` file or a bundle. Raises InputError with every fault that it finds."""
        return cls(load_model(Path(rules)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.model,)

    @property
    def categories(self) -> list[str]:
        """The ids of all categories, in the order of `score_matrix`'s columns."""
        return self.model.categories

    @property
    def revision(self) -> str:
        """A hash of all that affects tags."""
        return self.model.revision

    def tag(
        self, text: Content, *, min_score: float = 0, most_specific: bool = False, reasons: bool = False
    ) -> list[Tag]:
        """The document's tags, best first. A document is a text, or a mapping of field names to texts.

        `min_score` drops tags that score lower. `most_specific` then drops the ancestors of other tags.
        `reasons` fills in each tag's reasons.
        """
        return self.tag_batch([text], min_score=min_score, most_specific=most_specific, reasons=reasons)[0]

    def tag_batch(
        self, texts: Iterable[Content], *, min_score: float = 0, most_specific: bool = False, reasons: bool = False
    ) -> list[list[Tag]]:
        """Each document's tags, as `tag` gives them."""
        results: list[list[Tag]] = []
        for found, trace in self.slices(texts, Selection(float(min_score), bool(most_specific)), bool(reasons)):
            starts, categories, scores, _ = found
            names = map(self.model.categories.__getitem__, categories.tolist())
            reasons_of: Iterable[Reasons | None] = repeat(None)
            if trace:
                explainer = Explainer(self.model, found, trace)
                reasons_of = [each for d in range(len(starts) - 1) for each in explainer.reasons(d)]
            tags = list(map(tuple.__new__, repeat(Tag), zip(names, scores.tolist(), reasons_of, strict=False)))
            results += (tags[start:end] for start, end in pairwise(starts.tolist()))
        return results

    def score_matrix(
        self, texts: Iterable[Content], *, min_score: float = 0, most_specific: bool = False
    ) -> "csr_matrix":
        """A sparse matrix of documents by `categories`, with the score of each tag."""
        from scipy.sparse import csr_matrix

        counts, categories, scores = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)], [np.zeros(0)]
        for tags, _ in self.slices(texts, Selection(float(min_score), bool(most_specific), by_score=False)):
            counts.append(tags.starts[1:] - tags.starts[:-1])
            categories.append(tags.categories)
            scores.append(tags.scores)
        starts = starts_of(np.concatenate(counts))
        shape = (len(starts) - 1, len(self.categories))
        return csr_matrix((np.concatenate(scores), np.concatenate(categories), starts), shape=shape)

    def slices(
        self, texts: Iterable[Content], selection: Selection, tell: bool = False
    ) -> Iterator[tuple[Tags, Trace | None]]:
        """The engine's own arrays, for one slice of the documents after another. `tell` asks for the trace."""
        if isinstance(texts, str | Mapping):
            raise TypeError("expected several texts; use tag() for one")
        rest = iter(texts)
        lists = [texts] if isinstance(texts, list) else iter(lambda: list(islice(rest, _TEXTS_AT_A_TIME)), [])
        return (self.run(part, selection, tell) for each in lists for part in encode(each))

    def run(self, texts: Texts, selection: Selection, tell: bool) -> tuple[Tags, Trace | None]:
        """The same for one slice."""
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(self.model, self._lexicon)
        result = workspace.tag(texts, selection, tell)
        self._idle.append(workspace)  # not after an exception, which may have left it half updated
        return result
