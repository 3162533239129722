"""DXF and SVG plans, against shapes and lengths worked out by hand."""

import gzip
import math
import sys

import ezdxf
import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from ezdxf.xclip import XClip
from map_samples import free_space
from matplotlib.path import Path
from shapely import Point, box

import navmesh
from navmesh import NavMeshError
from navmesh.cli import commands, main

PAGE = box(0, 0, 100, 100)
SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]
WALLS = {"layer": "Walls"}


def assert_blocks(mesh, *shapes, slack=1e-6):
    assert (free_space(mesh) ^ (PAGE - shapely.union_all(shapes))).area < slack


@pytest.fixture
def drawing():
    return ezdxf.new(units=0)


@pytest.fixture
def load_dxf(drawing, tmp_path):
    def load(fmt="asc", **options):
        drawing.saveas(tmp_path / "a.dxf", fmt=fmt)
        bounds = {} if "walkable" in options else {"boundary": PAGE}
        return navmesh.load(tmp_path / "a.dxf", **bounds | options)

    return load


def add_fill(layout, *rings, **attributes):
    hatch = layout.add_hatch(dxfattribs=attributes)
    for ring in rings:
        hatch.paths.add_polyline_path(ring)


def add_two_rooms(model, unit=1):
    """10 x 4 m, with a door from y = 3 to 4 in the wall at x = 5."""
    corners = np.array([(0, 0), (10, 0), (10, 4), (0, 4)]) * unit
    model.add_lwpolyline(corners, close=True, dxfattribs=WALLS)
    model.add_line((5 * unit, 0), (5 * unit, 3 * unit), dxfattribs=WALLS)
    model.add_arc((5 * unit, 4 * unit), unit, 180, 360, dxfattribs={"layer": "Doors"})
    model.add_linear_dim((0, 2 * unit), (0, 0), (10 * unit, 0), dxfattribs=WALLS).render()
    model.add_text("Hall", dxfattribs={"layer": "Notes"})


@pytest.mark.parametrize("fmt", ["asc", "bin"])
def test_walls_are_chosen_by_layer(drawing, load_dxf, fmt):
    add_two_rooms(drawing.modelspace())
    with pytest.raises(NavMeshError, match="the layers are: 'Doors', 'Walls'$"):
        load_dxf(fmt)
    assert load_dxf(fmt, obstacles="WALLS").find_path((2, 1), (8, 1)).length == 2 * 13**0.5
    assert load_dxf(fmt, obstacles=["Walls", "Doors"]).find_path((2, 1), (8, 1)) is None
    drawing.layers.add("Doors").freeze()
    assert load_dxf(fmt).reachable((2, 1), (8, 1))


@pytest.mark.parametrize("code, unit", [(4, 1000), (1, 1 / 0.0254), (6, 1)])
def test_points_are_in_drawing_units_and_lengths_in_metres(drawing, load_dxf, code, unit):
    drawing.units = code
    add_two_rooms(drawing.modelspace(), unit)
    options, ends = {"obstacles": "Walls", "boundary": None}, np.array([(2, 1), (8, 1)]) * unit
    mesh = load_dxf(**options)
    assert mesh.find_path(*ends).length == pytest.approx(2 * 13**0.5)
    assert mesh.find_path(*ends).points[1] == pytest.approx((5 * unit, 3 * unit))
    assert mesh.find_path(*ends, radius=0.49) and not mesh.find_path(*ends, radius=0.51)
    plain = load_dxf(**options, crs="planar")
    assert plain.find_path(*ends).length == pytest.approx(2 * 13**0.5 * unit)


@pytest.mark.parametrize("version", ["R2000", "R2018"])
def test_layer_names_in_any_alphabet(tmp_path, version):
    drawing = ezdxf.new(version)
    for layer in ("Wände", "Стены"):
        drawing.modelspace().add_line((0, 0), (1, 1), dxfattribs={"layer": layer})
    drawing.saveas(tmp_path / "a.dxf")
    with pytest.raises(NavMeshError, match="'Wände', 'Стены'$"):
        navmesh.load(tmp_path / "a.dxf")


def test_blocks(drawing, load_dxf):
    post = drawing.blocks.new("post", base_point=(10, 10))
    add_fill(post, SQUARE)
    add_fill(post, np.add(SQUARE, 10), layer="Furniture")
    drawing.blocks.new("pair").add_blockref("post", (10, 10), {"xscale": 0.5}).grid((1, 2), (0, 20))
    model = drawing.modelspace()
    model.add_blockref("pair", (50, 10), WALLS | {"rotation": 90})
    model.add_blockref("post", (-70, 70), WALLS | {"extrusion": (0, 0, -1)})
    XClip(model.add_blockref("post", (20, 90), WALLS)).set_block_clipping_path([(0, 0), (4, 10)])
    model.add_blockref("post", (20, 50), {"layer": "Other"})
    expected = box(40, 15, 50, 20), box(40, 35, 50, 40), box(70, 60, 80, 70), box(10, 80, 14, 90)
    assert_blocks(load_dxf(obstacles="Walls"), *expected)


def test_fills_and_widths(drawing, load_dxf):
    model = drawing.modelspace()
    add_fill(model, np.multiply(SQUARE, 3), np.add(SQUARE, 10))
    model.add_solid([(40, 0), (50, 0), (40, 10), (50, 10)])
    model.add_lwpolyline([(60, 10), (80, 10), (80, 30)], dxfattribs={"const_width": 2})
    model.add_polyline2d([(70, 90, 0, 8), (90, 90, 0, 0)], format="xyse")
    model.add_polyface().append_face([(0, 40, 0), (10, 40, 0), (10, 50, 3), (0, 50, 3)])
    model.add_hatch().paths.add_edge_path().add_arc((50, 60), 10)
    solids = box(0, 0, 30, 30) - box(10, 10, 20, 20), box(40, 0, 50, 10), box(0, 40, 10, 50)
    band = box(60, 9, 81, 11), box(79, 9, 81, 30), shapely.Polygon([(70, 90), (90, 86), (90, 94)])
    assert_blocks(load_dxf(), *solids, *band, Point(50, 60).buffer(10, 256), slack=0.5)


@pytest.mark.parametrize(
    "add",
    [
        lambda model: model.add_circle((50, 50), 10),
        lambda model: model.add_arc((-50, 50), 10, 10, 350, dxfattribs={"extrusion": (0, 0, -1)}),
        lambda model: model.add_ellipse((50, 50), (10, 0), 1),
        lambda model: model.add_lwpolyline([(40, 50, 1), (60, 50, 1)], "xyb", close=True),
        lambda model: model.add_circle((50, 50), 10).to_spline(),
    ],
)
def test_curves(drawing, load_dxf, add):
    add(drawing.modelspace())
    around = 2 * 300**0.5 + 10 * math.pi / 3
    assert load_dxf().find_path((50, 30), (50, 70)).length == pytest.approx(around, rel=1e-3)


def test_multilines_and_upright_faces(drawing, load_dxf):
    drawing.modelspace().add_mline([(30, 0), (30, 100)], dxfattribs={"scale_factor": 2})
    drawing.modelspace().add_3dface([(60, 0, 0), (60, 100, 0), (60, 100, 3), (60, 0, 3)])
    assert load_dxf().components == 4


def test_no_gap_opens_where_a_wall_meets_a_curve(drawing, load_dxf):
    model, turns = drawing.modelspace(), np.random.default_rng(0).uniform(0, math.tau, 12)
    model.add_circle((50, 50), 20)
    for way in np.column_stack([np.cos(turns), np.sin(turns)]):
        model.add_line(50 + 20 * way, 50 + 80 * way)
    assert load_dxf().components == 13


def test_a_floor_of_loose_lines_with_a_hole(drawing, load_dxf):
    model = drawing.modelspace()
    model.add_lwpolyline([(100, 0), (0, 0), (0, 100), (100, 100)])
    model.add_arc((100, 50), 50, 270, 90)
    model.add_lwpolyline(np.add(SQUARE, 20), close=True)
    for walkable in (True, "0"):
        area = free_space(load_dxf(walkable=walkable)).area
        assert area == pytest.approx(9900 + 1250 * math.pi, rel=1e-3)


def test_a_hole_may_lie_along_the_outline_and_floors_side_by_side(drawing, load_dxf):
    for shape in shapely.box(0, 0, 10, 10), shapely.box(0, 4, 2, 6), shapely.box(10, 0, 15, 10):
        drawing.modelspace().add_lwpolyline(shape.exterior.coords[:-1], close=True)
    mesh = load_dxf(walkable=True)
    assert free_space(mesh).area == pytest.approx(146) and mesh.components == 1


def test_what_cannot_be_drawn_is_refused_only_where_it_is_chosen(drawing, load_dxf):
    model = drawing.modelspace()
    add_fill(model, SQUARE, **WALLS)
    model.add_region(dxfattribs={"layer": "Solids"}).sab = b"ACIS BinaryFile"
    drawing.add_xref_def("other.dwg", "other")
    model.add_blockref("other", (0, 0), {"layer": "Linked"})
    assert_blocks(load_dxf(obstacles="Walls"), box(0, 0, 10, 10))
    for layer, cause in ("Solids", "has a REGION"), ("Linked", "'other', which is not in this"):
        with pytest.raises(NavMeshError, match=cause):
            load_dxf(obstacles=layer)


def test_blocks_that_multiply(drawing, load_dxf):
    drawing.blocks.new("b0").add_line((0, 0), (1, 1))
    for level in range(1, 4):
        drawing.blocks.new(f"b{level}").add_blockref(f"b{level - 1}", (0, 0)).grid((99, 99), (1, 1))
    drawing.modelspace().add_blockref("b3", (0, 0))
    with pytest.raises(NavMeshError, match="941,480,149,401 entities.*limit"):
        load_dxf()
    drawing.blocks["b0"].add_blockref("b3", (0, 0))
    with pytest.raises(NavMeshError, match="contain themselves"):
        load_dxf()


def test_the_command_line(drawing, tmp_path, capsys):
    add_two_rooms(drawing.modelspace())
    drawing.saveas(name := str(tmp_path / "a.dxf"))
    with pytest.raises(SystemExit):
        main(["info", name])
    assert "--obstacles or --walkable" in capsys.readouterr().err
    line = ["path", name, "--start", "2", "1", "--goal", "8", "1", "--obstacles", "Walls"]
    assert "7.21" in CliRunner().invoke(commands, line).output


NAMESPACES = """xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" """
RECT = '<rect width="10" height="10"/>'


@pytest.fixture
def load_svg(tmp_path):
    def load(body, page='width="210mm" height="210mm" viewBox="0 0 100 100"', **options):
        (tmp_path / "a.svg").write_text(f"<svg {NAMESPACES} {page}>{body}</svg>")
        return navmesh.load(tmp_path / "a.svg", **options)

    return load


FRAME = "M10,10H40V40H10z m10 10h10v10h-10z"
HOLED = box(10, 10, 40, 40) - box(20, 20, 30, 30)
PAINTED = {
    '<rect x="10%" y="7.5pt" width="1e1" height="20px"/>': box(10, 10, 20, 30),
    f'<g transform="translate(50) rotate(90)"><g transform="scale(2,1)">{RECT}</g></g>': box(
        40, 0, 50, 20
    ),
    f'<path d="{FRAME}"/>': box(10, 10, 40, 40),
    f'<g fill-rule="evenodd"><path d="{FRAME}"/></g>': HOLED,
    '<path d="M10,10H40V40H10z m10 10v10h10v-10z"/>': HOLED,
    '<polygon points="15,15 35,15 35,35 15,35" fill="none" stroke="red" stroke-width="10"/>': HOLED,
    '<line x1="10" x2="30" y1="9" y2="9" stroke="red" stroke-linecap="square"/>': box(
        9.5, 8.5, 30.5, 9.5
    ),
    '<path transform="scale(1 5)" d="M0 2H50" style="stroke:#000;stroke-width:2"/>': box(
        0, 5, 50, 15
    ),
    f'<defs><g id="a">{RECT}</g></defs><use xlink:href="#a" x="5" transform="scale(2)"/>': box(
        10, 0, 30, 20
    ),
    f'<symbol id="a" viewBox="0 0 10 10">{RECT}</symbol><use href="#a" width="40" height="20"/>': (
        box(10, 0, 30, 20)
    ),
    f'<svg x="20" width="5" height="50">{RECT}</svg>': box(20, 0, 25, 10),
    f'<clipPath id="c">{RECT}</clipPath><circle r="50" clip-path="url(#c)"/>': box(0, 0, 10, 10),
    f'<mask id="m"><path d="M0 0H20V10H0z" fill="#fff"/>{RECT}</mask>'
    '<circle r="50" mask="url(#m)"/>': box(10, 0, 20, 10),
    f'<rect width="100%" height="100%" fill="white"/>{RECT}': box(0, 0, 10, 10),
    f'<circle r="50" class="a" fill="red"/>{RECT}<style>svg > .a {{fill:none}}</style>': box(
        0, 0, 10, 10
    ),
    f'<marker>{RECT}</marker><g display="none">{RECT}</g><g opacity="0">{RECT}</g>'
    f'<g visibility="hidden">{RECT}</g><g fill="#0000">{RECT}</g><text>a</text>': Point(0, 0),
}


@pytest.mark.parametrize("body", PAINTED, ids=range(len(PAINTED)))
def test_what_is_painted_blocks(load_svg, body):
    assert_blocks(load_svg(body), PAINTED[body])


@pytest.mark.parametrize(
    "body, area",
    [
        ('<circle cx="50" cy="50" r="20"/>', 400 * math.pi),
        ('<ellipse cx="50" cy="50" rx="20" ry="10"/>', 200 * math.pi),
        ('<rect width="40" height="40" rx="10"/>', 1200 + 100 * math.pi),
        ('<path d="M30 50a20 20 0 0140 0z"/>', 200 * math.pi),
        ('<path d="M20 50q15 30 30 0t30 0"/>', 600),
        ('<path d="M20 50c0 30 30 30 30 0"/>', 540),
    ],
)
def test_svg_curves(load_svg, body, area):
    assert 1e4 - free_space(load_svg(body)).area == pytest.approx(area, rel=2e-3)


def test_the_nonzero_rule_on_a_path_that_crosses_itself(load_svg):
    rng = np.random.default_rng(1)
    corners, probes = rng.uniform(0, 100, (12, 2)), rng.uniform(0, 100, (300, 2))
    rays = (corners @ (1, 1j))[None] - (probes @ (1, 1j))[:, None]
    turns = np.rint(np.angle(np.roll(rays, -1, 1) / rays).sum(1) / math.tau)
    is_odd = Path(corners).contains_points(probes)
    assert ((turns != 0) != is_odd).any()
    for rule, is_inside in ("nonzero", turns != 0), ("evenodd", is_odd):
        points = " ".join(map(str, corners.ravel()))
        mesh = load_svg(f'<polygon fill-rule="{rule}" points="{points}"/>')
        assert (shapely.contains_xy(free_space(mesh), probes) != is_inside).all()


def test_the_view_box_is_the_boundary(load_svg):
    mesh = load_svg(RECT, 'width="5cm" height="5cm" viewBox="-10,-20,30,40"')
    assert mesh.bounds == (-10, -20, 20, 20) and mesh.frame.y_down
    assert load_svg(RECT, 'width="1in" height="48"').bounds == (0, 0, 96, 48)
    assert load_svg(RECT, "").bounds == (-1, -1, 11, 11)
    assert load_svg(RECT, boundary=box(0, 0, 200, 20)).bounds == (0, 0, 200, 20)


def layer(name, body, style=""):
    return f'<g inkscape:groupmode="layer" inkscape:label="{name}" style="{style}">{body}</g>'


def test_inkscape_layers(load_svg):
    door = '<rect id="door" class="oak" x="20" width="10" height="10"/>'
    room = '<rect width="50" height="50" fill="none" stroke="#000"/>'
    body = layer("Walls", RECT) + layer("Rooms", room, "display:none") + layer("Empty", "")
    assert_blocks(load_svg(body), box(0, 0, 10, 10))
    body += layer("Doors", door)
    with pytest.raises(NavMeshError, match="are: 'Walls', 'Rooms', 'Empty', 'Doors'$"):
        load_svg(body)
    assert_blocks(load_svg(body, obstacles="walls"), box(0, 0, 10, 10))
    for name in ("Doors", "door", "oak"):
        assert_blocks(load_svg(body, obstacles=name), box(20, 0, 30, 10))
    assert free_space(load_svg(body, obstacles="Walls", walkable="Rooms")).area == 2400
    assert free_space(load_svg(room, walkable=True)).area == 2500
    with pytest.raises(NavMeshError, match="nothing is filled or stroked in 'Empty'"):
        load_svg(body, obstacles="Empty")


def test_svg_as_illustrator_saves_it(tmp_path):
    text = """<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [
  <!ENTITY ns_svg "http://www.w3.org/2000/svg"> <!ENTITY ns_ai "urn:illustrator">]>
<svg xmlns="&ns_svg;" xmlns:i="&ns_ai;" x="0px" y="0px" viewBox="0 0 100 100">
<style type="text/css"><![CDATA[ .st0{fill:none;stroke:#000;stroke-width:4;} ]]></style>
<switch><foreignObject requiredExtensions="&ns_ai;" width="1" height="1"/><g i:extraneous="self">
  <g id="W_x26_C" data-name="Wände"><polyline class="st0" points="10,0 10,50 \t"/></g>
  <g id="Doors"><path class="st0" d="M10,50c5.5,0,10-4.5,10-10"/></g>
</g></switch></svg>"""
    (tmp_path / "a.svgz").write_bytes(gzip.compress(text.encode("latin-1")))
    with pytest.raises(NavMeshError, match="the layers are: 'Wände', 'Doors'$"):
        navmesh.load(tmp_path / "a.svgz")
    assert_blocks(navmesh.load(tmp_path / "a.svgz", obstacles="Wände"), box(8, 0, 12, 50))


COPIES = "".join(f'<g id="a{i + 1}">' + f'<use href="#a{i}"/>' * 10 + "</g>" for i in range(9))


def test_copies_that_lie_on_one_another_count_once(load_svg):
    copies = COPIES[: COPIES.index('<g id="a4">')]
    assert_blocks(load_svg(f'<g id="a0">{RECT}</g>{copies}', obstacles="a3"), box(0, 0, 10, 10))


@pytest.mark.parametrize(
    "body, cause",
    [
        (f'<g id="a0">{RECT}</g>{COPIES}', "elements; the limit"),
        ('<g id="a"><use href="#a"/></g>', "contain themselves"),
        ('<clipPath id="c"><rect clip-path="url(#c)"/></clipPath><g clip-path="url(#c)"/>', "them"),
        ('<use href="other.svg#a"/>', "another file"),
        ('<path d="M0 0L10 10L20"/>', "malformed"),
        ('<path d="M0 0L10 10X20 5"/>', "malformed"),
        ('<rect width="1,5" height="2"/>', "not a length"),
        ('<rect width="1e999" height="2"/>', "not a length"),
    ],
    ids=range(8),
)
def test_svg_that_is_refused(load_svg, body, cause):
    with pytest.raises(NavMeshError, match=cause):
        load_svg(body)


@pytest.mark.parametrize("name, module", [("a.dxf", "ezdxf"), ("a.svg", "svgelements")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, module):
    (tmp_path / name).write_text("x")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(NavMeshError, match=r"navmesh\[plans\].*pip install"):
        navmesh.load(tmp_path / name)
