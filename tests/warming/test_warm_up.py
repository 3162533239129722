"""`warm_up`, in new processes, since this one has kernels already."""

import json
import os
import pathlib
import shutil
import subprocess
import sys

import numba
import pytest

import navmesh
from navmesh import NavMeshError
from navmesh.cli import main
from navmesh.jit.cache import cache_folder
from navmesh.warming.features import EXERCISES, FEATURES, rows_for
from navmesh.warming.team import order_for

ROOT = pathlib.Path(navmesh.__file__).parents[1]
LOST = ["_paint", "_turns_left", "_walk"]  # small kernels, of more than one row

# Every process of a run notes the kernels that it compiles.
WATCHER = """
import os, sys
from numba.core import event

class Watcher(event.Listener):
    def on_start(self, event):
        compiled = event.data["dispatcher"]
        if type(compiled._cache).__name__ == "KernelCache":
            who = "worker" if sys.argv[0].endswith("worker.py") else "caller"
            if who == "worker":
                exec(os.environ.get("IN_WORKER", ""))
            with open("compiled.txt", "a") as file:
                print(who, compiled.__name__, file=file)

    def on_end(self, event):
        pass

event.register("numba:compile", Watcher())
"""
SCRIPT = """
import os, signal, subprocess, sys, tempfile
import navmesh

os.sched_getaffinity = lambda _: range(3)
signal.signal(signal.SIGINT, signal.default_int_handler)
started, Popen = [], subprocess.Popen
class Noted(Popen):
    def __init__(self, command, **options):
        super().__init__(command, **options)
        if "navmesh.warming.worker" in command:
            started.append(self)
subprocess.Popen = Noted
{before}
try:
    navmesh.warm_up("mesh")
except KeyboardInterrupt:
    print("interrupted")
assert None not in [worker.poll() for worker in started]
print(len(started), "workers")
"""


def python(folder, *arguments, **settings):
    path = os.pathsep.join([str(folder), str(ROOT), *sys.path])
    settings = os.environ | {"PYTHONPATH": path} | settings
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=settings, text=True)


@pytest.fixture(scope="module")
def warm_cache(tmp_path_factory):
    out = python(tmp_path_factory.mktemp("warm"), "-m", "navmesh", "warm-up", "mesh")
    assert out == f"compiled code is in {cache_folder()}\n"
    return cache_folder()


@pytest.fixture
def run(tmp_path, warm_cache):
    """Run a script with no `__main__` guard, whose cache lacks a few kernels."""
    drop = shutil.ignore_patterns(*(f"{name}-*" for name in LOST))
    shutil.copytree(warm_cache, tmp_path / warm_cache.name, ignore=drop)
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    (temporary := tmp_path / "temporary").mkdir()

    def run(before="", typed=False, **settings):
        code, log = SCRIPT.format(before=before), tmp_path / "compiled.txt"
        (tmp_path / "script.py").write_text(code)
        log.write_text("")
        settings |= {"NUMBA_CACHE_DIR": str(tmp_path), "TMPDIR": str(temporary)}
        out = python(tmp_path, *(["-c", code] if typed else ["script.py"]), **settings)
        assert not list(temporary.iterdir())
        return out.splitlines(), sorted(log.read_text().splitlines())

    return run


def by(who):
    return [f"{who} {name}" for name in LOST]


def test_nothing_compiles_or_loads_afterwards(tmp_path):
    report = python(tmp_path, pathlib.Path(__file__).with_name("whole_interface.py"))
    assert json.loads(report) == {"stalls": [], "idle kernels": [], "not called": []}


def test_workers_compile_each_kernel_once_and_a_warm_cache_needs_none(run):
    assert run() == (["2 workers"], by("worker"))
    assert run() == (["0 workers"], [])


def test_no_script_and_a_cache_that_cannot_be_written(run, tmp_path, warm_cache):
    folder = tmp_path / warm_cache.name
    for name in set(os.listdir(warm_cache)) - set(os.listdir(folder)):
        (folder / name).mkdir()  # permissions would not stop root
    assert run(typed=True) == (["2 workers"], by("worker"))


@pytest.mark.parametrize(
    "before",
    [
        "sys.frozen = True",
        "sys.executable = '/nowhere/python'",
        "sys.executable = None; import multiprocessing as m; m.set_start_method('spawn')",
        "tempfile.tempdir = '/nowhere'",
        "os.sched_getaffinity = lambda _: [0]",
    ],
)
def test_the_caller_compiles_if_there_can_be_no_workers(run, before):
    assert run(before) == (["0 workers"], by("caller"))


def test_the_caller_takes_over_from_workers_that_die(run):
    assert run(IN_WORKER="os._exit(1)") == (["2 workers"], by("caller"))


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_ctrl_c_ends_the_workers(run):
    once = "os.path.exists('sent') or (os.mkdir('sent'), os.kill(os.getppid(), 2))"
    assert run(IN_WORKER=f"{once}; import time; time.sleep(60)") == (
        ["interrupted", "2 workers"],
        [],
    )


@pytest.mark.parametrize("size", range(2, 9))
def test_each_worker_starts_elsewhere_and_would_do_everything(size):
    rows = rows_for([])
    orders = [order_for(rows, number, size) for number in range(size)]
    assert all(sorted(order) == rows for order in orders)
    assert len({order[0] for order in orders}) == size


def test_features_choose_their_rows():
    def needs(*names):
        return {"+".join(sorted(EXERCISES[row][0])) for row in rows_for(names)}

    assert needs("grid") == {"grid"} and needs("areas") == {"mesh", "areas+mesh"}
    assert needs("areas", "links") - needs("areas") == {"links+mesh", "areas+links+mesh"}
    assert len(rows_for([])) == len(EXERCISES)


@pytest.mark.parametrize("name", ["meshes", None, ["mesh"]])
def test_an_unknown_feature_is_refused(name):
    with pytest.raises(NavMeshError, match="feature must be one of .*'grid'"):
        navmesh.warm_up(name)


def test_the_help_and_the_manual_name_every_feature(capsys):
    with pytest.raises(SystemExit):
        main(["warm-up", "--help"])
    manual = (ROOT / "docs" / "reference.md").read_text()
    text = capsys.readouterr().out
    for name in FEATURES:
        assert name in text and f'"{name}"' in navmesh.warm_up.__doc__ and f'| `"{name}"`' in manual


def test_the_command_refuses_to_work_for_nothing(monkeypatch, capsys):
    monkeypatch.setattr(numba.config, "CACHE_DIR", __file__)
    with pytest.raises(SystemExit, match="2"):
        main(["warm-up"])
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err
