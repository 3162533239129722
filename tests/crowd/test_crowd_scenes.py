"""Everyone arrives in time, and nobody enters a wall or another agent on the way."""

import numpy as np
import pytest
import shapely
from crowd_scenes import SCENES, Scene, run, variation
from shapely import box

from navmesh import NavMesh


def assert_good(scene):
    outcome = run(scene)
    assert outcome.seconds <= scene.seconds
    assert outcome.overlap < 1e-4 and outcome.in_wall < 0.002 * np.max(scene.radius)
    assert outcome.speeding < 1 + 1e-9


@pytest.mark.parametrize("name", SCENES)
def test_the_scenes(name):
    assert_good(SCENES[name])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SCENES)
def test_other_counts_widths_radii_and_steps(name, seed):
    assert_good(variation(name, seed))


def test_units_do_not_matter():
    scene, pixels = SCENES["two-way door"], 32
    shapes = shapely.transform([scene.boundary, *scene.obstacles], lambda xy: xy * pixels)
    ends = scene.starts * pixels, scene.goals * pixels
    sizes = {"radius": pixels / 4, "speed": 3.9 * pixels, "dt": 1 / 60, "near": pixels / 2}
    assert_good(Scene(shapes[0], list(shapes[1:]), *ends, False, 20, **sizes))


@pytest.mark.parametrize("seed", range(4))
def test_random_errands_among_random_obstacles(seed):
    random = np.random.default_rng(seed)
    centres = shapely.points(random.uniform(0, 25, (45, 2)))
    obstacles = list(shapely.buffer(centres, random.uniform(0.3, 1.6, 45), quad_segs=1 + seed))
    mesh = NavMesh.from_shapes(box(0, 0, 25, 25), obstacles, agent_radius=0.36, islands="largest")
    spots = 0.75 * random.permutation(np.indices((34, 34)).reshape(2, -1).T)
    starts, goals = spots[mesh.locate(spots) >= 0][:160].reshape(2, -1, 2)
    radius, speed = random.uniform(0.15, 0.35, 80), random.uniform(0.9, 1.8, 80)
    assert_good(Scene(box(0, 0, 25, 25), obstacles, starts, goals, False, 120, radius, speed))
