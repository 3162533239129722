"""DXF drawings, by ezdxf: layers, blocks and units."""

import codecs
import io
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError

from ...core.errors import NavMeshError
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of, polygons_of
from ..features import NO_SHAPES, Features
from ..files import optional
from ..layers import walls_and_floors
from ..options import LoadOptions
from .dxf_entities import ANNOTATIONS, entity_marks
from .marks import Marks, check_nesting, check_placed, joined, sealed

MAX_BYTES = 2**28  # ezdxf takes some ten times a file's size in memory
_INHERITED = "0"  # in a block, this layer stands for that of the block's reference
_METRES = {  # by the code in $INSUNITS
    1: ("inch", 0.0254),
    2: ("foot", 0.3048),
    3: ("mile", 1609.344),
    4: ("millimetre", 0.001),
    5: ("centimetre", 0.01),
    7: ("kilometre", 1000),
    10: ("yard", 0.9144),
    14: ("decimetre", 0.1),
    21: ("US survey foot", 1200 / 3937),
}


def read_dxf(path: Path, options: LoadOptions) -> Features:
    """The model space's walls and floors, in the drawing's coordinates."""
    ezdxf = optional("ezdxf", "reading DXF", "plans")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise NavMeshError(f"it has {size:,} bytes; the limit for DXF is {MAX_BYTES:,}")
    try:
        return _features(_parsed(ezdxf, path), options)
    except (ezdxf.DXFError, StopIteration, AssertionError, struct.error, ShapelyError) as error:
        raise NavMeshError(f"ezdxf cannot read it: {str(error) or 'it is damaged'}") from None


def _parsed(ezdxf: Any, path: Path) -> Any:
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8)  # ezdxf would refuse the mark
    if content.startswith(b"AutoCAD Binary DXF"):
        return ezdxf.readfile(path)
    content = b"\n".join(map(bytes.rstrip, content.lstrip().splitlines()))

    def text(encoding: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding, "surrogateescape")

    return ezdxf.read(text(ezdxf.filemanagement.dxf_stream_info(text("ascii")).encoding))


def _features(document: Any, options: LoadOptions) -> Features:
    model = document.modelspace()
    counts = _Census().of(model, 0)
    if not counts:
        raise NavMeshError("its model space has no lines or fills")
    names = sorted({name.casefold(): name for name in counts}.values())  # DXF ignores their case
    off = [row for row in document.layers if row.is_off() or row.is_frozen()]
    hidden = {_spelt(row.dxf.name).casefold() for row in off}
    shown = [name for name in names if name.casefold() not in hidden]
    blocks, floors = walls_and_floors(options.obstacles, options.walkable, names, shown)
    if options.walkable is True:
        blocks, floors = [], blocks

    def shapes_on(layers: list[str]) -> Array:
        keys = {name.casefold() for name in layers}
        check_placed(
            sum(counts[n] for n in counts if n.casefold() in keys), "entities on those layers"
        )
        return sealed(_Plotter(keys).block(model, _INHERITED in keys)) if keys else NO_SHAPES

    floor = _enclosed(shapes_on(floors)) if floors else NO_SHAPES
    return Features(shapes_on(blocks), floor, _crs_of(document))


def _crs_of(document: Any) -> str | None:
    """A system that turns the drawing's units into metres."""
    if (unit := _METRES.get(document.header.get("$INSUNITS"))) is None:
        return None
    return 'LOCAL_CS["drawing ({0})",UNIT["{0}",{1!r}],AXIS["x",EAST],AXIS["y",NORTH]]'.format(
        *unit
    )


def _enclosed(shapes: Array) -> Array:
    """The fills, and what the lines enclose. An outline within another is a hole."""
    lines = shapes[shapely.get_dimensions(shapes) == 1]
    floor = polygons_of(shapes)
    if len(lines):
        # The ends of an arc miss the lines that meet it by a rounding error.
        size = np.ptp(shapely.get_coordinates(lines), axis=0).max()
        grid = 10.0 ** np.floor(np.log10(size) - 8)
        area = shapely.build_area(shapely.union_all(lines, grid_size=grid))
        area = shapely.difference(area, _notches(lines, grid), grid_size=grid)
        floor = np.concatenate([floor, polygons_of(parts_of(area))])
    if not len(floor):
        raise NavMeshError("the walkable layers enclose nothing; close their outlines")
    return floor


def _notches(lines: Array, grid: float) -> Any:
    """The holes that touch the outline round them, which `build_area` takes for more floor."""
    rings = lines[shapely.is_ring(lines)]
    shapes = np.array([shapely.Polygon(ring.coords) for ring in rings], object)
    outer, inner = shapely.STRtree(shapes).query(shapely.buffer(shapes, 4 * grid), "covers")
    within = shapely.area(shapes[inner]) < 0.999 * shapely.area(shapes[outer])
    outer, inner = outer[within], inner[within]
    is_hole = np.bincount(inner, minlength=len(shapes)) % 2 == 1
    touches = shapely.dwithin(rings[outer], rings[inner], 4 * grid)
    return shapely.union_all(shapes[inner[touches & is_hole[inner]]])


def _drawn(block: Any) -> Iterator[tuple[Any, str]]:
    """A block's entities that may be walls, each with its layer."""
    for entity in block:
        if entity.dxftype() in ANNOTATIONS:
            continue
        if not entity.dxf.is_supported("layer"):  # ezdxf keeps only the tags of an unknown kind
            yield entity, _spelt(entity.graphic_properties().get("layer", _INHERITED))
        elif not entity.dxf.invisible:
            yield entity, _spelt(entity.dxf.layer)


def _spelt(name: str) -> str:
    """A name without the escapes in which older files keep letters outside their code page."""
    from ezdxf import decode_dxf_unicode

    return decode_dxf_unicode(name)


def _block_of(entity: Any) -> Any:
    """The block that an entity places; None for any other, and for one that is not in the file."""
    block = entity.block() if entity.dxftype() == "INSERT" else None
    return None if block is None or (block.block.is_xref and not len(block)) else block


class _Census:
    """Counts the entities that each layer will have, without making any copies."""

    def __init__(self) -> None:
        self._known: dict[str, Counter[str]] = {}

    def of(self, block: Any, depth: int) -> Counter[str]:
        check_nesting(depth, "blocks")
        if block.name not in self._known:
            counts: Counter[str] = Counter()
            for entity, layer in _drawn(block):
                if (inner := _block_of(entity)) is None:
                    counts[layer] += 1
                    continue
                copies = max(entity.dxf.row_count, 1) * max(entity.dxf.column_count, 1)
                for own, count in self.of(inner, depth + 1).items():
                    counts[layer if own == _INHERITED else own] += count * copies
            self._known[block.name] = counts
        return self._known[block.name]


class _Plotter:
    """Draws some layers, named in lower case. A block is drawn once, however often it is placed."""

    def __init__(self, layers: set[str]) -> None:
        self._layers = layers
        self._known: dict[tuple[str, bool], Marks] = {}

    def block(self, block: Any, is_chosen: bool) -> Marks:
        """A block's marks, where its reference `is_chosen` or not."""
        if (key := (block.name, is_chosen)) not in self._known:
            self._known[key] = joined(self._parts(block, is_chosen))
        return self._known[key]

    def _parts(self, block: Any, is_chosen: bool) -> Iterator[Marks]:
        for entity, layer in _drawn(block):
            is_wanted = is_chosen if layer == _INHERITED else layer.casefold() in self._layers
            if (inner := _block_of(entity)) is not None:
                yield from _copies(entity, self.block(inner, is_wanted))
            elif is_wanted:
                yield entity_marks(entity, layer)


def _copies(reference: Any, marks: Marks) -> Iterator[Marks]:
    if not len(marks.shapes):
        return
    from ezdxf.xclip import XClip

    if (clip := XClip(reference)).has_clipping_path and clip.is_clipping_enabled:
        outline = clip.get_block_clipping_path()
        corners = outline.inner_polygon() if outline.is_inverted_clip else outline.vertices
        window = shapely.make_valid(shapely.Polygon([(corner.x, corner.y) for corner in corners]))
        if outline.is_inverted_clip:
            window = shapely.box(*shapely.total_bounds(marks.shapes)).buffer(1) - window
        marks = marks.clipped(window)
    for copy in reference.multi_insert() if reference.mcount > 1 else [reference]:
        x, y, z, origin = np.array(list(copy.matrix44().rows()))
        if np.hypot(*z[:2]) > 1e-6 * abs(z[2]):
            raise NavMeshError(f"its block {copy.dxf.name!r} is tilted out of the plan; explode it")
        yield marks.moved(np.array([x, y, origin])[:, :2])
