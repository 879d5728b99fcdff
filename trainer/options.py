"""What a person can ask of the trainer."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from ..dsl.errors import Diagnostic, InputError, did_you_mean
from ..dsl.folder.settings import DECISIONS, Settings, are_synonyms
from ..dsl.text.analysis import LANGUAGES, Analysis

METHODS = ("stacked", "boollear", "boollear-h", "vprsvm-rknn")
META_MODELS = ("shared", "per-leaf")

STEPS = ("very-low", "low", "medium", "high", "very-high")
DIALS = {  # medium is the paper's; the other steps are ours
    "generalization": {"mpos": (2.0, 4.0, 8.0, 16.0, 32.0)},
    "purity": {"gpos": (4.0, 6.0, 8.0, 11.0, 15.0)},
    "exhaustiveness": {"max_tries_out": (10, 25, 50, 100, 200), "max_tries_in": (30, 75, 150, 300, 600)},
}

_CHOICES = {"method": METHODS, "language": LANGUAGES, "decision": DECISIONS, "meta": META_MODELS}
_LEAST = {
    "min_documents": 1, "longest_phrase": 1, "mpos": 1, "gpos": 0, "max_tries_out": 1, "max_tries_in": 1,
    "min_supports": 1, "max_candidates": 1, "max_rules": 1, "max_cues": 0, "min_precision": 0, "beta": 0.5,
}  # fmt: skip
_MOST = {"longest_phrase": 10, "min_precision": 1, "beta": 1}
_LISTS = {"synonyms": "groups of single words", "stop_words": "a list of words", "phrases": "a list of terms"}
_REALS = ("mpos", "gpos", "min_precision", "beta")
_SWITCHES = ("stemming", "html", "second_level")
_METHODS_OF = {
    "max_cues": ("stacked",),
    "min_precision": ("stacked", "boollear-h", "vprsvm-rknn"),
    "meta": ("boollear-h",),
    **dict.fromkeys(("beta", "second_level"), ("stacked", "vprsvm-rknn")),
    **dict.fromkeys(
        ("mpos", "gpos", "max_tries_out", "max_tries_in", "min_supports", "max_candidates", "max_rules"), METHODS[:3]
    ),
}


@dataclass(frozen=True)
class Options:
    """All that decides what is learned. None leaves the choice to the method."""

    method: str = "stacked"
    language: str = "english"
    stemming: bool = True
    synonyms: list[list[str]] | None = None
    html: bool | None = None
    stop_words: list[str] | None = None
    phrases: list[str] | None = None
    decision: str | None = None
    min_documents: int = 2
    longest_phrase: int = 2
    max_cues: int | None = None
    min_precision: float | None = None
    beta: float | None = None
    second_level: bool | None = None
    meta: str | None = None
    mpos: float | None = None
    gpos: float | None = None
    max_tries_out: int | None = None
    max_tries_in: int | None = None
    min_supports: int | None = None
    max_candidates: int | None = None
    max_rules: int | None = None

    def __post_init__(self) -> None:
        for name, value in self.stated().items():
            if name in _LISTS:
                is_right = isinstance(value, list) and (
                    are_synonyms(value) if name == "synonyms" else all(isinstance(each, str) for each in value)
                )
                if not is_right:
                    raise InputError(Diagnostic("option", f"{name} must be {_LISTS[name]}", fix="check each entry"))
                continue
            kinds = (
                (str,) if name in _CHOICES else (bool,) if name in _SWITCHES else (int, float)[: 1 + (name in _REALS)]
            )
            if type(value) not in kinds:
                raise InputError(
                    Diagnostic("option", f"{name} cannot be {value!r}", fix=f"give a {kinds[-1].__name__}")
                )
            if name in _CHOICES and value not in _CHOICES[name]:
                fix = did_you_mean(str(value), _CHOICES[name], f"choose from {', '.join(_CHOICES[name])}")
                raise InputError(Diagnostic("option", f"{name} cannot be {value!r}", fix=fix))
            if name in _LEAST and not _LEAST[name] <= value <= (most := _MOST.get(name, 10**9)):
                fix = f"give a number from {_LEAST[name]} to {most:,}"
                raise InputError(Diagnostic("option", f"{name} cannot be {value!r}", fix=fix))
            if self.method not in _METHODS_OF.get(name, METHODS):
                fix = f"it is for {' and '.join(_METHODS_OF[name])}"
                raise InputError(Diagnostic("option", f"{self.method} has no {name}", fix=fix))
        if self.decision == "first-match" and self.method != "boollear":
            raise InputError(Diagnostic("option", "first-match takes no scorer", fix="use it with the method boollear"))

    @property
    def analysis(self) -> Analysis:
        return Analysis(self.language, self.stemming, tuple(map(tuple, self.synonyms or ())), bool(self.html))

    @property
    def has_second_level(self) -> bool:
        return self.method == "vprsvm-rknn" if self.second_level is None else self.second_level

    @staticmethod
    def of_settings(settings: Settings, decision: str | None = None) -> "Options":
        analysis: dict[str, Any] = {
            "language": settings.language,
            "stemming": settings.stemming,
            "synonyms": settings.synonyms or None,
            "html": settings.html or None,
            "decision": decision,
        }
        for key in settings.training.keys() - (names := [each.name for each in fields(Options)]):
            raise InputError(Diagnostic("option", f"{key} is not an option", fix=did_you_mean(key, names, "remove it")))
        return Options(**settings.training | analysis)

    def overridden(self, given: dict[str, Any]) -> "Options":
        """With the given options in their place, and without those that the method then has no use for."""
        method = given.get("method", self.method)
        kept = {k: v for k, v in self.stated().items() if method in _METHODS_OF.get(k, METHODS)}
        if method != self.method:  # each method has its own default, and no index is to be written unasked
            kept.pop("second_level", None)
        return Options(**{name: value for name, value in (kept | given).items() if (name, value) != ("html", False)})

    def stated(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
