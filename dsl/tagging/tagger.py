"""The Python interface to the engine."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from operator import index
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..compiler.model import Model
from ..engine.decide import Selection
from ..engine.decisions import MOST_RANKED
from ..engine.scores import joined_scores
from ..errors import Diagnostic, InputError, input_error
from ..native.arrays import read_only
from ..text.fields import Content
from ..text.texts import Texts, encode
from .lexicon import Lexicon
from .loading import load_model
from .reading import Answering, Postponed, reader_of
from .results import Results, Review, Tag
from .workspace import Workspace

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

NO_REGIONS = Diagnostic("no-regions", "this rule set has no regions", fix="train it with stacked or vprsvm-rknn")

_TEXTS_AT_A_TIME = 4096


class Tagger:
    """Tags documents with a rule set. It is thread-safe, tags without the GIL, and can be pickled."""

    def __init__(self, model: Model) -> None:
        read_only((model.tables, model.positional))
        self.model = model
        self._lexicon, self.reader = Lexicon(model), reader_of(model)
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
        """A hash of everything that affects tags. Two rule sets with the same revision tag alike."""
        return self.model.revision

    @property
    def has_regions(self) -> bool:
        """Whether tags say if they are certain, and so whether `review` can be used."""
        return len(self.model.tables.regions.upper) > 0

    def name(self, category: str) -> str:
        """The name of the category with this id. Raises KeyError for an unknown one."""
        return self.model.names[self.model.taxonomy.number[category]]

    def path(self, category: str) -> list[str]:
        """The names from a root down to the category with this id, through each one's first parent."""
        return self.model.taxonomy.named_path(self.model.taxonomy.number[category])

    def branch(self, category: str | None) -> int:
        """What a Selection's `within` is for a category's id. Raises InputError for an unknown one."""
        if category is None:
            return -1
        number, renamed = self.model.taxonomy.number, self.model.settings.renamed
        if (found := number.get(category, number.get(renamed.get(category, "")))) is None:
            raise input_error("unknown-category", f'"{category[:100]}" is not the id of a category')
        return found

    def tag(
        self,
        text: Content,
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        within: str | None = None,
    ) -> list[Tag]:
        """The document's tags, best first. A document is a text, or a mapping of field names to texts.

        `min_score` drops tags that score lower. `most_specific` then drops the ancestors of other tags.
        `reasons` fills in each tag's reasons. `within` is the id of a category at or under which the document belongs.
        """
        if type(text) is str and not reasons and within is None:
            workspace = self._workspace()
            tags = workspace.tag_one(text, float(min_score), bool(most_specific))
            self._idle.append(workspace)
            if tags is not None:
                return tags
        (part,) = self.slices([text], self._selection(min_score, most_specific, within), bool(reasons))
        return part.tag_lists()[0]

    def tag_batch(
        self,
        texts: Iterable[Content],
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        within: str | None = None,
    ) -> list[list[Tag]]:
        """Each document's tags, as `tag` gives them."""
        parts = self.slices(texts, self._selection(min_score, most_specific, within), bool(reasons))
        return [tags for part in parts for tags in part.tag_lists()]

    def review(
        self,
        text: Content,
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        within: str | None = None,
    ) -> Review:
        """The document's tags, and the categories that a person might add. Raises InputError without regions."""
        selection = self._selection(min_score, most_specific, within, boundary=True)
        (part,) = self.slices([text], selection, bool(reasons))
        return Review(part.tag_lists()[0], part.boundary_lists()[0])

    def review_batch(
        self,
        texts: Iterable[Content],
        *,
        min_score: float = 0,
        most_specific: bool = False,
        reasons: bool = False,
        within: str | None = None,
    ) -> list[Review]:
        """A Review of each document, as `review` gives it."""
        parts = self.slices(texts, self._selection(min_score, most_specific, within, boundary=True), bool(reasons))
        return [each for part in parts for each in map(Review, part.tag_lists(), part.boundary_lists())]

    def rank(self, text: Content, *, top: int = 5, within: str | None = None) -> list[Tag]:
        """Up to `top` of the categories that documents are labelled with, the likeliest first, tagged or not."""
        return self.rank_batch([text], top=top, within=within)[0]

    def rank_batch(self, texts: Iterable[Content], *, top: int = 5, within: str | None = None) -> list[list[Tag]]:
        """Each document's likeliest labels, as `rank` gives them."""
        if not 1 <= index(top) <= MOST_RANKED:
            raise ValueError(f"top must be from 1 to {MOST_RANKED:,}")
        parts = self.slices(texts, Selection(regions=False, top=index(top), within=self.branch(within)))
        return [labels for part in parts for labels in part.ranked_lists()]

    def score_matrix(
        self, texts: Iterable[Content], *, min_score: float = 0, most_specific: bool = False, within: str | None = None
    ) -> "csr_matrix":
        """A sparse matrix with a row for each document, a column for each of `categories`, and each tag's score.

        This is the fastest way to tag, since it makes no Python object for a tag.
        """
        from scipy.sparse import csr_matrix

        selection = self._selection(min_score, most_specific, within, by_score=False, regions=False)
        starts, categories, scores = joined_scores([part.tags for part in self.slices(texts, selection)])
        return csr_matrix((scores, categories, starts), shape=(len(starts) - 1, len(self.categories)))

    def slices(self, texts: Iterable[Content], selection: Selection, tell: bool = False) -> Iterator[Results]:
        """The engine's own arrays, for one slice of the documents after another. `tell` asks for the trace."""
        if isinstance(texts, str | Mapping):
            raise TypeError("expected several texts; use tag() for one")
        rest = iter(texts)
        lists = [texts] if isinstance(texts, list) else iter(lambda: list(islice(rest, _TEXTS_AT_A_TIME)), [])
        return (self.run(part, selection, tell) for each in lists for part in encode(each))

    def run(self, texts: Texts, selection: Selection, tell: bool, answering: Answering | None = None) -> Results:
        """Tag one slice of encoded texts, and return the engine's arrays.

        `answering` stands in for `reader.answer`, and may raise Postponed.
        """
        if selection.boundary and not self.has_regions:
            raise InputError(NO_REGIONS)
        workspace = self._workspace()
        try:
            result = workspace.tag(texts, selection, tell, self.reader and partial(self.reader.ask, texts, answering))
        except Postponed:
            self._idle.append(workspace)
            raise
        self._idle.append(workspace)  # not after another exception, which may have left it half updated
        return result

    def _selection(self, min_score: float, most_specific: bool, within: str | None, **more: Any) -> Selection:
        return Selection(float(min_score), bool(most_specific), within=self.branch(within), **more)

    def _workspace(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace(self.model, self._lexicon)
