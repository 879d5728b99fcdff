"""Turns a rule set into a bundle's bytes, and those into a model. Neither lark nor pickle is involved."""

import zlib
from dataclasses import fields, replace
from functools import cache
from mmap import mmap

import numpy as np

from ..compiler.compile import compile_rule_set
from ..compiler.model import Model
from ..embedding.pinned import pinned_model
from ..errors import input_error
from ..folder.formats import migrated_settings
from ..folder.rule_set import RuleSet
from ..folder.settings import Settings
from ..folder.taxonomy import flat_taxonomy
from .container import BadBundle, pack, unpack
from .flat import fields_in, sections_of
from .soundness import check_model
from .source import dump_source, load_source, settings_json

ENGINE = 10
"""Raise this whenever the tables change shape or meaning: older bundles are then compiled from their source."""

_FIELDS = [each.name for each in fields(Model) if each.name not in ("revision", "settings")]


def dump_bundle(rule_set: RuleSet, model: Model | None = None) -> bytes:
    """`model` is that of the rule set, if it has been compiled already."""
    return dump_model(model or compile_rule_set(rule_set), dump_source(rule_set))


def dump_model(model: Model, source: bytes = b"") -> bytes:
    """Without its source, a bundle is only for this installation."""
    if (pin := model.encoder).digest and not len(pin.packed):
        model = replace(model, encoder=pin._replace(packed=pinned_model(pin.name, pin.digest)))
    settings = settings_json(model.settings)
    header = {"revision": model.revision, "settings": settings, "made_with": _maker(model.settings)}
    return pack(header, {"source": source, **sections_of({field: getattr(model, field) for field in _FIELDS})})


def load_bundle(data: bytes | mmap, name: str) -> Model:
    """The model's arrays are views of `data`, unless it had to be compiled afresh."""
    return open_bundle(data, name)[0]


def open_bundle(data: bytes | mmap, name: str, afresh: bool = False) -> tuple[Model, RuleSet | None]:
    """The model and, if the bundle's own tables were not used, the source that it came from."""
    try:
        header, sections = unpack(data)
        settings = Settings(**migrated_settings(header["settings"]))
        if header["made_with"] == _maker(settings) and not afresh:
            like = {field: getattr(_template(), field) for field in _FIELDS}
            model, source = Model(header["revision"], settings, **fields_in(sections, like)), None
        else:
            encoder = np.frombuffer(sections.get("encoder.packed", b""), np.uint8)
            source = load_source(sections["source"], encoder, header["format"])
            model = compile_rule_set(source)
        check_model(model)
    except BadBundle as refusal:
        code, message, fix = refusal.args
        raise input_error(code, message, name, fix=fix) from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError, zlib.error) as error:
        message = f"this bundle was altered: its contents are unsound ({error})"
        raise input_error("altered-bundle", message, name, fix="compile it again") from None
    return model, source


def _maker(settings: Settings) -> str:
    return f"engine {ENGINE}, {settings.analysis.fingerprint}"


@cache
def _template() -> Model:
    """An empty model."""
    return compile_rule_set(RuleSet(Settings(), flat_taxonomy([]), []))
