"""The Crowd class: its orders, and what it tells."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from ..api.nav_mesh import NavMesh
from ..core.arguments import (
    Goals,
    Names,
    Point,
    Points,
    as_count,
    as_distance,
    as_switch,
    as_workers,
    is_one_point,
)
from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..surface.shapes import Floor
from .floors import vectors
from .orders import join, order_follow, order_go, order_stop, remove
from .recording import Recording
from .roster import rows_of
from .routes import routes_ahead
from .simulation import Simulation
from .state import CROSSING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Ids = int | np.integer[Any] | Iterable[int] | NDArray[np.integer[Any]]
Numbers = float | Sequence[float] | Array
Costs = Mapping[str, float] | None
STATES = np.array(["arrived", "moving", "no_way", "on_link"])


class Crowd:
    """Agents that share a mesh, follow its edits, and keep out of each other's way.

    Positions are in the map's coordinates. On a map with a CRS, radii and speeds are in metres.
    On a mesh with heights, points are triples, and agents on different floors ignore each other.
    Call a crowd from one thread at a time. A call that fails changes nothing.

    Parameters
    ----------
    mesh : NavMesh
    workers : int
        The number of threads in a step, or -1 for one on each core. The run is the same.
    budget : int, optional
        How many legs of routes a step may plan; the rest wait their turn. By default, 1,000 and
        one more for every two agents.

    Examples
    --------
    >>> crowd = Crowd(NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)]))
    >>> ids = crowd.add([(1, 5), (9, 5)], radius=0.25, speed=1.3)
    >>> crowd.go(ids, [(9, 5), (1, 5)])
    >>> crowd.step(15)
    >>> crowd.states.tolist(), crowd.positions.round(1).tolist()
    (['arrived', 'arrived'], [[9.0, 5.0], [1.0, 5.0]])
    """

    def __init__(self, mesh: NavMesh, *, workers: int = 1, budget: int | None = None) -> None:
        if not isinstance(mesh, NavMesh):
            raise NavMeshError(f"mesh must be a NavMesh, not a {type(mesh).__name__}")
        mesh.frame.refuse_on_globe("a crowd")
        self._simulation = Simulation(mesh, None if budget is None else as_count(budget, "budget"))
        self._recordings: list[Recording] = []
        self.workers = workers

    @overload
    def add(
        self,
        points: Point,
        *,
        radius: float = ...,
        speed: float = ...,
        acceleration: float | None = ...,
        priority: float = ...,
        avoid: Names = ...,
        costs: Costs = ...,
    ) -> int: ...
    @overload
    def add(
        self,
        points: Points,
        *,
        radius: Numbers = ...,
        speed: Numbers = ...,
        acceleration: Numbers | None = ...,
        priority: Numbers = ...,
        avoid: Names | Sequence[Names] = ...,
        costs: Costs | Sequence[Costs] = ...,
    ) -> NDArray[np.int64]: ...
    def add(
        self,
        points: Point | Points,
        *,
        radius: Numbers = 0.25,
        speed: Numbers = 1.3,
        acceleration: Numbers | None = None,
        priority: Numbers = 0,
        avoid: Names | Sequence[Names] = (),
        costs: Costs | Sequence[Costs] = None,
    ) -> int | NDArray[np.int64]:
        """Add idle agents, and return their ids. Each option is one value, or one for each agent.

        Parameters
        ----------
        points : point or points
            Those who overlap each other or a wall are eased apart.
        radius, speed : float
            The defaults are a person's, in metres and seconds.
        acceleration : float, optional
            By default, an agent reaches its speed within two thirds of its radius.
        priority : float
            Of two agents on their way, the one with the lower priority makes way.
        avoid, costs
            As for `NavMesh.find_path`. For one `avoid` each, give a list of lists.
        """
        traits = {"radius": radius, "speed": speed, "acceleration": acceleration}
        ids = join(self._simulation, points, {**traits, "priority": priority}, avoid, costs)
        return int(ids[0]) if is_one_point(points) else ids

    def go(
        self,
        ids: Ids,
        goals: Goals,
        within: Numbers = 0,
    ) -> None:
        """Send agents to points or shapes, or to `within` a straight-line distance of them.

        One goal stands for all, and a group that is sent to one point settles round it.
        """
        order_go(self._simulation, self._rows(ids), goals, within)

    def follow(self, ids: Ids, others: Ids, within: Numbers = 0) -> None:
        """Have agents stay `within` a distance of others, centre to centre."""
        order_follow(self._simulation, self._rows(ids), self._rows(others, "others"), within)

    def stop(self, ids: Ids, *, hold: bool = False) -> None:
        """Cancel orders. Idle agents step aside and return; those that `hold` are walked round."""
        order_stop(self._simulation, self._rows(ids), as_switch(hold, "hold"))

    def remove(self, ids: Ids) -> None:
        """Take agents out. Their followers stop, and their ids are not used again."""
        remove(self._simulation, np.unique(self._rows(ids)))

    def step(self, dt: float) -> None:
        """Move everyone for a time. A long time is split into steps that are safe."""
        self._simulation.run(as_distance(dt, "dt"), self._workers)
        self._recordings = [each for each in self._recordings if each.is_running]
        for recording in self._recordings:
            recording.capture(self)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The agents present, in rising order. The other arrays have a row for each."""
        return self._simulation.state.ids.copy()

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 2) array in the map's coordinates, or (n, 3) with heights."""
        return self.mesh.frame.to_user(self._vectors("x"))

    @property
    def velocities(self) -> NDArray[np.float64]:
        """How fast `positions` change. With a CRS they are in metres, along its plane's axes."""
        frame, found = self.mesh.frame, self._vectors("vx")
        return frame.to_user(found) if frame.ground else found / (1, frame.stretch)

    @property
    def radii(self) -> NDArray[np.float64]:
        """The radius of each agent."""
        state = self._simulation.state
        return state.agents["radius"][state.rows]

    @property
    def states(self) -> NDArray[np.str_]:
        """For each agent "moving", "arrived" (or idle), "on_link" or "no_way"."""
        state = self._simulation.state
        codes = np.where(state.agents["no_way"], 2, state.agents["on_errand"])
        codes[state.agents["phase"] >= CROSSING] = 3
        return STATES[codes[state.rows]]

    @property
    def routes(self) -> list[NDArray[np.float64]]:
        """For each agent, an array of its position and the waypoints that it has left."""
        points, offsets = routes_ahead(self._simulation.state)
        return np.split(self.mesh.frame.to_user(points), offsets[1:])[:-1]

    @property
    def mesh(self) -> NavMesh:
        """The mesh, whose edits the next step takes up. An unpickled crowd has its own."""
        return self._simulation.mesh

    @property
    def time(self) -> float:
        """The sum of all steps."""
        return self._simulation.time

    @property
    def workers(self) -> int:
        """The number of threads in a step. It can be set."""
        return self._workers

    @workers.setter
    def workers(self, workers: int) -> None:
        self._workers = as_workers(workers)

    def record(self, every: float = 0) -> Recording:
        """Start to keep this moment and those after later steps, at least `every` apart."""
        recording = Recording(as_distance(every, "every"))
        recording.capture(self)
        self._recordings.append(recording)
        return recording

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        routes: bool = False,
        floor: Floor = None,
        projection: str | None = None,
    ) -> "Axes":
        """Draw the map and the agents, and return the Axes. `routes` adds where they are going.

        `floor` and `projection` are as for `NavMesh.plot`.
        """
        from ..plot.crowd import plot_crowd

        return plot_crowd(self, ax, routes=routes, floor=floor, projection=projection)

    def _rows(self, ids: Any, name: str = "ids") -> Array:
        return rows_of(self._simulation.state, ids, name)

    def _vectors(self, x: str) -> Array:
        state = self._simulation.state
        return vectors(state, state.agents, x, state.rows)

    def __len__(self) -> int:
        return len(self._simulation.state.ids)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recordings": []}

    def _repr_png_(self) -> bytes:
        from ..plot.notebook import map_png

        return map_png(self.plot)

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)} agents at time {self.time:g}>"
