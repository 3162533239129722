"""Lengths that other programs found on real maps."""

import pickle

import numpy as np
import pytest
import shapely

from navmesh import NavMesh

GRIDS = "arena den312d brc202d AR0500SR Aftershock Aurora maze512-4-0 random512-25-0".split()


def source(data, name):
    """The mesh, and its free space as shapely sees it (None where that would be slow)."""
    if name in GRIDS:
        lines = (data / "movingai" / f"{name}.map").read_text().splitlines()[4:]
        walkable = np.isin([list(line) for line in lines if line], list(".GS"))
        y, x = np.nonzero(walkable)
        free = (
            shapely.coverage_union_all(shapely.box(x, y, x + 1, y + 1)) if len(x) < 50_000 else None
        )
        return NavMesh.from_grid(walkable), free
    boundary, shapes = (
        shapely.from_wkt((data / "gis" / f"{name}{end}.wkt").read_text())
        for end in ("-boundary", "")
    )
    valid = shapely.make_valid(shapely.get_parts(shapes), method="structure", keep_collapsed=False)
    return NavMesh.from_shapes(boundary, shapes), boundary - shapely.union_all(valid)


@pytest.mark.parametrize("name", [*GRIDS, "helsinki", "aegean"])
def test_reference_lengths(data, name):
    table = np.loadtxt(data / "shortest" / f"{name}.csv", delimiter=",", skiprows=1)
    starts, goals, expected = table[:, :2], table[:, 2:4], table[:, 4]
    mesh, free = source(data, name)

    def check(each):
        paths = each.find_paths(starts, goals, workers=2)
        np.testing.assert_allclose(paths.lengths, expected, rtol=1e-6)
        np.testing.assert_allclose(each.distances(starts, goals), expected, rtol=1e-6)
        single = [each.find_path(*row) for row in zip(starts[::20], goals[::20], strict=True)]
        np.testing.assert_allclose(
            [p.length if p else np.inf for p in single], expected[::20], rtol=1e-6
        )
        some = slice(None, None, max(1, len(table) // 20))
        matrix = each.distance_matrix(starts[some], goals[some])
        np.testing.assert_allclose(matrix.diagonal(), expected[some], rtol=1e-6)
        return paths

    funnels = mesh.find_paths(starts, goals, method="funnel")
    assert (funnels.lengths >= expected * (1 - 1e-6)).all()
    answers = [funnels, check(mesh)]
    if name != "random512-25-0":
        answers.append(check(pickle.loads(pickle.dumps(mesh.prepare()))))
    loose = free and free.buffer(1e-5, join_style="mitre")
    shapely.prepare(loose)
    for paths in answers:
        assert (mesh.is_clear(paths) == np.isfinite(expected)).all()
        if loose:
            assert shapely.covers(
                loose, [shapely.LineString(p.points) for p in paths if p and p.length]
            ).all()
