"""The loop of a crowd: take up edits, plan, move."""

import math
from typing import Any

import numpy as np

from ..api.nav_mesh import NavMesh
from ..core.batch import run_rows
from ..core.errors import NavMeshError
from ..scene.snapshot import Snapshot
from .changes import free_agents, take_up
from .crossing import land
from .goal_shapes import GoalShapes
from .planner import Planner
from .roster import measure, sort_by_place
from .scenery import BARE_MAP, Scenery
from .state import CONTENT, ESCAPING, URGENT, CrowdState, Senses
from .step import advance_rows, begin_step

MAX_STEPS = 1_000_000  # that one `dt` is split into
_CHORES_EVERY = 4  # steps; gathering what can wait saves calls
_SORT_EVERY = 128  # steps
_MANY = 2048  # agents; fewer fit the processor's cache, and are moved before a thread has started


class Simulation:
    """All that a crowd is."""

    def __init__(self, mesh: NavMesh, budget: int | None) -> None:
        self.mesh, self.budget = mesh, budget
        self.state, self.scenery = CrowdState(), Scenery(mesh._snapshot)
        self.state.inset = mesh._snapshot.base_map.inset
        if ground := mesh.frame.ground:
            self.state.has_heights, self.state.surface = True, ground
        self.time, self.next_id = 0.0, 0
        self.shapes = GoalShapes()
        self.exact_radii: list[float] = []
        self.longest_step: float | None = None  # None once agents have come or gone
        self._seen: Snapshot | None = mesh._snapshot

    def catch_up(self) -> None:
        """Take up the edits of the mesh."""
        if (snapshot := self.mesh._snapshot) is not self._seen:
            take_up(self.state, self.scenery, snapshot)
            self._seen = snapshot

    def run(self, dt: float, workers: int) -> None:
        """Advance by some time."""
        state = self.state
        if dt and len(state.agents):
            self.longest_step = self.longest_step or measure(state)
            count = math.ceil(dt / self.longest_step)
            if count > MAX_STEPS:
                raise NavMeshError(
                    f"dt must be at most {MAX_STEPS * self.longest_step:.3g}, "
                    f"which is {MAX_STEPS:,} safe steps for these agents, not {dt:g}"
                )
            self.catch_up()
            state.dt = dt / count
            for _ in range(count):
                if not self._step(workers):
                    break
        self.time += dt

    def _step(self, workers: int) -> bool:
        """Make one safe step, unless all are asleep."""
        state = self.state
        begin_step(state, Senses.of_thread())
        if not state.awake:
            return False
        state.steps += 1
        has_time = state.steps % _CHORES_EVERY == 0
        if state.escaping and has_time:
            free_agents(state, self.scenery, np.flatnonzero(state.agents["phase"] == ESCAPING))
        if state.greatest_need == URGENT or (has_time and state.greatest_need != CONTENT):
            budget = self.budget or 1000 + len(state.agents) // 2
            Planner(state, self.scenery, self.shapes, workers).serve(budget)
        for ground in range(BARE_MAP if state.escaping else 1, len(self.scenery.grounds)):
            self._advance(ground, workers if len(state.agents) >= _MANY else 1)
        if state.landing:
            land(state, Senses.of_thread())
        if len(state.agents) >= _MANY and state.steps % _SORT_EVERY == 1:
            sort_by_place(state)
        return True

    def _advance(self, ground: int, workers: int) -> None:
        state, walls = self.state, self.scenery.walls(ground)

        def run(first: int, end: int) -> tuple[int, None]:
            advance_rows(state, walls, Senses.of_thread(), ground, first, end)
            return end, None

        run_rows(len(state.agents), run, workers)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seen": None}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self.state.store = self.state.agents
