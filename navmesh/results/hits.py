"""What rays hit."""

from collections.abc import Sequence
from typing import Any, NamedTuple, overload

from ..jit.structs import Array


class Hit(NamedTuple):
    """Where a ray met a wall, and the wall's unit normal, which points into free space."""

    point: tuple[float, float]
    normal: tuple[float, float]


class Hits(Sequence[Hit | None]):
    """A `Hit` or None for each ray. The arrays `point` and `normal` are `nan` where not `hit`."""

    def __init__(self, hit: Array, point: Array, normal: Array) -> None:
        self.hit, self.point, self.normal = hit, point, normal

    def __len__(self) -> int:
        return len(self.hit)

    @overload
    def __getitem__(self, row: int) -> Hit | None: ...
    @overload
    def __getitem__(self, row: slice) -> "Hits": ...
    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return Hits(self.hit[row], self.point[row], self.normal[row])
        if self.hit[row]:
            return Hit(tuple(self.point[row].tolist()), tuple(self.normal[row].tolist()))

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum()} of {len(self)} rays>"
