"""The errors that navmesh raises."""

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
        nearest: tuple[float, float] | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.end, self.nearest, self.row = end, nearest, row


def outside_error(
    what: str, end: str, point: Any, nearest: tuple[float, float] | None, row: int | None = None
) -> OutsideMeshError:
    """The error for an `end` at `point` that is off `what`, the "mesh" or the "grid"."""
    where = "" if row is None else f" in row {row}"
    message = f"{end} ({point[0]:.12g}, {point[1]:.12g}){where} is off the {what}"
    if nearest is not None:
        message += f"; the nearest walkable point is ({nearest[0]:.12g}, {nearest[1]:.12g})"
    return OutsideMeshError(message, end, nearest, row)
