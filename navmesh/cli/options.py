"""The options of every command that opens a map."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from .output import spare, working

if TYPE_CHECKING:
    from ..api.nav_mesh import NavMesh
    from ..grid.grid import Grid

Command = Callable[..., Any]
CELLS_ACROSS = 256  # the default grid of a map that has no cells


def _as_islands(_context: Any, _option: Any, text: str) -> Any:
    if text.lower() in ("all", "largest"):
        return text.lower()
    with contextlib.suppress(ValueError):
        if len(point := tuple(map(float, text.split(",")))) in (2, 3):
            return point
    raise click.BadParameter(f"must be all, largest, X,Y or X,Y,Z, not {text!r}")


def _as_floor(_context: Any, _option: Any, text: str | None) -> Any:
    try:
        heights = [float(word) for word in text.split(",")] if text is not None else [None]
    except ValueError:
        raise click.BadParameter(f"must be a height or LOW,HIGH, not {text!r}") from None
    return heights[0] if len(heights) == 1 else tuple(heights)


FLOOR = click.option(
    "--floor",
    metavar="H|LOW,HIGH",
    callback=_as_floor,
    help="The floor to show: a height, or a range of them.",
)
IN_3D = click.option("--3d", "in_3d", is_flag=True, help="Draw a map with heights in 3D.")
_WHAT = "a layer, a pixel value, or a Tiled terrain, class, property, object or tile id"
_OPTIONS = [
    click.option("--boundary", metavar="FILE", help="The area that GIS features are obstacles in."),
    click.option("--obstacles", metavar="WHAT", multiple=True, help=f"The walls: {_WHAT}."),
    click.option("--walkable", metavar="WHAT", multiple=True, help="The floor, likewise."),
    click.option("--all-walkable", is_flag=True, help="A GIS file's polygons are the floor."),
    click.option("--area", "areas", metavar="WHAT", multiple=True, help="Areas of a Tiled map."),
    click.option(
        "--area-cost",
        "area_costs",
        metavar="WHAT COST",
        type=(str, float),
        multiple=True,
        help="One such area, at this cost.",
    ),
    click.option(
        "--unknown",
        type=click.Choice(["free", "blocked"], case_sensitive=False),
        help="What a ROS map's unexplored cells are.",
    ),
    click.option("--objects", metavar="NAME", multiple=True, help="A part of a 3D model to read."),
    click.option(
        "--up", metavar="y|z", default="y", help="A 3D model's upward axis; y by default."
    ),
    click.option("--agent-height", metavar="H", default=2.0, help="In a 3D model; 2 by default."),
    click.option("--max-step", metavar="H", type=float, help="The highest step in a 3D model."),
    click.option("--bake", is_flag=True, help="Find the walkable surface of a whole 3D level."),
    click.option("--max-slope", metavar="DEGREES", default=45.0, help="To bake; 45 by default."),
    click.option("--max-drop", metavar="H", default=0.0, help="Bake links down such ledges."),
    click.option("--max-jump", metavar="W", default=0.0, help="Bake links across such gaps."),
    click.option("--agent-radius", metavar="R", default=0.0, help="Build for an agent this size."),
    click.option("--simplify", metavar="SIZE", default=0.0, help="Drop detail of this size."),
    click.option(
        "--islands",
        metavar="all|largest|X,Y[,Z]",
        default="all",
        callback=_as_islands,
        help="The connected parts to keep.",
    ),
    click.option("--tolerance", metavar="SIZE", type=float, help="Close gaps up to this size."),
    click.option("--crs", metavar="CRS", help="Such as EPSG:3067, or planar for plain x and y."),
]


@dataclass
class MapFile:
    """A map's name and how to open it."""

    name: str
    boundary: str | None
    obstacles: tuple[str, ...]
    walkable: tuple[str, ...]
    all_walkable: bool
    areas: tuple[str, ...]
    area_costs: tuple[tuple[str, float], ...]
    unknown: str | None
    objects: tuple[str, ...]
    up: str
    agent_height: float
    max_step: float | None
    bake: bool
    max_slope: float
    bake_cell_size: float | None
    max_drop: float
    max_jump: float
    agent_radius: float
    simplify: float
    islands: Any
    tolerance: float | None
    crs: str | None

    def _options(self) -> dict[str, Any]:
        options = vars(self) | {
            "obstacles": self.obstacles or None,
            "objects": self.objects or None,
        }
        if options.pop("all_walkable") and self.walkable:
            raise click.UsageError("give --walkable or --all-walkable, not both")
        options["walkable"] = self.walkable or self.all_walkable
        options["areas"] = dict.fromkeys(self.areas) | dict(self.area_costs) or None
        del options["area_costs"]
        options["cell_size"] = options.pop("bake_cell_size")
        options["path"] = options.pop("name")
        return options

    def spare(self, *outputs: str | None) -> None:
        """Refuse outputs that would replace the map's files."""
        inputs = [self.name, self.boundary]
        if any(outputs) and self.name.lower().endswith((".yaml", ".yml")):
            from ..formats.files import as_path
            from ..formats.ros import picture_of

            inputs.append(str(picture_of(as_path(self.name))))
        for output in outputs:
            spare(output, *inputs)

    def mesh(self, *, explain: bool = False) -> "NavMesh":
        """The map as a mesh."""
        return self.mesh_and_cell_size(explain=explain)[0]

    def grid(self, cell_size: float | None, radius: float) -> "Grid":
        """The map as a grid, for an agent of a radius."""
        if self.bake_cell_size is not None:
            raise click.UsageError(
                "--bake-cell-size does not apply to a grid; build the mesh first"
            )
        with working("loading"):
            from ..core.arguments import as_distance
            from ..formats.loading import load_grid

            room: Any = {"agent_radius": max(self.agent_radius, as_distance(radius, "radius"))}
            return load_grid(**self._options() | room | {"cell_size": cell_size})

    def mesh_and_cell_size(self, *, explain: bool = False) -> tuple["NavMesh", float]:
        """The map as a mesh, and the size of its own cells or else one that suits it."""
        with working("loading"):
            from ..formats.loading import load_with_cell_size

            mesh, own = load_with_cell_size(**self._options(), explain=explain)
        return mesh, own or mesh._snapshot.base_map.side / CELLS_ACROSS


def map_options(*, required: bool = True) -> Callable[[Command], Command]:
    """Give a command MAP and its options, as a `MapFile` in its first argument.

    If MAP is not `required` and is left out, that argument is None.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            source = MapFile(*(values.pop(field.name) for field in fields(MapFile)))
            return command(None if source.name is None else source, **values)

        own = vars(run).pop("__click_params__", [])
        argument = click.argument("name", metavar="MAP" if required else "[MAP]", required=required)
        decorated: Any = run
        # The short name too, unless the command has cells of its own.
        names = ["--bake-cell-size", *({"--cell-size"} - {n for p in own for n in p.opts})]
        cell = click.option(*names, metavar="SIZE", type=float, help="The detail of a bake.")
        for option in reversed([argument, *_OPTIONS, cell]):
            decorated = option(decorated)
        decorated.__click_params__ += own  # so that help lists the command's own options first
        return decorated

    return decorate
