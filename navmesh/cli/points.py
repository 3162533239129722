"""Options that take a point, of two coordinates or three."""

from itertools import takewhile
from typing import Any

import click

from .options import Command

Point = tuple[float, ...]


class _PointType(click.ParamType):
    name = "point"

    def convert(self, value: Any, param: Any, ctx: Any) -> Point:
        words = value.split(None if " " in value else ",")
        if len(words) not in (2, 3) or not all(map(_is_number, words)):
            self.fail(f"must be two or three numbers, not {value!r}", param, ctx)
        return tuple(map(float, words))


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def point_option(*names: str, **settings: Any) -> Command:
    """An option `X Y [Z]` or `X,Y[,Z]`, for a command of the class `WithPoints`."""
    return click.option(*names, metavar="X Y [Z]", type=_PointType(), **settings)


class WithPoints(click.Command):
    """Click gives an option a fixed number of words, so each point is joined into one first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {flag for p in self.params if isinstance(p.type, _PointType) for flag in p.opts}
        joined, rest = [], list(args)
        while rest and rest[0] != "--":
            flag, equals, first = (word := rest.pop(0)).partition("=")
            if flag in flags and (equals or rest):
                first = first if equals else rest.pop(0)
                more = list(takewhile(_is_number, rest))
                word, rest = f"{flag}={' '.join([first, *more])}", rest[len(more) :]
            joined.append(word)
        return super().parse_args(ctx, joined + rest)


def check_flat(space: Any, *points: Point | None) -> None:
    """Refuse three coordinates on a mesh or grid that has two."""
    if any(point and len(point) > space.frame.dimensions for point in points):
        raise click.UsageError("the map has no heights, so a point is X Y")
