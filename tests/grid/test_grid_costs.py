"""The quick search for costs, on costs that suit it and on costs that make it give way."""

import numpy as np
import pytest
from grid_maps import KINDS, assert_walkable, cheapest, seeded

from navmesh import Grid


def _halves(rng, shape):
    return rng.uniform(1, 5, shape) * np.where(np.indices(shape)[1] < 0.4 * shape[1], 1, 1e4)


COSTS = {
    "noise": lambda rng, shape: rng.uniform(1, 5, shape),
    "ties": lambda rng, shape: rng.choice([1.0, 1, 1, 3], shape),
    "flat": lambda rng, shape: np.full(shape, 0.1),
    "dear cells": lambda rng, shape: rng.choice([1, 1, 1, 1e6], shape),
    "cheap cells": lambda rng, shape: rng.choice([1, 1, 1e-20], shape),
    "any size": lambda rng, shape: 10 ** rng.uniform(-20, 20, shape),
    "a cheap side": _halves,
}


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("name", COSTS)
def test_paths_cost_least_before_and_after_edits(name, diagonal):
    rng = np.random.default_rng(0)
    for kind in KINDS:
        for walkable, starts, goals in seeded(kind, 2, 8):
            costs = COSTS[name](rng, walkable.shape)
            grid = Grid(walkable, costs=costs)
            for method in "astar", "dijkstra", "astar":
                true = cheapest(grid.walkable, starts, goals, diagonal, costs)
                paths = grid.find_paths(starts + 0.5, goals + 0.5, method=method, diagonal=diagonal)
                np.testing.assert_allclose(paths.costs, true, rtol=1e-9)
                for path, start, goal in zip(paths, starts, goals, strict=True):
                    if path is not None:
                        assert_walkable(grid.walkable, path, start, goal, diagonal)
                cells = rng.integers(0, walkable.shape[::-1], (40, 2))
                grid.set_walkable(cells, rng.random(40) < 0.5)
                grid.set_walkable(np.vstack([starts, goals]), True)


# A batch takes in ties that a search in order leaves, and a cheap side makes it start again.
@pytest.mark.parametrize(("name", "most"), [("noise", 1.05), ("ties", 5), ("a cheap side", 5)])
def test_batches_add_few_expansions(name, most):
    grid = Grid(np.ones((200, 200), bool), costs=COSTS[name](np.random.default_rng(0), (200, 200)))
    ends, work = ((0.5, 20.5), (199.5, 150.5)), grid._planner.plan(("path",)).work
    grid.find_path(*ends, max_expansions=10**9)  # which takes the cells in order
    in_order = work.expanded
    grid.find_path(*ends)
    assert work.expanded <= most * in_order
