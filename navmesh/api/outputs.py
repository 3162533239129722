"""The methods of NavMesh that draw it and write it out."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..core.arguments import Names
from ..scene.query_context import context_for
from ..surface.shapes import Floor
from .holder import Holder

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..results.path import Path


class Outputs(Holder):
    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        polygons: bool = True,
        indices: bool = False,
        neighbors: bool = False,
        radius: float = 0,
        avoid: Names = (),
        floor: Floor = None,
        projection: str | None = None,
    ) -> "Axes":
        """Draw obstacles, areas, links and `polygons`, and return the Axes.

        `indices` numbers the polygons, `neighbors` joins their centres, and `radius` and
        `avoid` draw the mesh that such an agent has.

        Each of several `floors` gets a panel in the place of the Axes, and paths that are then
        drawn on those Axes go to the panels. `floor` draws only the floor that has the ground at
        a height, or a range (low, high). 3D Axes, or `projection="3d"`, show the whole in 3D.
        """
        from ..plot.mesh import plot_mesh

        context = context_for(self._snapshot, radius=radius, avoid=avoid)
        layers = {"polygons": polygons, "indices": indices, "neighbors": neighbors}
        return plot_mesh(context, ax, floor=floor, projection=projection, **layers)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the mesh, with its edits and indexes, to one file that `navmesh.load` opens."""
        from ..formats.saved import save_mesh

        save_mesh(self._snapshot, path)

    def to_geojson(self, file: str | os.PathLike[str] | None = None) -> dict[str, Any]:
        """GeoJSON of the polygons and thin walls, also written to `file` if that is given."""
        from ..formats.export import mesh_to_geojson

        return mesh_to_geojson(self._snapshot, file)

    def to_obj(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        paths: "Path | Iterable[Path | None] | None" = None,
        up: str | None = None,
    ) -> str:
        """OBJ of the free space and of any `paths` on it, also written to `file` if that is given.

        It is in the mesh's own axes, where a flat map lies at z = 0, unless `up` turns it.
        """
        from ..formats.model_export import exhibit_of, to_obj

        return to_obj(exhibit_of(self.frame, self._snapshot, paths, up), file)

    def to_gltf(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        paths: "Path | Iterable[Path | None] | None" = None,
        up: str | None = None,
    ) -> bytes:
        """As `to_obj`, in GLB; or in JSON for a `file` that ends in .gltf. Needs the `3d` extra."""
        from ..formats.model_export import exhibit_of, to_gltf

        return to_gltf(exhibit_of(self.frame, self._snapshot, paths, up), file)

    def to_geodataframe(self) -> Any:
        """A row for each polygon and each thin wall, in the map's CRS. Needs the `gis` extra."""
        from ..formats.export import mesh_to_geodataframe

        return mesh_to_geodataframe(self._snapshot)
