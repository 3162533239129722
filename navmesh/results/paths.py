"""The answers to a batch of queries, held in flat arrays."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ..core.runs import gathered, offsets_of
from ..crs.frame import Frame
from ..jit.structs import Array
from .along import as_row_distances, positions_along
from .path import NO_LINKS, Path, Provenance

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Paths(Sequence[Path | None]):
    """A `Path` or None for each row, made on demand. A slice or a mask gives `Paths` again.

    Attributes
    ----------
    lengths, costs : ndarray
        `inf` where there is no way, and `nan` where an end off the map was skipped.
    complete : ndarray of bool
        Whether each row has a path that reaches its goal.
    goal_index : ndarray or None
        From `find_nearest`: the goal that each start reaches, or -1.
    labels : pandas.Index or None
        The index of the GeoSeries that gave the rows.
    """

    def __init__(
        self,
        provenance: Provenance,
        points: Array,
        counts: Array,
        lengths: Array,
        costs: Array,
        complete: Array,
    ) -> None:
        """`points` holds the lines end to end in the plane, `counts[i]` of them for row i."""
        self.provenance = provenance
        self._points = points
        self._offsets = offsets_of(counts)
        self._jumps = np.zeros(0, np.int64)
        self.lengths, self.costs, self.complete = lengths, costs, complete
        self.goal_index: Array | None = None
        self.labels: Any = None
        self.provenances: Array | None = None  # by row, if the rows have different radii

    @property
    def frame(self) -> Frame:
        """The coordinates of the paths' map."""
        return self.provenance.frame

    def label_like(self, *arguments: Any) -> "Paths":
        """Keep the index of the first argument that is a pandas object with a row for each path."""
        indexed = (a.index for a in arguments if hasattr(a, "iloc") and len(a) == len(self))
        self.labels = next(indexed, None)
        return self

    def mark_links(self, jumps: Array) -> None:
        """Note the points, counted over all the lines, at which a link starts."""
        self._jumps = jumps

    def lines(self) -> tuple[Array, Array, Array]:
        """All points in the plane, where each row's begin and end, and where links start."""
        return self._points, self._offsets, self._jumps

    def __len__(self) -> int:
        return len(self.lengths)

    @overload
    def __getitem__(self, row: int) -> Path | None: ...
    @overload
    def __getitem__(self, row: slice | Array | list[int]) -> "Paths": ...
    def __getitem__(self, row: Any) -> "Path | Paths | None":
        if isinstance(row, int | np.integer):
            return self._path(range(len(self))[row])
        return self._take(np.arange(len(self))[row])

    def _take(self, rows: Array) -> "Paths":
        points, offsets = gathered(self._offsets, rows)
        numbers = self.lengths[rows], self.costs[rows], self.complete[rows]
        part = Paths(self.provenance, self._points[points], np.diff(offsets), *numbers)
        part.mark_links(np.flatnonzero(np.isin(points, self._jumps)))
        part.goal_index = None if self.goal_index is None else self.goal_index[rows]
        part.labels = None if self.labels is None else self.labels[rows]
        part.provenances = None if self.provenances is None else self.provenances[rows]
        return part

    def _path(self, row: int) -> Path | None:
        first, end = self._offsets[row : row + 2].tolist()
        if first == end:
            return None
        links = NO_LINKS
        if len(self._jumps):
            own = self._jumps[slice(*np.searchsorted(self._jumps, (first, end)))]
            links = tuple((own - first).tolist())
        numbers = float(self.lengths[row]), float(self.costs[row]), bool(self.complete[row])
        provenance = self.provenance if self.provenances is None else self.provenances[row]
        return Path(provenance, self._points[first:end].copy(), *numbers, links)

    def position_at(self, distance: Any) -> Array:
        """Where each path is at a distance (one for all, or one each); `nan` without a path."""
        rows, distances = np.arange(len(self)), as_row_distances(distance, len(self))
        legs = self.provenance.leg_lengths(self._points, self._jumps)
        poses = positions_along(
            self._points, self._offsets, rows, distances, legs, self.frame.globe
        )
        return self.frame.to_user(poses[:, :-1])

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw the paths, with matplotlib's line `style`, and return the Axes."""
        from ..plot.paths import plot_paths

        return plot_paths([path for path in self if path is not None], ax, **style)

    def to_geojson(self, file: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """GeoJSON with a feature for each row, which is also written to `file` if that is given."""
        from ..formats.export import paths_to_geojson, row_properties

        return paths_to_geojson(self, self.frame, file, row_properties(self))

    def to_obj(self, file: str | os.PathLike[str] | None = None, *, up: str | None = None) -> str:
        """OBJ with a line for each path, as `Path.to_obj` gives for one."""
        from ..formats.model_export import exhibit_of, to_obj

        return to_obj(exhibit_of(self.frame, None, self, up), file)

    def to_gltf(
        self, file: str | os.PathLike[str] | None = None, *, up: str | None = None
    ) -> bytes:
        """As `to_obj`, in GLB; or in JSON for a `file` that ends in .gltf. Needs the `3d` extra."""
        from ..formats.model_export import exhibit_of, to_gltf

        return to_gltf(exhibit_of(self.frame, None, self, up), file)

    def to_geodataframe(self) -> Any:
        """A GeoDataFrame in the map's CRS, with the index of the GeoSeries that gave the rows."""
        from ..formats.export import paths_to_geodataframe

        return paths_to_geodataframe(self)

    def __repr__(self) -> str:
        return f"<Paths: {len(self)} rows, {np.isfinite(self.lengths).sum()} with a path>"
