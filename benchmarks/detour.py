"""Detour on the same free space as one of our meshes. Needs g++ and Debian's librecast-dev."""

import ctypes
import functools
import pathlib
import subprocess
from unittest import mock

import numpy as np

from navmesh.mesh.build.merge import merged, ordered
from navmesh.mesh.build.noding import noded
from navmesh.mesh.build.triangles import triangulate
from navmesh.mesh.linework import WALL
from navmesh.mesh.mesh import make_mesh
from navmesh.mesh.outline import outline_of
from navmesh.surface import build as surface
from navmesh.surface.ground import planes_on
from navmesh.surface.planes import heights_in

HERE = pathlib.Path(__file__).parent
SIDES, NONE = 6, 0xFFFF
GIVEN = 128  # the tag of an edge that must be among the triangles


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


def facets(build, keeps_triangles):
    """A surface in planar polygons of at most six corners, and each edge's start.

    They are merged from its own triangles, or else from the fewer that its outline needs.
    """
    linework = surface.linework_of

    def with_every_edge(points, rings, facets, sheets):
        outline, creases = linework(points, rings, facets, sheets)
        inner = linework(points, rings, np.arange(len(facets)), sheets)[1]
        inner["tags"] = GIVEN
        return outline, np.append(creases, inner)

    def in_sixes(points, triangles, *bounds):
        triangles.tags = triangles.tags & ~np.uint8(GIVEN)
        return merged(points, triangles, *bounds, SIDES)

    changes = {"linework_of": with_every_edge, "straightened": lambda lines, _: lines}
    with mock.patch.multiple(
        surface, merged=in_sixes, ROUNDS=0, **changes if keeps_triangles else {}
    ):
        ground = build().frame.ground
    edges = ground.mesh.edges
    points = np.column_stack([edges["x"], edges["y"]])
    heights = heights_in(planes_on(ground)[edges["polygon"]], points)
    return ground.mesh, np.column_stack([points, heights])


class Detour:
    def __init__(self, mesh, build=None, keeps_triangles=True):
        """A mesh with heights needs the function that built it, and takes points with z up."""
        if build:
            made, corners = facets(build, keeps_triangles)
        else:
            made = remeshed(mesh, SIDES)
            corners = np.column_stack([made.edges["x"], made.edges["y"]])
        layout, edges = made.layout, made.edges
        self.origin = corners.min(axis=0)
        cell = 2.0 ** np.ceil(np.log2(np.ptp(corners, axis=0).max() / 65000))
        cells = np.zeros((len(corners), 3), np.uint16)
        cells[:, [0, 2, 1][: corners.shape[1]]] = np.rint((corners - self.origin) / cell)
        # Vertices stay in the order of the mesh's own.
        _, firsts, starts = np.unique(
            layout.starts.astype(np.int64) << 16 | cells[:, 1],
            return_index=True,
            return_inverse=True,
        )
        vertices = cells[firsts]
        # Clockwise: each edge is turned round, and they come in the opposite order.
        rows = edges["polygon"]
        columns = layout.offsets[rows + 1] - 1 - np.arange(len(edges))
        polygons = np.full((len(made.polygons), 2, SIDES), NONE, np.uint16)
        polygons[rows, 0, columns] = starts[edges["next"]]
        polygons[rows, 1, columns] = np.where(edges["twin"] < 0, NONE, rows[edges["twin"]])
        sizes = pointer(vertices), len(vertices), pointer(polygons), len(polygons)
        reach = ctypes.c_float(cell), ctypes.c_float(0.25 if build else 0)
        self.harness = ctypes.c_void_p(library().build(*sizes, *reach))
        if not self.harness:
            raise RuntimeError("the map does not fit in one Detour tile")

    def job(self, name, starts, ends):
        """A function that runs one of the harness's loops and returns its numbers."""
        starts, ends = (
            (points - self.origin).astype(np.float32, order="C") for points in (starts, ends)
        )
        function, out = getattr(library(), name), np.empty(len(starts))

        def run():
            function(self.harness, pointer(starts), pointer(ends), len(out), pointer(out))
            return out

        return run
