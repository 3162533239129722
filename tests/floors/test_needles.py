import numpy as np
import pytest

from navmesh import NavMesh


def test_vertices_about_a_gap_apart_leave_no_crack():
    """A short edge put a vertex on one side of the needle from 1 to 5, and not on the other."""
    plan = [(-0.14e-4, 0.4), (0, 0), (-0.12e-4, 7e-7), (0.45e-4, 0), (0.07e-4, 0)]
    plan += [(1.6, -0.06), (1.6, -0.02), (1.62, -0.1), (1.6, 0.4)]
    faces = [[0, 2, 3], [3, 6, 8], [3, 8, 0], [3, 2, 4], [4, 2, 1], [6, 3, 4], [6, 4, 5]]
    vertices = np.column_stack([plan, np.zeros(len(plan))])
    mesh = NavMesh.from_surface(vertices, [*faces, [1, 7, 5], [5, 4, 1]], tolerance=3.7e-5)
    assert mesh.distances((1, 0.2), (1, -0.05)) == pytest.approx([0.25])
