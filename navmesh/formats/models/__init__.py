"""3D models: OBJ, glTF, PLY and STL, as triangles in the file's own axes."""

from pathlib import Path
from typing import Any

from ...api.nav_mesh import NavMesh
from ...core.arguments import as_positive, as_switch
from ...core.errors import NavMeshError
from ...core.runs import offsets_of
from ...jit.structs import Array
from ...scene.free_space import as_up
from ...surface.ears import triangles_of
from ...surface.frame import AXES
from ..options import BAKE_OPTIONS, SURFACE_OPTIONS, LoadOptions
from .gltf import read_gltf
from .obj import read_obj
from .scans import read_ply, read_stl

_READERS = {".obj": read_obj, ".gltf": read_gltf, ".glb": read_gltf}
_READERS |= {".ply": read_ply, ".stl": read_stl}


def read_model(
    path: Path, objects: Any = None, up: Any = "y", agent_height: Any = 2
) -> tuple[Array, Array]:
    """The vertices and triangles of a file, or of some `objects`, where its scene puts them."""
    axes, reach = AXES[as_up(up)], as_positive(agent_height, "agent_height") / 2
    vertices, corners, counts = _READERS[path.suffix.lower()](path, objects)
    if not len(counts):
        raise NavMeshError("it has no faces: points and lines are not a surface")
    return vertices, triangles_of(vertices[:, axes], corners, offsets_of(counts), reach)


def mesh_of_model(path: Path, options: LoadOptions) -> NavMesh:
    """A model that is a walkable surface, or with `bake` the surface of one that is a level."""
    bakes = as_switch(options.bake, "bake")
    names = BAKE_OPTIONS if bakes else SURFACE_OPTIONS
    options.keep_to(f"objects bake {names}", "a bake" if bakes else "a 3D model without bake=True")
    given = {name: getattr(options, name) for name in options.given() if name in names.split()}
    model = read_model(path, options.objects, options.up, options.agent_height)
    return (NavMesh.bake if bakes else NavMesh.from_surface)(*model, **given | {"up": options.up})
