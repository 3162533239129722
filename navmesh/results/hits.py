"""What rays hit."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple, overload

from ..jit.structs import Array

Blocker = int | str | None


class _Hit(NamedTuple):
    point: tuple[float, ...]
    normal: tuple[float, ...]


class Hit(_Hit):
    """Where a ray met a wall, and the wall's unit normal, which points into free space."""

    # Few callers ask what was hit, so that is worked out on demand.
    blame: Callable[[], Blocker] | None = None

    @property
    def obstacle(self) -> Blocker:
        """The handle of the added obstacle hit, or the avoided area's name; None for the map."""
        return None if self.blame is None else self.blame()

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, tuple(self), {"blame": partial(itemgetter(0), [self.obstacle])}


class Hits(Sequence[Hit | None]):
    """A `Hit` or None for each ray. The arrays `point` and `normal` are `nan` where not `hit`."""

    def __init__(
        self, hit: Array, point: Array, normal: Array, blame: Callable[[], list[Blocker]]
    ) -> None:
        self.hit, self.point, self.normal, self._blame = hit, point, normal, blame

    @cached_property
    def obstacle(self) -> list[Blocker]:
        """As `Hit.obstacle`, for each ray."""
        return self._blame()

    def __len__(self) -> int:
        return len(self.hit)

    @overload
    def __getitem__(self, row: int) -> Hit | None: ...
    @overload
    def __getitem__(self, row: slice) -> "Hits": ...
    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return Hits(
                self.hit[row], self.point[row], self.normal[row], lambda: self.obstacle[row]
            )
        if self.hit[row]:
            hit = Hit(tuple(self.point[row].tolist()), tuple(self.normal[row].tolist()))
            hit.blame = lambda: self.obstacle[row]
            return hit

    def __reduce__(self) -> tuple[Any, ...]:
        return Hits, (self.hit, self.point, self.normal, self.obstacle.copy)

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum()} of {len(self)} rays>"
