"""Refuses a text that is not UTF-8, and a repeated option of which Click would keep only the last value."""

import re
from collections import Counter
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class CarefulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = Counter(self.make_parser(ctx).parse_args(list(args))[2])
        for option, count in given.items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise BadParameter(f"it takes one value, and was given {count} times", ctx, param_hint=option.opts[0])
        rest = super().parse_args(ctx, args)
        for option in given:
            values = value if isinstance(value := ctx.params.get(option.name), list | tuple) else [value]
            if any(isinstance(each, str) and _STRAY_BYTE.search(each) for each in values):
                raise BadParameter("it has a byte that is not UTF-8", ctx, param_hint=option.opts[0])
        return rest
