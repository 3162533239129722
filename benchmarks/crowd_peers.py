"""Other libraries' crowds. Each has `step`, and `moving`, the share of its agents that move."""

import ctypes

import numpy as np
import shapely
from detour import Detour, library, pointer

RADIUS, SPEED, DT = 0.25, 1.3, 0.05


class DetourCrowd:
    """Its grid has 16-bit indices and four entries an agent, so a large crowd is cut into strips.

    The strips do not see each other, which only saves it work.
    """

    MOST = 16_000

    def __init__(self, mesh, starts, goals):
        self.library = library("crowd_detour", "-lDetourCrowd")
        self.library.make_crowd.restype = ctypes.c_void_p
        self.map, self.count, self.crowds = Detour(mesh), len(starts), []
        for rows in np.array_split(np.argsort(starts[:, 0]), -(-self.count // self.MOST)):
            ends = [
                (points[rows] - self.map.origin).astype(np.float32) for points in (starts, goals)
            ]
            sizes = len(rows), ctypes.c_float(RADIUS), ctypes.c_float(SPEED)
            made = self.library.make_crowd(self.map.harness, *map(pointer, ends), *sizes)
            self.crowds.append(ctypes.c_void_p(made))

    def step(self):
        for crowd in self.crowds:
            self.library.step_crowd(crowd, ctypes.c_float(DT))

    def moving(self):
        return sum(map(self.library.count_moving, self.crowds)) / self.count

    def __del__(self):
        for crowd in self.crowds:
            self.library.free_crowd(crowd)


class Rvo2:
    """Avoidance alone: each agent keeps its first heading, and there are no walls."""

    def __init__(self, _mesh, starts, goals):
        import pyrvo

        self.simulator = pyrvo.RVOSimulator(DT, 12 * RADIUS, 10, 2.0, 2.0, RADIUS, SPEED)
        wishes = SPEED * (goals - starts) / np.hypot(*(goals - starts).T)[:, None]
        for start, wish in zip(starts.tolist(), wishes.tolist(), strict=True):
            agent = self.simulator.add_agent(tuple(start))
            self.simulator.set_agent_pref_velocity(agent, tuple(wish))
        self.step = self.simulator.do_step


def jupedsim_counts(floor, starts, way_out):
    """How many are left after each step of JuPedSim's collision-free speed model."""
    import jupedsim

    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=floor)
    stage = simulation.add_exit_stage(shapely.box(*way_out))
    route = {
        "stage_id": stage,
        "journey_id": simulation.add_journey(jupedsim.JourneyDescription([stage])),
    }
    for start in starts.tolist():
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=tuple(start), radius=RADIUS, desired_speed=SPEED, **route
            )
        )
    while simulation.agent_count():
        simulation.iterate(round(DT / simulation.delta_time()))
        yield simulation.agent_count()
