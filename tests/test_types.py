"""Users' programs type-check, and get real types back."""

import pathlib
import subprocess
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[1]
PROGRAM = """
from typing import assert_type

import navmesh
from navmesh.crs.frame import Frame
from navmesh.jit.structs import Array
from navmesh.results.hits import Hit, Hits

mesh = navmesh.load("town.wkt")
one, many = (1, 2.5), [(1, 2), (3, 4)]
assert_type(mesh.frame, Frame)
assert_type(mesh.find_path(one, [3, 4]), navmesh.Path | None)
assert_type(mesh.locate(one), int | None)
assert_type(mesh.component(one, radius=1), int | None)
assert_type(mesh.reachable(one, one), bool)
assert_type(mesh.nearest_point(one), tuple[float, ...])
assert_type(mesh.wall_distance(one), float)
assert_type(mesh.raycast(one, one), Hit | None)
assert_type(mesh.raycast(one, many), Hits)
assert_type(mesh.raycast(one, many)[0], Hit | None)
assert_type(mesh.move_along(one, one), tuple[float, ...])
assert_type(mesh.is_clear(many), bool)
assert_type(mesh.is_clear(mesh.find_paths(one, many)), Array)
assert_type(mesh.locate(many), Array)
assert_type(mesh.locate(mesh.random_points(3)), Array)
assert_type(mesh.reachable(many, one), Array)
assert_type(mesh.nearest_point(many), Array)
assert_type(mesh.wall_distance(many), Array)
assert_type(mesh.move_along(many, many), Array)
assert_type(navmesh.Grid([[1]]).reachable(one, one), bool)
assert_type(navmesh.Grid([[1]]).reachable(one, many), Array)
mesh.distances(many, many, radious=1)  # type: ignore[call-arg]
mesh.distances(many, many, radius="1")  # type: ignore[arg-type]
"""


def test_the_examples_and_a_program_type_check(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    files = [tmp_path / "program.py", *sorted(ROOT.glob("examples/*.py"))]
    command = [sys.executable, "-m", "mypy", "--allow-untyped-defs", *map(str, files)]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
