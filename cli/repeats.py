"""Refuses an option that takes one value and was given several times, where Click would keep only the last."""

from collections import Counter
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand


class CarefulCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = Counter(self.make_parser(ctx).parse_args(list(args))[2])
        for option, count in given.items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise BadParameter(f"it takes one value, and was given {count} times", ctx, param_hint=option.opts[0])
        return super().parse_args(ctx, args)
