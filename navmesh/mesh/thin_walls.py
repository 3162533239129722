"""The walls of a flat mesh that have no thickness: lines and posts."""

import numpy as np

from ..core.geometry import rows
from ..core.runs import norms
from ..jit.structs import Array
from .linework import first_copies, paired_edges, successors
from .mesh import Mesh

_POST = 5  # tolerances: a post is a wall that is shorter than this


def thin_segments(mesh: Mesh) -> Array:
    """The (n, 2, 2) ends of the walls that have free space on both sides, each once."""
    layout = mesh.layout
    points = rows(layout.points)
    starts = first_copies(points)[layout.starts]
    ends = starts[successors(layout.offsets)]
    thin = (mesh.edges["twin"] < 0) & (paired_edges(starts, ends) > np.arange(len(starts)))
    return np.stack([points[starts[thin]], points[ends[thin]]], axis=1)


def lines_and_posts(mesh: Mesh) -> tuple[Array, Array]:
    """The thin segments that have a length, and the points that the others stand for."""
    segments = thin_segments(mesh)
    is_post = norms(segments[:, 1] - segments[:, 0]) < _POST * mesh.tolerance
    return segments[~is_post], segments[is_post].min(axis=1)
