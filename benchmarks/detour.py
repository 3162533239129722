"""Detour on the same free space as one of our meshes. Needs g++ and Debian's librecast-dev."""

import ctypes
import functools
import pathlib
import subprocess

import numpy as np

from navmesh.mesh.build.merge import merged, ordered
from navmesh.mesh.build.noding import noded
from navmesh.mesh.build.triangles import triangulate
from navmesh.mesh.linework import WALL
from navmesh.mesh.mesh import make_mesh
from navmesh.mesh.outline import outline_of

HERE = pathlib.Path(__file__).parent
SIDES, NONE = 6, 0xFFFF


@functools.cache
def library(name="detour", *links):
    built = HERE / "build" / f"{name}.so"
    built.parent.mkdir(exist_ok=True)
    flags = ["-O3", "-march=native", "-shared", "-fPIC"]
    subprocess.run(
        ["g++", *flags, HERE / f"{name}.cpp", *links, "-lDetour", "-o", built], check=True
    )
    loaded = ctypes.CDLL(str(built))
    loaded.build.restype = ctypes.c_void_p
    return loaded


def pointer(array):
    return array.ctypes.data_as(ctypes.c_void_p)


def remeshed(mesh, sides):
    """The mesh's free space, as a constrained Delaunay mesh merged to at most `sides` corners."""
    ours = mesh._snapshot.agent_mesh.mesh
    lines = noded(outline_of(ours).linework(WALL), ours.tolerance)
    layout = merged(lines.points, triangulate(lines), ours.layout.bounds, ours.tolerance, sides)
    return make_mesh(ordered(layout))


class Detour:
    def __init__(self, mesh):
        made = remeshed(mesh, SIDES)
        layout, edges = made.layout, made.edges
        points = np.column_stack([layout.points["x"], layout.points["y"]])
        self.origin = points.min(axis=0)
        cell = 2.0 ** np.ceil(np.log2(np.ptp(points, axis=0).max() / 65000))
        vertices = np.zeros((len(points), 3), np.uint16)
        vertices[:, ::2] = np.rint((points - self.origin) / cell)
        # Clockwise: each edge is turned round, and they come in the opposite order.
        rows = edges["polygon"]
        columns = layout.offsets[rows + 1] - 1 - np.arange(len(edges))
        polygons = np.full((len(made.polygons), 2, SIDES), NONE, np.uint16)
        polygons[rows, 0, columns] = layout.starts[edges["next"]]
        polygons[rows, 1, columns] = np.where(edges["twin"] < 0, NONE, rows[edges["twin"]])
        sizes = pointer(vertices), len(vertices), pointer(polygons), len(polygons)
        self.harness = ctypes.c_void_p(library().build(*sizes, ctypes.c_float(cell)))
        if not self.harness:
            raise RuntimeError("the map does not fit in one Detour tile")

    def job(self, name, starts, ends):
        """A function that runs one of the harness's loops and returns its numbers."""
        starts, ends = ((points - self.origin).astype(np.float32) for points in (starts, ends))
        function, out = getattr(library(), name), np.empty(len(starts))

        def run():
            function(self.harness, pointer(starts), pointer(ends), len(out), pointer(out))
            return out

        return run
