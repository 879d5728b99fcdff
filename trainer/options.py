"""What a person can ask of the trainer: the options that all methods share, and how a method declares its own."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..corpus.documents.document import Document
from ..dsl.engine.decisions import DECISIONS
from ..dsl.errors import did_you_mean, input_error
from ..dsl.folder.settings import are_synonyms
from ..dsl.folder.taxonomy import Taxonomy
from ..dsl.text.analysis import LANGUAGES, Analysis


class Option(NamedTuple):
    """One option, as the command line, `taxorule.toml` and the estimator all take it."""

    name: str
    kind: type
    """str, bool, int, float, or list. On the command line, a list is a file with an entry on each line."""
    help: str
    default: Any = None
    """None leaves the choice to the method."""
    choices: Collection[str] = ()
    least: float = 0
    most: float = 10**9
    is_sound: Callable[[list[Any]], bool] = lambda entries: all(isinstance(each, str) for each in entries)
    """For a list, the test of its entries."""

    def check(self, value: Any) -> None:
        """Raises InputError unless the option can have this value."""
        if type(value) is not self.kind and (type(value), self.kind) != (int, float):
            fix = f"give a {self.kind.__name__}"
        elif self.choices and value not in self.choices:
            fix = did_you_mean(value, self.choices, f"choose from {', '.join(self.choices)}")
        elif self.kind in (int, float) and not self.least <= value <= self.most:
            fix = f"give a number from {self.least} to {self.most:,}"
        elif self.kind is list and not self.is_sound(value):
            raise input_error("option", f"{self.name} has an entry that cannot be used", fix=self.help)
        else:
            return
        raise input_error("option", f"{self.name} cannot be {value!r}", fix=fix)


LANGUAGE = Option("language", str, "english (default), another Snowball language, or chinese.", "english", LANGUAGES)
STEMMING = Option("stemming", bool, "Whether words match by their stems. On by default.", True)
SYNONYMS = Option("synonyms", list, "Groups of single words that count as one, a group a line.", is_sound=are_synonyms)
HTML = Option("html", bool, "Whether documents are HTML, whose markup is passed over.")
STOP_WORDS = Option("stop_words", list, "Words to use in place of the language's stop words, one a line.")
PHRASES = Option("phrases", list, "Terms of several words, one a line.")
DECISION = Option("decision", str, "flat, top-down, single or first-match.", choices=DECISIONS)
MIN_DOCUMENTS = Option("min_documents", int, "Ignore terms that fewer documents hold (2; stacked 1).", least=1)
LONGEST_PHRASE = Option("longest_phrase", int, "The most words in a learned term (2).", 2, least=1, most=10)
SLIPS = Option(
    "slips", bool, "Whether an unknown word is read as the known one that it nearly is. On by default.", True
)
TEACHER = Option("teacher", str, "The sentence-embedding model: a name on Hugging Face, or a folder.")

SETTINGS = (LANGUAGE, STEMMING, SYNONYMS, HTML, DECISION)
"""The options that tagging reads too, and that therefore stand at the top of `taxorule.toml`."""
SHARED = (*SETTINGS, STOP_WORDS, PHRASES, MIN_DOCUMENTS, LONGEST_PHRASE)


class Method(NamedTuple):
    """A way to train. `trainer/methods/registry.py` lists them all."""

    name: str
    train: Callable[..., Any]
    """Takes the Sample, its Splits, the Options and the Stages, and returns what was Learned."""
    options: tuple[Option, ...] = ()
    """The method's own options, beside the shared ones."""
    has_scorer: bool = True
    learns_rules: bool = True
    is_rules_first: bool = False
    """Whether only rules propose tags. Such a method also reads names, and says each thing in only one category."""


@dataclass(frozen=True)
class Options:
    """All that decides what is learned. `options[OPTION]` gives an option's value."""

    method: Method
    values: Mapping[str, Any]
    """By name: those that were given, and the shared ones that have a default."""

    def __getitem__(self, option: Option) -> Any:
        own = (each.default for each in self.method.options if each.name == option.name)
        return self.values.get(option.name, next(own, None))

    @property
    def analysis(self) -> Analysis:
        return Analysis(self[LANGUAGE], self[STEMMING], tuple(map(tuple, self[SYNONYMS] or ())), bool(self[HTML]))

    def without(self, option: Option) -> "Options":
        return Options(self.method, {name: value for name, value in self.values.items() if name != option.name})

    def stated(self) -> dict[str, Any]:
        return {"method": self.method.name, **self.values}


@dataclass(frozen=True)
class Job:
    """What one training of one folder is asked to do."""

    folder: Path
    documents: Iterable[Document]
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those that were given, by name. All others come from the folder."""
    taxonomy: Callable[[str], Taxonomy] | None = None
    """Reads it, with its names in this language."""
    validation: Iterable[Document] | None = None
    unlabelled: Iterable[Document] | None = None
    corrections: Sequence[Path] = ()
    renames: Mapping[str, str] = field(default_factory=dict)
    only: Sequence[str] = ()
    crosswalk: Path | None = None
    """Leads from the old codes to those of the taxonomy."""
    replaces_corpus: bool = False
    """Whether the corpus may lack the earlier documents."""
    notes: list[str] = field(default_factory=list)
    """Each step adds here what a person should know."""
