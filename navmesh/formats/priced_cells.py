"""The costs of a mesh's areas, on a grid of that mesh."""

import numpy as np

from ..api.nav_mesh import NavMesh
from ..grid.grid import Grid

_BATCH = 2**18  # cells located at a time


def with_costs(grid: Grid, mesh: NavMesh) -> Grid:
    """The grid, with each cell at the cost of the area that its centre is in."""
    areas = [area for area in mesh._snapshot.areas.values() if area.cost != 1]
    if not areas:
        return grid
    zones = mesh._snapshot.agent_mesh.mesh.layout.zones
    prices, costs = np.ones(len(zones)), np.ones(grid.shape)
    for area in areas:
        prices[zones == area.handle] = area.cost
    free = np.flatnonzero(grid.walkable)
    for first in range(0, len(free), _BATCH):
        y, x = np.divmod(free[first : first + _BATCH], grid.shape[1])
        costs[y, x] = prices[mesh.locate(grid.center_of(np.column_stack([x, y])))]
    placement = grid.cell_size, grid.extent[:3], grid.frame
    return Grid._from_parts(grid.walkable, *placement, costs, grid._padded.walls)
