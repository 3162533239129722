"""What each kind of DXF entity covers, seen from above."""

from collections.abc import Iterable
from typing import Any

import shapely

from ...core.errors import NavMeshError
from .marks import Marks, joined, marks_of
from .outlines import Pen, filled

ANNOTATIONS = set(
    """TEXT MTEXT RTEXT ATTDEF ATTRIB DIMENSION ARC_DIMENSION LARGE_RADIAL_DIMENSION LEADER MLEADER
    MULTILEADER TOLERANCE ACAD_TABLE POINT XLINE RAY SHAPE IMAGE WIPEOUT OLEFRAME OLE2FRAME
    PDFUNDERLAY PDFREFERENCE DWFUNDERLAY DGNUNDERLAY VIEWPORT LIGHT""".split()
)
_LINES = "LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "HELIX"


def entity_marks(entity: Any, layer: str) -> Marks:
    """Lines and outlines are thin walls, and fills are solid. An unknown kind is refused."""
    from ezdxf import path, render

    kind = entity.dxftype()
    if kind in _LINES:
        return _traced([path.make_path(entity)])
    if kind in ("HATCH", "MPOLYGON"):
        entity.paths.paths = list(entity.paths.rendering_paths(entity.dxf.get("hatch_style", 0)))
        return _filled(path.from_hatch(entity))
    if kind in ("SOLID", "TRACE", "3DFACE"):
        return _faces([entity.wcs_vertices()])
    if kind == "MLINE":
        return joined(entity_marks(part, layer) for part in entity.virtual_entities())
    if kind == "MESH":
        return _faces(render.MeshBuilder.from_mesh(entity).faces_as_vertices())
    if kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
        return _faces(render.MeshBuilder.from_polyface(entity).faces_as_vertices())
    if kind in ("POLYLINE", "LWPOLYLINE"):
        return _widened(entity, _traced([_polyline_path(entity)]))
    if kind == "INSERT":
        raise NavMeshError(
            f"layer {layer!r} places {entity.dxf.name!r}, which is not in this file; bind it first"
        )
    raise NavMeshError(f"layer {layer!r} has a {kind}, which has no outline to read; explode it")


def _polyline_path(polyline: Any) -> Any:
    from ezdxf import path

    if polyline.dxftype() == "POLYLINE":  # a smoothed one also lists the frame that steers it
        corners = polyline.vertices
        corners[:] = [v for v in corners if not v.dxf.flags & v.SPLINE_FRAME_CONTROL_POINT]
    return path.make_path(polyline)


def _widened(polyline: Any, centre: Marks) -> Marks:
    """A polyline's centre line, with what its width covers."""
    from ezdxf.render import TraceBuilder

    if not polyline.has_width or getattr(polyline, "is_3d_polyline", False):
        return centre
    if polyline.dxf.hasattr("const_width") and (half := polyline.dxf.const_width / 2) > 0:
        band = shapely.buffer(centre.shapes, half, cap_style="flat", join_style="mitre")
        return centre._replace(shapes=band)
    elevation = polyline.dxf.elevation
    band = TraceBuilder.from_polyline(polyline, segments=96)
    faces = band.faces_wcs(polyline.ocs(), getattr(elevation, "z", elevation))
    return joined([centre, _faces(faces)])


def _pen_of(paths: Iterable[Any]) -> Pen:
    pen = Pen()
    for part in (part for whole in paths for part in whole.sub_paths()):
        pen.move_to(part.start)
        for command in part:
            end, *controls = command
            pen.curve_to(*controls, end) if controls else pen.line_to(end)
    return pen


def _traced(paths: Iterable[Any]) -> Marks:
    pen = _pen_of(paths)
    return marks_of([shapely.linestrings(line) for line in pen.lines()], pen.sag)


def _filled(paths: Iterable[Any]) -> Marks:
    pen = _pen_of(paths)
    return marks_of(filled(pen.lines(), even_odd=True), pen.sag)


def _faces(faces: Iterable[Any]) -> Marks:
    """Flat faces in space. An upright one covers nothing, but is a thin wall."""
    from ezdxf.path import from_vertices

    def seen(face: Any) -> Marks:
        outline = [from_vertices(face, close=True)]
        return fill if len((fill := _filled(outline)).shapes) else _traced(outline)

    return joined(map(seen, faces))
