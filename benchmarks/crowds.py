"""Crowds beside DetourCrowd, RVO2 and JuPedSim. A Python peer that is not installed is left out.

python benchmarks/crowds.py [steps] [edits] [storeys] [doors] [scenes] [--agents 1000 10000 100000]
"""

import functools
import importlib.util
import sys

import maps
import numpy as np
import shapely
from crowd_peers import DT, RADIUS, SPEED, DetourCrowd, Rvo2, jupedsim_counts
from shapely import box
from timing import ROOT, once, run, table

from navmesh import Crowd, NavMesh

PLACES = "open", "helsinki"
LEAD_IN = 60  # steps before any is timed, in which routes are found and agents meet


class Ours:
    def __init__(self, mesh, starts, goals):
        self.crowd = Crowd(mesh)
        self.crowd.go(self.crowd.add(starts, radius=RADIUS, speed=SPEED), goals)
        self.step = functools.partial(self.crowd.step, DT)

    def moving(self):
        return self.crowd.velocities.any(axis=1).mean()


@functools.cache
def scene(data, place, count):
    """A mesh, starts and goals. The open square has one agent to the square metre."""
    random = np.random.default_rng(0)
    if place == "open":
        side = int(np.ceil(count**0.5))
        spots = np.indices((side, side)).reshape(2, -1).T + 0.5
        ends = (
            random.permutation(spots)[:count] + random.uniform(-0.2, 0.2, (count, 2)) for _ in "ab"
        )
        return NavMesh.from_shapes(box(0, 0, side, side)), *ends
    mesh = maps.source(data, place)(islands="largest")
    points = mesh.random_points(64, seed=0, radius=RADIUS)
    parts = mesh.component(points, radius=RADIUS)
    hub = points[np.argmax((parts[:, None] == parts).sum(axis=0))]
    ends = mesh.random_points(2 * count, seed=random, radius=RADIUS, reachable_from=hub)
    return mesh, *ends.reshape(2, -1, 2)


def step_times(step, count):
    """Milliseconds."""
    return np.array([1000 * once(step) for _ in range(count)])


def steps_in_a_round(count):
    return int(np.clip(200_000 // count, 4, 100))


def steps(args):
    def row(place, count):
        ends = scene(args.data, place, count)
        sides = {"ours": Ours(*ends), "detour": DetourCrowd(*ends)}
        if place == "open" and importlib.util.find_spec("pyrvo"):
            sides["rvo"] = Rvo2(*ends)
        lead_in = {name: step_times(side.step, LEAD_IN) for name, side in sides.items()}
        ours, best = sides["ours"], {}
        for _ in range(args.rounds):
            for name, side in [*sides.items(), ("threads", ours)]:
                ours.crowd.workers = -1 if name == "threads" else 1
                mean = step_times(side.step, steps_in_a_round(count)).mean()
                best[name] = min(best.get(name, np.inf), 1000 * mean / count)
        worst = (lead_in[name].max() for name in ("ours", "detour"))
        moving = f"{ours.moving():.0%}, {sides['detour'].moving():.0%}"
        ratios = best["detour"] / best["ours"], best["ours"] / best["threads"]
        return [
            place,
            count,
            best["ours"],
            best["detour"],
            best.get("rvo", ""),
            *ratios,
            *worst,
            moving,
        ]

    Ours(*scene(args.data, "helsinki", 100)).crowd.step(1)  # loads the kernels
    head = ["map", "agents", "ours", "DetourCrowd", "RVO2", "lead", "gain from threads"]
    head += ["our worst step while planning, ms", "Detour's", "moving: ours, Detour's"]
    rows = (row(place, count) for place in PLACES for count in args.agents)
    table("Microseconds an agent a step", head, rows)


def edits(args):
    def row(place, count):
        mesh, starts, goals = scene(args.data, place, count)
        ours, crates = Ours(mesh, starts, goals), []
        ours.crowd.step(LEAD_IN * DT)
        spots = iter(mesh.random_points(1000, seed=1))

        def frame():
            x, y = next(spots)
            crates.append(mesh.add_obstacle(box(x - 1, y - 1, x + 1, y + 1)))
            if len(crates) > 8:
                mesh.remove_obstacle(crates.pop(0))
            ours.step()

        calm = step_times(ours.step, 3 * steps_in_a_round(count))
        busy = step_times(frame, 1 + 3 * steps_in_a_round(count))[1:]  # the first loads kernels
        for crate in crates:
            mesh.remove_obstacle(crate)
        return [place, count, calm.mean(), calm.max(), busy.mean(), busy.max()]

    head = ["map", "agents", "mean", "worst", "mean with a crate moved in each", "worst"]
    table("Milliseconds a step", head, (row(p, count) for p in PLACES for count in args.agents))


def tower(count, each):
    """Storeys with one agent to two square metres. One in ten heads for the next floor."""
    side = int(np.ceil((2 * each) ** 0.5))
    stairs = [
        [(2, 0, z), (7, 0, z + 3), (7, 2, z + 3), (2, 2, z)] for z in range(0, 3 * count - 3, 3)
    ]
    mesh = NavMesh.from_floors({3 * k: box(0, 0, side, side + 2) for k in range(count)}, stairs)
    random, spots = np.random.default_rng(0), np.indices((side, side)).reshape(2, -1).T + (0.5, 2.5)
    starts, goals = (
        np.vstack([random.permutation(spots)[:each] for _ in range(count)]) for _ in "ab"
    )
    floors = np.arange(count).repeat(each)
    moves = random.choice([-1, 0, 1], len(floors), p=[0.05, 0.9, 0.05])
    ends = (starts, 3 * floors), (goals, 3 * (floors + moves).clip(0, count - 1))
    return mesh, *map(np.column_stack, ends)


def storeys(args):
    def row(name, mesh, starts, goals):
        ours = Ours(mesh, starts, goals)
        ours.crowd.step(LEAD_IN * DT)
        count = steps_in_a_round(len(starts)) // 4 + 4
        best = min(step_times(ours.step, count).mean() for _ in range(args.rounds))
        return [name, len(starts), 1000 * best / len(starts), f"{ours.moving():.0%}"]

    _, starts, goals = tower(1, 500)
    flat = NavMesh.from_shapes(box(0, 0, 32, 34)), starts[:, :2], goals[:, :2]
    rows = [row("a flat map", *flat), *(row(n, *tower(n, 500)) for n in (1, 2, 5, 20, 50))]
    table("Microseconds an agent a step, on floors", ["storeys", "agents", "ours", "moving"], rows)


def our_counts(floor, starts, way_out):
    """How many are left after each step."""
    crowd = Crowd(NavMesh.from_shapes(floor))
    crowd.go(crowd.add(starts, radius=RADIUS, speed=SPEED), (way_out[2] + 20, 6))
    while len(crowd):
        crowd.step(DT)
        crowd.remove(crowd.ids[crowd.positions[:, 0] > way_out[0]])
        yield len(crowd)


def flow(counts, width, seed):
    """Agents a second through a door, from when 20 of 150 have left until 20 remain."""
    walls = box(12, 0, 12.3, 6 - width / 2) | box(12, 6 + width / 2, 12.3, 12)
    starts = 0.7 * np.indices((10, 15)).reshape(2, -1).T + (2, 1.1)
    starts += np.random.default_rng(seed).uniform(-0.05, 0.05, starts.shape)
    floor = shapely.difference(box(0, 0, 40, 12), walls)
    left, patience = [], round(20 / DT)
    for count in counts(floor, starts, (15, 0, 16, 12)):
        left.append(count)
        if count <= 20:
            return 110 / (DT * np.less_equal(left, 130).sum())
        if len(left) > patience and left[-patience] == count:
            return np.nan  # the door is clogged


def doors(args):
    def cell(counts, width):
        flows = np.array([flow(counts, width, seed) for seed in range(args.rounds)])
        clogged = int(np.isnan(flows).sum())
        mean = f"{np.nanmean(flows):.2f}" if clogged < len(flows) else ""
        return f"{mean} ({clogged} of {len(flows)} clog)".strip() if clogged else mean

    models = {"ours": our_counts}
    if importlib.util.find_spec("jupedsim"):
        models["JuPedSim"] = jupedsim_counts
    widths = 0.8, 1.0, 1.2, 1.6, 2.0, 2.4
    rows = ([width, *(cell(counts, width) for counts in models.values())] for width in widths)
    table("Agents a second through a door", ["width, m", *models], rows)


def scenes(args):
    sys.path.append(str(ROOT / "tests" / "crowd"))
    import crowd_scenes

    def row(name, given):
        others = [crowd_scenes.variation(name, seed) for seed in range(args.variations)]
        outcomes = np.array([crowd_scenes.run(each) for each in (given, *others)])
        passed = f"{np.isfinite(outcomes[1:, 0]).sum()} of {len(others)}"
        return [name, given.seconds, outcomes[0, 0], passed, *outcomes[:, 1:3].max(axis=0).round(5)]

    head = [
        "scene",
        "allowed, s",
        "took, s",
        "variations in time",
        "overlap, radii",
        "in a wall, m",
    ]
    table("Scenes", head, (row(*pair) for pair in crowd_scenes.SCENES.items()))


if __name__ == "__main__":
    run(
        [steps, edits, storeys, doors, scenes],
        agents={"type": int, "nargs": "+", "default": [1000, 10_000, 100_000]},
        variations={"type": int, "default": 3},
    )
