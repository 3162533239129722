"""An agent's mesh as a grid; with heights, one floor of it."""

from typing import Any

from ..grid.extent import Extent
from ..grid.grid import Grid
from ..grid.raster import box_around, rasterize
from ..jit.structs import Array
from ..mesh.outline import outline_of
from ..scene.query_context import QueryContext
from ..surface.choice import chosen_sheets
from ..surface.floor_plan import FloorPlan


def grid_of(context: QueryContext, cell_size: Any, plan: FloorPlan | None) -> Grid:
    """The cells that are wholly free. Every floor of a map has the same cells."""
    mesh, base_map = context.mesh, context.snapshot.base_map
    walls = outline_of(mesh).edges()
    if not plan or plan.is_whole_map:
        frame = plan.frame if plan else context.frame
        return rasterize(walls, base_map.map_mesh.tolerance, cell_size, frame, base_map.extent)

    def free_centres(extent: Extent, size: float, shape: tuple[int, int]) -> Array:
        return chosen_sheets(plan.choice, mesh, extent, size, shape) >= 0

    extent = box_around(walls.reshape(-1, 2))
    return rasterize(plan.walls(mesh), plan.blur, cell_size, plan.frame, extent, free_centres)
