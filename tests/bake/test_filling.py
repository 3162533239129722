"""The triangles of a tile's plates."""

import numpy as np
import pytest
from level_parts import block, clutter, floor, soup

from navmesh import NavMesh
from navmesh.bake import baking


def tiles_of(level, monkeypatch):
    """A baked mesh, and each tile's points, sides, triangles of small plates and unfilled sides."""
    found, surface_of = [], baking.surface_of

    def noted(tile):
        vertices, sides = tile.vertices.copy(), tile.sides.copy()
        points, ends = vertices["x"] + 1j * vertices["y"], np.column_stack([sides["a"], sides["b"]])
        triangles = tile.triangles.copy().view(np.int32).reshape(-1, 3)
        found.append((points, ends, triangles, tile.unfilled.copy()))
        return surface_of(tile)

    monkeypatch.setattr(baking, "surface_of", noted)
    return NavMesh.bake(*level, agent_radius=0.2, cell_size=0.1, workers=1), found


@pytest.mark.parametrize("seed", range(6))
def test_small_plates_get_delaunay_triangles(seed, monkeypatch):
    for points, sides, triangles, unfilled in tiles_of(clutter(seed), monkeypatch)[1]:
        a, b, c = points[triangles.T]
        areas = ((b - a).conj() * (c - a)).imag
        starts, ends = points[np.delete(sides, unfilled, axis=0).T]
        assert len(unfilled) == 0 or len(unfilled) > 256
        assert areas.min() > 0
        assert areas.sum() == pytest.approx((starts.conj() * ends).imag.sum(), rel=1e-12)
        angles = {
            (p, q): np.angle((points[q] - points[r]) / (points[p] - points[r]))
            for k in range(3)
            for p, q, r in np.roll(triangles, k, axis=1).tolist()
        }
        assert max(own + angles.get(edge[::-1], 0) for edge, own in angles.items()) < np.pi + 1e-9


def test_a_large_plate_is_filled_beside_small_ones(monkeypatch):
    pillars = [block(x, y, x + 1, y + 1) for x in range(2, 20, 3) for y in range(2, 20, 3)]
    mesh, [(*_, triangles, unfilled)] = tiles_of(soup(floor(0, 0, 20, 20), *pillars), monkeypatch)
    assert len(triangles) and len(unfilled) > 256
    assert mesh.find_path((1, 1, 0), (19, 1, 0)).cost == pytest.approx(18)
    assert mesh.find_path((1, 2.5, 0), (19, 2.5, 0)).cost > 18.3
