"""The errors that navmesh raises."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any


class NavMeshError(ValueError):
    """Bad input: the message names the argument or file, and the cause."""


class OutsideMeshError(NavMeshError):
    """An end of a query is off the mesh or grid.

    Attributes
    ----------
    end : str
        Which argument it was, such as ``"start"`` or ``"goal"``.
    nearest : tuple of float or None
        The nearest walkable point, if there is one.
    row : int or None
        The row, in a batch.
    """

    def __init__(
        self,
        message: str,
        end: str = "",
        nearest: tuple[float, ...] | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.end, self.nearest, self.row = end, nearest, row


def spelt(point: Any) -> str:
    """A point, for a message."""
    return f"({', '.join(f'{number:.12g}' for number in point)})"


def outside_error(
    what: str,
    end: str,
    point: Any,
    nearest: tuple[float, ...] | None,
    row: int | None = None,
    *,
    distance: float,
    cause: str,
    options: Collection[str] = (),
) -> OutsideMeshError:
    """The error for an `end` at `point` that is off `what`, the "mesh" or the "grid".

    Of the `options` that the call takes, it names those that would help.
    """
    where = "" if row is None else f" in row {row}"
    message = f"{end} {spelt(point)}{where} is off the {what}: {cause}"
    remedies = []
    if nearest is not None:
        message += f"; the nearest walkable point is {spelt(nearest)}"
        message += f", {distance:.3g} away"
        if "snap" in options:
            remedies.append(f"snap={1.06 * distance:.2g} moves it there")  # rounded up
    if "partial" in options and end in ("goal", "target"):
        remedies.append("partial=True goes as near as can be")
    if "outside" in options and row is not None:
        remedies.append('outside="skip" skips the row')
    return OutsideMeshError("; ".join([message, *remedies]), end, nearest, row)


@contextmanager
def rows_of(rows: Any, *ends: str) -> Iterator[None]:
    """Name the right row in an error about `ends`, from a call on only some of the rows."""
    try:
        yield
    except OutsideMeshError as error:
        if error.row is not None and error.end in ends:
            row = int(rows[error.row])
            error.args = (str(error).replace(f" in row {error.row} ", f" in row {row} ", 1),)
            error.row = row
        raise
