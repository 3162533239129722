"""Scenes for crowds, seeded variations of them, and a runner that measures each step."""

import json
import pathlib
from typing import NamedTuple

import numpy as np
import shapely
from shapely import box

from navmesh import Crowd, NavMesh


class Scene(NamedTuple):
    boundary: object
    obstacles: list
    starts: np.ndarray
    goals: np.ndarray
    leave: bool  # whether those who arrive are removed; if not, all must be there at once
    seconds: float
    radius: object = 0.25
    speed: object = 1.3
    dt: float = 0.05
    near: float = 0.5  # enough to the goal


class Outcome(NamedTuple):
    seconds: float  # inf if some never arrived
    overlap: float  # in radii of the smaller agent
    in_wall: float
    speeding: float  # the greatest speed, as a share of the limit


def _read(scene):
    shapes = shapely.from_wkt(scene["boundary"]), list(shapely.from_wkt(scene["obstacles"]))
    ends = np.array(scene["starts"]), np.array(scene["goals"])
    return Scene(*shapes, *ends, scene["leave"], scene["seconds"])


_FILE = pathlib.Path(__file__).with_name("crowds.json")
SCENES = {scene["name"]: _read(scene) for scene in json.loads(_FILE.read_text())}


def worst_overlap(positions, radii):
    """In radii of the smaller agent of a pair."""
    z = positions[:, 0] + 1j * positions[:, 1]
    depth = radii[:, None] + radii - np.abs(z[:, None] - z)
    np.fill_diagonal(depth, 0)
    return (depth / np.minimum(radii[:, None], radii)).max(initial=0)


def moments(crowd, seconds):
    """The positions after each step of 0.05."""
    return np.array([crowd.step(0.05) or crowd.positions for _ in range(round(20 * seconds))])


def settle(crowd, seconds):
    """Step for a while, after which all must have arrived and stand still."""
    crowd.step(seconds)
    assert set(crowd.states) == {"arrived"} and np.ptp(moments(crowd, 1), axis=0).max() == 0


def run(scene, watch=lambda crowd: None):
    mesh = NavMesh.from_shapes(scene.boundary, scene.obstacles)
    walls = scene.boundary.difference(shapely.union_all(scene.obstacles)).boundary
    crowd = Crowd(mesh)
    ids = crowd.add(scene.starts, radius=scene.radius, speed=scene.speed)
    crowd.go(ids, scene.goals)
    watch(crowd)
    speeds, worst = np.broadcast_to(scene.speed, len(ids)), np.zeros(3)
    while crowd.time < scene.seconds:
        before = crowd.positions
        crowd.step(scene.dt)
        ids, now, radii = crowd.ids, crowd.positions, crowd.radii
        in_wall = radii - shapely.distance(walls, shapely.points(now))
        speeding = np.hypot(*(now - before).T) / scene.dt / speeds[ids]
        worst = np.maximum(worst, [worst_overlap(now, radii), in_wall.max(), speeding.max()])
        there = np.hypot(*(now - scene.goals[ids]).T) <= scene.near
        if there.all():
            return Outcome(crowd.time, *worst)
        if scene.leave:
            crowd.remove(ids[there])
    return Outcome(np.inf, *worst)


def block(x, y, columns, rows, pitch):
    """Points from x onward, centred on y. A negative pitch runs to the left."""
    across = y + abs(pitch) * (np.arange(rows) - (rows - 1) / 2)
    return np.array([(x + pitch * column, each) for column in range(columns) for each in across])


def _two_rooms(width, depth):
    walls = [box(12, 0, 12 + depth, 6 - width / 2), box(12, 6 + width / 2, 12 + depth, 12)]
    return box(0, 0, 24 + depth, 12), walls


def _swap(left, length):
    right = left * (-1, 1) + (length, 0)
    return np.vstack([left, right]), np.vstack([right, left])


def _layout(name, random):
    """A scene like the named one, and how much more it asks of its narrowest place."""
    scene, pick = SCENES[name], random.integers
    if name == "head-on":
        start = 5 * np.exp(1j * random.uniform(0, 7))
        starts = np.array([(start.real, start.imag), (-start.real, -start.imag)])
        return scene._replace(starts=starts, goals=-starts), 1
    if name == "circle":
        count = pick(20, 170)
        angles = 2 * np.pi * np.arange(count) / count
        starts = 20 * np.column_stack([np.cos(angles), np.sin(angles)])
        return scene._replace(starts=starts, goals=-starts), count / 120
    if name == "exit":
        width, starts = random.uniform(0.8, 2.4), block(2, 6, pick(4, 13), 15, 0.7)
        goals = np.tile((16.0, 6.0), (len(starts), 1))
        load = len(starts) / 150 * max(1.2 / width, 1)  # all must also touch one point
        return Scene(*_two_rooms(width, 0.3), starts, goals, True, 110), load
    if name == "counterflow":
        rows, columns = pick(3, 8), pick(5, 14)
        width = 0.7 * rows + random.uniform(0.2, 0.8)
        ends = _swap(block(1, width / 2, columns, rows, 0.7), 40)
        return Scene(box(0, 0, 40, width), [], *ends, True, 70), columns / 10
    if name == "two-way door":
        width, ends = random.uniform(0.9, 2), _swap(block(6, 6, pick(2, 7), 5, 0.7), 24.3)
        load = len(ends[0]) / 40 * 1.2 / width
        return Scene(*_two_rooms(width, 0.3), *ends, False, 60), load
    if name == "one-lane passage":
        depth = random.uniform(2, 6)
        ends = _swap(block(8, 6, pick(1, 5), 2, 0.7), 24 + depth)
        rooms = _two_rooms(random.uniform(0.66, 0.95), depth)
        return Scene(*rooms, *ends, False, 60), len(ends[0]) / 8
    if name == "crossroads":
        rows, columns = pick(4, 8), pick(3, 9)
        half = 0.35 * rows + 0.4
        corners = [box(half * x, half * y, 22 * x, 22 * y) for x in (-1, 1) for y in (-1, 1)]
        arm = block(-20, 0, columns, rows, 0.7)
        starts = np.vstack([arm, -arm, arm[:, ::-1], -arm[:, ::-1]])
        return scene._replace(obstacles=corners, starts=starts, goals=-starts), columns / 6
    walkers = block(-8, 0, pick(1, 6), 5, 0.7)
    parked = block(0, 0, pick(1, 3), pick(9, 25), random.uniform(0.64, 0.7))
    ends = np.vstack([walkers, parked]), np.vstack([walkers + (14, 0), parked])
    return scene._replace(starts=ends[0], goals=ends[1]), 1


def variation(name, seed):
    """A scene with other counts, widths, radii and steps. More to do gets more time in step."""
    random = np.random.default_rng([seed, list(SCENES).index(name)])
    scene, load = _layout(name, random)
    count = len(scene.starts)
    radius = (0.25, random.choice([0.2, 0.25, 0.3], count), random.uniform(0.18, 0.32, count))
    return scene._replace(
        seconds=scene.seconds * max(load, 1),
        radius=radius[seed % 3],
        dt=float(random.choice([1 / 60, 1 / 30, 0.05, 0.07, 0.1, 0.25])),
    )
