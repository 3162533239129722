"""What commands show: errors, progress and pictures."""

import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..core.errors import NavMeshError
from ..crs.names import crs_name

DONE, NO_PATH, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130
_PICTURES = ".png", ".svg", ".pdf", ".jpg", ".jpeg"
_MODELS = ".obj", ".gltf", ".glb"
# The options that the library's errors suggest, and how they are typed here.
_FLAGS = {
    r"crs='([\w:]+)'": r"--crs \1",
    r"snap=(\S+) moves": r"--snap \1 moves",
    r"(crs|obstacles|walkable|islands|simplify|floor|up)=(?![^ ,;])": r"--\1",
    r"bake=True": "--bake",
    r"bake with explain=True": "run navmesh build --bake --explain FILE",
    r"give cell_size": "give --cell-size",
}
_NO_FLAGS = r'; (partial=True|outside="skip"|a GeoSeries is) [^;]*'


def complain(problem: Any, code: int) -> int:
    """Write one line to standard error, and return the exit code."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(problem))
    for option, flag in _FLAGS.items():
        line = re.sub(f"(?<= ){option}", flag, line)
    line = re.sub(_NO_FLAGS, "", line)
    click.echo(f"navmesh: {line}", err=True)
    return code


@contextlib.contextmanager
def until_closed() -> Iterator[None]:
    """Go on if the reader leaves, as `head` does. Click would exit with the code for no path."""
    try:
        yield
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


@contextlib.contextmanager
def working(label: str) -> Iterator[None]:
    """On a terminal, a running clock for work whose length is not known."""
    from tqdm import tqdm

    bar = tqdm(desc=label, disable=None, delay=0.5, leave=False, bar_format="{desc}: {elapsed}")
    done = threading.Event()

    def tick() -> None:
        while not done.wait(0.25):
            bar.update()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
        bar.close()


def as_picture_name(_context: Any, _option: Any, name: str | None) -> str | None:
    """Check a picture's name before any long work."""
    if name is not None and Path(name).suffix.lower() not in _PICTURES:
        raise click.BadParameter(f"{name!r} must end in one of {', '.join(_PICTURES)}")
    return name


def is_model_name(name: str) -> bool:
    """Whether a file is to be OBJ or glTF."""
    return Path(name).suffix.lower() in _MODELS


def as_model_name(_context: Any, _option: Any, name: str | None) -> str | None:
    """Check a model's name before any long work."""
    if name is not None and not is_model_name(name):
        raise click.BadParameter(f"{name!r} must end in one of {', '.join(_MODELS)}")
    return name


def write_model(mesh: Any, name: str, paths: Any = None) -> None:
    """Export a mesh and any paths in the format that a name asks for."""
    (mesh.to_obj if name.lower().endswith(".obj") else mesh.to_gltf)(name, paths=paths)


def spare(output: str | None, *inputs: str | None) -> None:
    """Refuse to write over a file that the command reads."""
    for name in inputs:
        with contextlib.suppress(OSError):
            if output and name and os.path.samefile(output, name):
                raise NavMeshError(f"writing {output} would replace an input; choose another name")


@contextlib.contextmanager
def picture(name: str, size: tuple[float, float] = (9, 9), in_3d: bool = False) -> Iterator[Any]:
    """Axes that need no display, and are saved afterwards."""
    from matplotlib.figure import Figure

    from ..formats.files import replacing

    figure = Figure(figsize=size, layout="constrained")
    with working("drawing"):
        yield figure.add_subplot(projection="3d" if in_3d else None)
        with replacing(name) as file:
            figure.savefig(file, format=Path(name).suffix[1:].lower(), dpi=130, bbox_inches="tight")


@contextlib.contextmanager
def map_picture(name: str, mesh: Any, floor: Any, in_3d: bool, **style: Any) -> Iterator[Any]:
    """As `picture`, with a mesh drawn, and with room for the panels of its floors."""
    if not mesh.floors and (in_3d or floor is not None):
        raise click.UsageError("--floor and --3d are for a map with heights")
    panels = len(mesh.floors) if floor is None and not in_3d else 1
    inches = min(6 + 3 * max(panels, 1) ** 0.5, 24)
    with picture(name, (inches, 9 if panels < 2 else 0.75 * inches), in_3d) as ax:
        yield mesh.plot(ax, floor=floor, **style)


def unit_facts(crs: Any) -> dict[str, str]:
    """What a map's points and lengths are in, if it has a CRS."""
    return {} if crs is None else {"crs": crs.to_string(), "unit": "metre"}


def unit_words(crs: Any) -> str:
    """The same, to follow a length."""
    return "" if crs is None else f" metres in {crs_name(crs)}"


def note_units(crs: Any) -> None:
    """Say on standard error what a table is in, as CSV has no place for that."""
    if crs is not None:
        click.echo(f"navmesh: lengths are{unit_words(crs)}", err=True)
