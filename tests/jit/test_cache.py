"""The cache never runs stale or damaged code, and never fails a query."""

import compileall
import os
import pathlib
import shutil
import subprocess
import sys
import time

import numba
import platformdirs
import pytest

import navmesh
from navmesh.jit import cache, fingerprint

ROOT = pathlib.Path(navmesh.__file__).parents[1]
SOURCES = {
    "__init__": "",
    "constants": "SCALE = 2\nOFFSET = 30",
    "shapes": """
import numpy as np
from navmesh.jit.structs import Struct

class Part(Struct):
    first: int
    second: int

class Shape(Struct):
    part: Part
""",
    "methods": """
from navmesh.jit.decorators import inner
from navmesh.jit.structs import method
from .shapes import Part

@method(Part, "size")
@inner
def size(part: Part) -> int:
    return part.first + 400
""",
    "helpers": """
import numpy as np
from navmesh.jit.decorators import inner, shared
from . import constants
from .constants import SCALE

TABLE = np.array([5000, 0])

@inner
def scaled(x: int) -> int:
    return SCALE * x + TABLE[x - 1]

@shared
def moved(x: int) -> int:
    return scaled(x) + constants.OFFSET
""",
    "main": """
from navmesh.jit.decorators import kernel
from . import methods
from .helpers import moved
from .shapes import Part, Shape

@kernel
def total(shape: Shape, x: int) -> int:
    return moved(x) + shape.part.size(shape.part)

def run():
    answer = total(Shape(part=Part(first=60000, second=70000)), 1)
    return answer, len(total.stats.cache_misses) + len(moved.stats.cache_misses)
""",
}
ANSWER = 65432
COLD, WARM = (ANSWER, 2), (ANSWER, 0)  # with the number of functions compiled


class Program:
    """A small package of kernels, with a cache of its own."""

    def __init__(self, root):
        self.root, self.package, self.cache = root, root / "sample", root / "navmesh-kernels"
        self.package.mkdir()
        for name, text in SOURCES.items():
            (self.package / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        assert old in SOURCES[name]
        (self.package / f"{name}.py").write_text(SOURCES[name].replace(old, new))

    def run(self, before="", **settings):
        """Run it in a new process."""
        path = os.pathsep.join([str(self.root), str(ROOT), *sys.path])
        settings = os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(self.root)} | settings
        code = f"import sample.main\n{before}\nprint(*sample.main.run())"
        out = subprocess.check_output([sys.executable, "-BPc", code], env=settings)
        return tuple(map(int, out.split()))


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("compiled"))
    assert program.run() == COLD
    return program


@pytest.fixture
def program(tmp_path, compiled):
    program = Program(tmp_path)
    shutil.copytree(compiled.cache, program.cache)
    return program


def test_a_moved_program_with_other_comments_and_python_code_loads(program):
    program.edit("helpers", "@inner", "# A remark.\ndef plain(): pass\n@inner")
    assert program.run() == WARM


@pytest.mark.parametrize(
    "edit, change",
    [
        (("constants", "SCALE = 2", "SCALE = 3"), 1),
        (("constants", "30", "40"), 10),
        (("helpers", "5000", "6000"), 1000),
        (("helpers", "SCALE * x", "SCALE - x"), -1),
        (("methods", "400", "500"), 100),
        (("shapes", "first: int\n    second: int", "second: int\n    first: int"), 0),
    ],
    ids=["constant", "module's constant", "array", "helper", "method", "nested struct"],
)
def test_a_change_anywhere_is_seen(program, edit, change):
    program.edit(*edit)
    assert program.run()[0] == ANSWER + change


def test_an_upgrade_under_a_running_program_does_not_spoil_the_cache(tmp_path):
    program = Program(tmp_path)
    upgrade = "open(sample.constants.__file__, 'a').write('0')"
    assert program.run(upgrade) == COLD
    assert program.run()[0] == ANSWER + 270


def test_the_key_covers_every_file_of_the_compiler():
    files = {file.stem for file in (ROOT / "navmesh" / "jit").glob("*.py")} - {"__init__"}
    assert set(fingerprint.COMPILER_MODULES.split()) == files


def test_a_program_without_sources_has_a_cache(program):
    shutil.copytree(ROOT / "navmesh" / "jit", program.root / "navmesh" / "jit")
    (program.root / "navmesh" / "__init__.py").touch()
    compileall.compile_dir(program.root, legacy=True, quiet=1)
    for file in list(program.root.rglob("*.py")):
        file.unlink()
    assert program.run("import navmesh; assert navmesh.__file__.endswith('.pyc')") == WARM


def test_bounds_checks_have_their_own_files(program):
    assert program.run(NUMBA_BOUNDSCHECK="0" if numba.config.BOUNDSCHECK else "1") == COLD


@pytest.mark.parametrize("lost", ["moved", "total"])
def test_a_kernel_and_its_shared_function_may_come_from_different_processes(program, lost):
    next(program.cache.glob(f"{lost}-*")).unlink()
    renumber = "import numba; numba.njit(lambda: 1)()"
    assert program.run(renumber) == (ANSWER, 1)
    assert program.run() == WARM


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, _other: b"",
        lambda data, _other: data[: len(data) // 2],
        lambda data, _other: data[:2000] + bytes([data[2000] ^ 1]) + data[2001:],
        lambda _data, other: other,
    ],
    ids=["empty", "cut", "one bit", "swapped"],
)
def test_damage_heals(program, damage):
    files = sorted(program.cache.iterdir())
    contents = [file.read_bytes() for file in files]
    for file, data, other in zip(files, contents, contents[::-1], strict=True):
        file.write_bytes(damage(data, other))
    assert (program.run(), program.run()) == (COLD, WARM)


def test_a_folder_that_cannot_be_made(program):
    assert program.run(NUMBA_CACHE_DIR=str(program.package / "main.py")) == COLD


def test_a_full_disk_leaves_no_drafts(tmp_path):
    pytest.importorskip("resource")
    program = Program(tmp_path)
    assert program.run("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (99, 99))") == COLD
    assert not list(program.cache.iterdir())


def test_a_user_without_a_home_has_no_cache(monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(platformdirs, "user_cache_dir", lambda name: f"~/.cache/{name}")
    assert cache.cache_folder() is None and cache.writable_folder() is None


def test_only_idle_files_and_old_folders_are_removed(program):
    next(program.cache.glob("total-*")).unlink()
    used, idle, recent = next(program.cache.iterdir()), program.cache / "a", program.cache / "b"
    for file, days in (used, 31), (idle, 31), (recent, 29):
        file.touch()
        os.utime(file, (time.time() - days * 86400,) * 2)
    old, foreign = (program.root / f"{name}-0123456789abcdef" for name in ("mesh", "other"))
    for folder in old, foreign:
        (folder / "inside").mkdir(parents=True)
    program.run()
    assert used.exists() and recent.exists() and foreign.exists()
    assert not idle.exists() and not old.exists()


def test_disabling_the_jit_affects_only_the_users_code(tmp_path):
    program = Program(tmp_path)
    own = "sample.main.run(); import numba; assert numba.njit(f := lambda: 1) is f"
    assert program.run(own, NUMBA_DISABLE_JIT="1") == COLD
    assert program.run(own, NUMBA_DISABLE_JIT="1") == WARM
