"""The options that name a table's columns, for each command that reads documents."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

from typer import Option

_OPTIONS: dict[str, Any] = {
    "text_column": Annotated[list[str] | None, Option(metavar="NAME", help="A column of text; several are joined.")],
    "label_column": Annotated[str | None, Option(metavar="NAME", help="A table's column of labels.")],
    "id_column": Annotated[str | None, Option(metavar="NAME", help="A table's column of ids.")],
    "field_column": Annotated[list[str] | None, Option(metavar="NAME", help="A column that is a named field.")],
    "target_column": Annotated[list[str] | None, Option(metavar="NAME", help="A 0/1 column for a category.")],
    "label_separator": Annotated[str | None, Option(help="What stands between the labels in a cell.")],
}


def with_column_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turns a command's keyword parameter `columns` into those options."""

    @wraps(command)
    def wrapper(**given: Any) -> None:
        from ..corpus.documents.columns import Columns

        text, labels, identifier, fields, targets, separator = map(given.pop, _OPTIONS)
        named = tuple(text or ()), labels, identifier, tuple(fields or ()), tuple(targets or ()), separator
        command(**given, columns=Columns(*named))

    add_options(wrapper, _OPTIONS)
    return wrapper


def add_options(command: Callable[..., None], options: dict[str, Any]) -> None:
    """Add annotated options, which default to None, to the signature that Typer reads."""
    parameters = inspect.signature(command).parameters.values()
    kept = [each for each in parameters if each.name not in ("columns", *options) and each.kind != each.VAR_KEYWORD]
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    added = [keyword(name, annotation=kind) for name, kind in options.items()]
    vars(command)["__signature__"] = inspect.Signature([*kept, *added])
    command.__annotations__ = {each.name: each.annotation for each in (*kept, *added)}
