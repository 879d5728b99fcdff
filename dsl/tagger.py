"""The Python interface to the engine."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise, repeat
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .arrays import Array, read_only, starts_of
from .engine.decide import Selection
from .engine.regions import BOUNDARY, CERTAIN, REGION_NAMES
from .errors import Diagnostic, InputError
from .lexicon import Lexicon
from .loading import load_model
from .model import Model
from .reasons import Explainer, Reasons
from .text.texts import Content, Texts, encode
from .workspace import Found, Workspace

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

NO_REGIONS = Diagnostic("no-regions", "this rule set has no regions", fix="train it with stacked or vprsvm-rknn")

_TEXTS_AT_A_TIME = 4096


class Tag(NamedTuple):
    category: str
    score: float
    reasons: Reasons | None = None

    @property
    def region(self) -> str | None:
        """`certain` or `boundary`; None where the rule set has no regions."""
        return None

    def __repr__(self) -> str:
        return f"Tag(category={self.category!r}, score={self.score}, reasons={self.reasons}, region={self.region!r})"


class _BoundaryTag(Tag):
    __slots__ = ()

    @property
    def region(self) -> str:
        return REGION_NAMES[BOUNDARY]


class _CertainTag(Tag):
    __slots__ = ()

    @property
    def region(self) -> str:
        return REGION_NAMES[CERTAIN]


_TAG_OF_REGION = {BOUNDARY: _BoundaryTag, CERTAIN: _CertainTag}


class Review(NamedTuple):
    tags: list[Tag]
    boundary: list[Tag]
    """The categories that were neither tagged nor ruled out, the best first. They have no region."""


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

    @property
    def has_regions(self) -> bool:
        return len(self.model.tables.regions.upper) > 0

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
        parts = self.slices(texts, Selection(float(min_score), bool(most_specific)), bool(reasons))
        return [tags for found in parts for tags in self._tags(found)]

    def review(
        self, text: Content, *, min_score: float = 0, most_specific: bool = False, reasons: bool = False
    ) -> Review:
        """The document's tags, and the categories that a person might add. Raises InputError without regions."""
        return self.review_batch([text], min_score=min_score, most_specific=most_specific, reasons=reasons)[0]

    def review_batch(
        self, texts: Iterable[Content], *, min_score: float = 0, most_specific: bool = False, reasons: bool = False
    ) -> list[Review]:
        """The same for each document."""
        reviews: list[Review] = []
        for found in self.slices(texts, Selection(float(min_score), bool(most_specific), boundary=True), bool(reasons)):
            assert found.marks, "a rule set without regions is refused"
            reviews += map(Review, self._tags(found), self._lists(*found.marks.boundary, repeat(Tag), repeat(None)))
        return reviews

    def _tags(self, found: Found) -> list[list[Tag]]:
        (starts, categories, scores, _), marks, trace = found
        reasons: Iterable[Reasons | None] = repeat(None)
        if trace:
            explainer = Explainer(self.model, found.tags, trace)
            reasons = [each for d in range(len(starts) - 1) for each in explainer.reasons(d)]
        kinds = map(_TAG_OF_REGION.__getitem__, marks.regions.tolist()) if marks else repeat(Tag)
        return self._lists(starts, categories, scores, kinds, reasons)

    def _lists(
        self, starts: Array, categories: Array, scores: Array, kinds: Iterable[Any], reasons: Iterable[Reasons | None]
    ) -> list[list[Tag]]:
        names = map(self.model.categories.__getitem__, categories.tolist())
        tags: list[Any] = list(map(tuple.__new__, kinds, zip(names, scores.tolist(), reasons, strict=False)))
        return [tags[start:end] for start, end in pairwise(starts.tolist())]

    def score_matrix(
        self, texts: Iterable[Content], *, min_score: float = 0, most_specific: bool = False
    ) -> "csr_matrix":
        """A sparse matrix of documents by `categories`, with the score of each tag."""
        from scipy.sparse import csr_matrix

        counts, categories, scores = [np.zeros(0, np.int64)], [np.zeros(0, np.int32)], [np.zeros(0)]
        for tags, _, _ in self.slices(
            texts, Selection(float(min_score), bool(most_specific), by_score=False, regions=False)
        ):
            counts.append(tags.starts[1:] - tags.starts[:-1])
            categories.append(tags.categories)
            scores.append(tags.scores)
        starts = starts_of(np.concatenate(counts))
        shape = (len(starts) - 1, len(self.categories))
        return csr_matrix((np.concatenate(scores), np.concatenate(categories), starts), shape=shape)

    def slices(self, texts: Iterable[Content], selection: Selection, tell: bool = False) -> Iterator[Found]:
        """The engine's own arrays, for one slice of the documents after another. `tell` asks for the trace."""
        if isinstance(texts, str | Mapping):
            raise TypeError("expected several texts; use tag() for one")
        rest = iter(texts)
        lists = [texts] if isinstance(texts, list) else iter(lambda: list(islice(rest, _TEXTS_AT_A_TIME)), [])
        return (self.run(part, selection, tell) for each in lists for part in encode(each))

    def run(self, texts: Texts, selection: Selection, tell: bool) -> Found:
        """The same for one slice."""
        if selection.boundary and not self.has_regions:
            raise InputError(NO_REGIONS)
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(self.model, self._lexicon)
        result = workspace.tag(texts, selection, tell)
        self._idle.append(workspace)  # not after an exception, which may have left it half updated
        return result
