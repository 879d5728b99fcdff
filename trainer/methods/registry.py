"""Lists the methods, and checks a person's options against them."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from ...dsl.errors import did_you_mean, input_error
from ...dsl.folder.settings import Settings
from ..fitting.scoring import SECOND_LEVEL, VOTE
from ..options import DECISION, HTML, SETTINGS, SHARED, Method, Option, Options

# Each of these modules has a METHOD. The first is the default.
_MODULES = ("stacked", "boollear", "boollear_h", "vprsvm_rknn")

METHODS: dict[str, Method] = {m.name: m for m in (import_module(f".{each}", __package__).METHOD for each in _MODULES)}
_METHOD = Option("method", str, f"One of {', '.join(METHODS)}; the first by default.", next(iter(METHODS)), METHODS)
OPTIONS = {each.name: each for each in (_METHOD, *SHARED, *(own for m in METHODS.values() for own in m.options))}


def options_of(**given: Any) -> Options:
    """A value of None is one that was not given. Raises InputError for a wrong value, or another method's option."""
    values = {name: value for name, value in given.items() if value is not None and (name, value) != (HTML.name, False)}
    for name, value in values.items():
        if name not in OPTIONS:
            raise input_error("option", f"{name} is not an option", fix=did_you_mean(name, OPTIONS, "remove it"))
        OPTIONS[name].check(value)
    method = METHODS[values.pop("method", _METHOD.default)]
    for name in (name for name in values if name not in _names(method)):
        fix = f"it is for {' and '.join(each.name for each in METHODS.values() if name in _names(each))}"
        raise input_error("option", f"{method.name} has no {name}", fix=fix)
    if values.get(DECISION.name) == "first-match" and method.has_scorer:
        raise input_error("option", "first-match takes no scorer", fix="use it with the method boollear")
    if values.get(VOTE.name) == "meaning" and not method.is_rules_first:
        raise input_error("option", f"{method.name} has no vote by meaning", fix="use the method stacked")
    if VOTE.name in values:
        values.setdefault(SECOND_LEVEL.name, True)
    values = {each.name: each.default for each in SHARED if each.default is not None} | values
    return Options(method, {name: values[name] for name in _names(method) if name in values})


def options_in(settings: Settings, decision: str | None = None) -> Options:
    """The options that a folder was trained with."""
    top = {each.name: getattr(settings, each.name) for each in SETTINGS}
    return options_of(**settings.training | top | {"synonyms": settings.synonyms or None, "decision": decision})


def overridden(options: Options, given: Mapping[str, Any]) -> Options:
    """Replace some options by given ones, and drop those that the method then has no use for."""
    method = METHODS.get(given.get("method", ""), options.method)
    kept = {name: value for name, value in options.values.items() if name in _names(method)}
    if method != options.method:  # each method has its own default, and no index is to be written unasked
        kept.pop(VOTE.name, None)
    if method != options.method or VOTE.name in given:
        kept.pop(SECOND_LEVEL.name, None)
    return options_of(**{"method": method.name, **kept, **given})


def _names(method: Method) -> list[str]:
    return [each.name for each in (*SHARED, *method.options)]
