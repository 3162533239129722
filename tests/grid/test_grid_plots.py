"""Pictures of grids, checked by their pixels."""

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from test_grid_class import Stretched

from navmesh import NavMeshError
from navmesh.crs.frame import Frame
from navmesh.grid.grid import Grid
from navmesh.plot import style


def color_at(ax, point):
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())
    x, y = ax.transData.transform(point).astype(int)
    return pytest.approx(tuple(pixels[-1 - y, x, :3] / 255), abs=0.02)


@pytest.mark.parametrize("frame", [Frame(), Frame(y_down=True), Stretched()])
def test_cells_are_drawn_where_they_lie(frame):
    grid = Grid([[1, 0, 1], [1, 1, 1]], 2, (5, 7), 0.5, frame=frame)
    ax = grid.plot()
    blocked, free = frame.to_user(grid.cells_to_plane([(1.5, 0.5), (1.5, 1.5)]))
    assert color_at(ax, blocked) == to_rgb(style.BLOCKED)
    assert color_at(ax, free) == to_rgb(style.FREE)
    assert ax.yaxis_inverted() == frame.y_down


def test_dear_cells_are_darker():
    ax = Grid([[1, 1]], costs=[[1, 9]]).plot()
    assert color_at(ax, (0.5, 0.5)) == to_rgb(style.FREE) != color_at(ax, (1.5, 0.5))


def test_a_trace_shows_free_explorers_and_crawlers_step_by_step():
    walkable = np.ones((12, 12), bool)
    walkable[2:10, 6] = False
    trace = Grid(walkable).trace((1.5, 5.5), (10.5, 5.5), method="bstar")
    ax = trace.plot(steps=trace.expanded - 1)
    assert color_at(ax, (3.5, 5.5)) == to_rgb(style.EXPLORED)
    assert color_at(ax, (5.5, 7.5)) == to_rgb(style.PORTAL)
    assert color_at(trace.plot(steps=0), (3.5, 5.5)) == to_rgb(style.FREE)
    assert len(trace.plot().lines) > len(ax.lines)
    with pytest.raises(NavMeshError, match="steps"):
        trace.plot(steps=-1)
