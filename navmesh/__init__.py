"""True shortest paths, on navigation meshes and grids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import NavMeshError, OutsideMeshError

if TYPE_CHECKING:
    from .api.nav_mesh import NavMesh
    from .comparison import compare
    from .crowd.crowd import Crowd
    from .formats.loading import load, load_grid
    from .formats.movingai import load_scenarios
    from .grid.field import Field
    from .grid.grid import Grid
    from .results.path import Path
    from .results.paths import Paths
    from .warming.warm_up import warm_up

__all__ = [
    "Crowd",
    "Field",
    "Grid",
    "NavMesh",
    "NavMeshError",
    "OutsideMeshError",
    "Path",
    "Paths",
    "compare",
    "load",
    "load_grid",
    "load_scenarios",
    "warm_up",
]

# Imported on first use, so that the command line's help does not wait for Numba.
_HOMES = {
    "Crowd": ".crowd.crowd",
    "Field": ".grid.field",
    "Grid": ".grid.grid",
    "NavMesh": ".api.nav_mesh",
    "Path": ".results.path",
    "Paths": ".results.paths",
    "compare": ".comparison",
    "load": ".formats.loading",
    "load_grid": ".formats.loading",
    "load_scenarios": ".formats.movingai",
    "warm_up": ".warming.warm_up",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'navmesh' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
