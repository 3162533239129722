"""A whole bake: the level in cells, each of its tiles, and the result in the level's own units."""

import math
from typing import NamedTuple

import numpy as np

from ..core.batch import run_rows
from ..core.errors import NavMeshError
from ..core.geometry import POINT
from ..core.progress import progress_bar
from ..jit.structs import Array
from .clearance import measure_room
from .filling import fill_plates
from .ground import PROBES
from .leaps import find_leaps
from .level import RING, Level
from .meshing import Surface, surface_of, united
from .outlines import trace_outlines
from .plates import find_plates
from .sampling import find_samples
from .settings import Agent, BakeOptions, cell_size_error
from .shortcuts import shorten_outlines
from .solids import find_solids
from .steps import join_samples
from .tile import PROBE, Tile
from .tiling import Survey, Tiles

MAX_CELLS = 2_000_000_000  # under all the triangles
MAX_SIDE = 50_000_000  # cells along any axis
_PER_LENGTH = 16  # cells' worth of work for each cell that an edge is long
_OFFSET = np.array([1.381966, 1.447214, 1.0])  # so that round coordinates do not fall on nodes
_MOST_MARKS = 1200  # along a side
_STEPS = (
    find_samples,
    join_samples,
    measure_room,
    find_plates,
    trace_outlines,
    shorten_outlines,
    fill_plates,
)


class Baked(NamedTuple):
    """What a bake finds, with z up."""

    surface: Surface
    leaps: Array  # as from `find_leaps`
    marks: Array
    mark_size: float


def bake(
    vertices: Array,
    faces: Array,
    options: BakeOptions,
    *,
    explain: bool = False,
    workers: int = 1,
    progress: bool = True,
) -> Baked:
    """The surface of some triangles with z up, for options that are checked."""
    cell, agent = options.spacing, Agent.of(options)
    is_used = np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    if not is_used.all():  # the others must not count toward the level's size
        vertices, faces = vertices[is_used], (np.cumsum(is_used) - 1).astype(faces.dtype)[faces]
    columns = np.ascontiguousarray(vertices.T)
    origin = columns.min(axis=1) - cell * _OFFSET
    extent = (columns.max(axis=1) - origin) / cell + 1
    level = Level(vertices=(vertices - origin) / cell, faces=faces)
    survey = Survey(level)
    _check_size(survey, extent, options)
    find_solids(level, agent.step)
    every = math.ceil(extent[:2].max() / _MOST_MARKS) if explain else 0
    parts = _bake_tiles(level, agent, survey.tiles(extent, agent), every, workers, progress)
    surface = united([surface for surface, _ in parts])
    leaps = np.empty((0, 7))
    if len(surface.faces) and (options.max_drop or options.max_jump):
        leaps = find_leaps(level, surface, agent, options.max_drop / cell, options.max_jump / cell)
        leaps[:, :6] = leaps[:, :6] * cell + np.tile(origin, 2)
    marks = np.concatenate([marks for _, marks in parts])
    for axis, start in zip("xyz", origin, strict=True):
        marks[axis] = marks[axis] * cell + start
    surface = surface._replace(vertices=surface.vertices * cell + origin)
    return Baked(surface, leaps, marks, every * cell)


def _check_size(survey: Survey, extent: Array, options: BakeOptions) -> None:
    area, length = survey.area / MAX_CELLS, _PER_LENGTH * survey.length / MAX_CELLS
    # By how much the cell must grow, where area goes with its square.
    excess = max((length + math.sqrt(length**2 + 4 * area)) / 2, extent.max() / MAX_SIDE)
    if excess <= 1:
        return
    spacing = 1.1 * excess * options.spacing
    better = max(spacing, 2.15 * spacing - options.agent_radius)
    size = " x ".join(f"{side:.4g}" for side in (extent - 1 - _OFFSET) * options.spacing)
    if better > options.agent_height / 2.1:
        raise NavMeshError(
            f"a level of {size} is too large for an agent_height of {options.agent_height:g} at "
            "any cell_size; give the agent's measures in the level's units, or leave objects out"
        )
    raise cell_size_error(options.cell_size, f"too small for a level of {size}", better)


def _bake_tiles(
    level: Level, agent: Agent, tiles: Tiles, mark_every: int, workers: int, progress: bool
) -> list[tuple[Surface, Array]]:
    """Each tile's surface and marks."""
    apron = tiles.apron

    def run(row: int, _end: int) -> tuple[int, tuple[Surface, Array]]:
        tile = Tile.of_thread()
        tile.level, tile.agent, tile.apron, tile.mark_every = level, agent, apron, mark_every
        tile.ring, tile.probes = np.empty(RING, POINT), np.zeros(PROBES + 1, PROBE)
        tile.x0, tile.y0 = (tiles.corners[row] - apron).tolist()
        tile.width, tile.height = tiles.width + 2 * apron + 1, tiles.height + 2 * apron + 1
        tile.chosen = tiles.faces[tiles.offsets[row] : tiles.offsets[row + 1]]
        for step in _STEPS:
            step(tile)
        bar.update()
        return row + 1, (surface_of(tile), tile.marks.copy())

    with progress_bar("baking", len(tiles.corners), show=progress) as bar:
        try:
            return run_rows(len(tiles.corners), run, workers)
        finally:
            kept = Tile.of_thread()
            kept.level, kept.chosen = Level(), np.empty(0, np.int32)
            kept.shrink()
