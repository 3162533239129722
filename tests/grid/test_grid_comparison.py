"""`compare` on a map whose answers are known."""

import math

import numpy as np
import pytest
from matplotlib import pyplot
from shapely import box

from navmesh import NavMesh, NavMeshError, OutsideMeshError
from navmesh.comparison import compare


@pytest.fixture(scope="module")
def mesh():
    """Two rooms, joined by a passage that is too narrow for cells of size 1."""
    return NavMesh.from_shapes(box(0, 0, 20, 10), [box(6, 0, 14, 4.7), box(6, 5.3, 14, 10)])


@pytest.fixture(scope="module")
def comparison(mesh):
    starts = [(0.2, 0.9), (1.5, 5.5), (10, 5), (2.5, 2.5)]
    goals = [(4.4, 3.1), (18.5, 5.5), (1.5, 1.5), (2.5, 2.5)]
    return compare(mesh, starts, goals, cell_size=1)


def test_lengths_and_lost_queries(comparison):
    assert comparison.starts.tolist() == [[0.5, 0.5], [1.5, 5.5], [10, 5], [2.5, 2.5]]
    for method, ratio in [("jps", (1 + 3 * math.sqrt(2)) / 5), ("bstar", 7 / 5), ("theta", 1)]:
        assert comparison[method].length_ratio == pytest.approx(ratio)
    for result in comparison.values():
        assert result.lost == (2 if result.kind == "grid" else 0)
        assert min(result.build_seconds, result.nbytes, result.query_seconds) > 0
    assert comparison["shortest"].length_ratio == 1
    assert comparison["dijkstra"].expanded > comparison["jps"].expanded


def test_the_table_has_a_row_for_each_method(comparison):
    rows = [line.split() for line in str(comparison).splitlines()[2:]]
    assert [row[0] for row in rows] == list(comparison) and len(rows) == 10
    assert rows[-1][-2:] == ["1.400", "2"]


def test_the_figure_has_a_panel_for_each_method(comparison):
    titles = [panel.get_title() for panel in comparison.plot()]
    assert [title.split()[0] for title in titles] == list(comparison)
    assert "length 7," in titles[-1]
    assert "off the grid" in comparison.plot(pyplot.subplots()[1], query=2)[-1].get_title()
    axes = pyplot.subplots(2, 5)[1]
    assert comparison.plot(axes, query=1)[-1] is axes[1, 4] and "no path" in axes[1, 4].get_title()


def test_a_grid_with_no_walkable_cell_loses_everything(mesh):
    comparison = compare(mesh, (1, 1), (19, 9), cell_size=50, methods=["funnel", "astar"])
    assert [result.lost for result in comparison.values()] == [0, 1]
    assert np.isnan(comparison["astar"].length_ratio) and " - " in str(comparison)


def test_bad_arguments_are_refused(mesh):
    with pytest.raises(OutsideMeshError):
        compare(mesh, (10, 1), (1, 1), cell_size=1)
    with pytest.raises(NavMeshError, match="methods"):
        compare(mesh, (1, 1), (2, 2), cell_size=1, methods=["a*"])
    with pytest.raises(NavMeshError, match="at least one"):
        compare(mesh, [], [], cell_size=1)
    with pytest.raises(NavMeshError, match="NavMesh"):
        compare(mesh.rasterize(1), (1, 1), (2, 2), cell_size=1)
