"""The ways from one polygon to the hubs: each label of each corner in sight, where it is taut."""

from typing import Any

from ..core.geometry import distance, heading
from ..jit.decorators import inline, inner
from ..mesh.mesh import Mesh
from ..search.cones import RIGHT
from .graph import TURN_SLACK, Graph, toward
from .labels import Labelling
from .rivals import offer_way, turn_to_edge, turn_to_sight
from .ways import Ways


@inline
def _ray(mesh: Mesh, corner: Any, ray: int) -> tuple[float, float]:
    """The unit direction of a sight's ray."""
    point = mesh.edges[max(ray, ~ray)]
    x, y = toward(corner, point.x, point.y)
    return (x, y) if ray >= 0 else (-x, -y)


@inline
def _clip(low: float, high: float, length: float, first: float, last: float) -> tuple[float, float]:
    """Narrow a stretch of an edge to where a linear function, given at its ends, is 0 or more."""
    if first < 0 and last < 0:
        return 1.0, 0.0
    if first < 0:
        return max(low, length * first / (first - last)), high
    return low, min(high, length * first / (first - last)) if last < 0 else high


@inline
def _mouth(mesh: Mesh, sight: Any) -> tuple[Any, Any]:
    """The ends of a segment that spans all the ways between a sight's corner and its polygon."""
    if sight.edge >= 0:
        return mesh.edges[sight.edge], mesh.edges[mesh.edges[sight.edge].next]
    own = mesh.edges[mesh.polygons[sight.polygon].first]
    while own.corner != sight.corner:
        own = mesh.edges[own.next]
    return mesh.edges[own.previous], mesh.edges[own.next]


@inner
def _collect(mesh: Mesh, graph: Graph, labels: Labelling, job: Ways, index: int) -> None:
    """Offer those labels of a sight's corner whose way goes on round the corner."""
    sight, out, slack = job.sights[index], job.exits.push(), mesh.tolerance
    corner, inward = mesh.corners[sight.corner], graph.inward[sight.corner]
    (rx, ry), (lx, ly) = _ray(mesh, corner, sight.right), _ray(mesh, corner, sight.left)
    a, b = _mouth(mesh, sight)
    (ax, ay), (bx, by) = (
        heading(corner.x, corner.y, a.x, a.y),
        heading(corner.x, corner.y, b.x, b.y),
    )
    length = out.length = distance(a.x, a.y, b.x, b.y)
    dx, dy = (b.x - a.x) / length, (b.y - a.y) / length
    out.along, out.aside = -ax * dx - ay * dy, ax * dy - ay * dx
    out.edge, out.corner, out.window = sight.edge, sight.corner, -1
    low, high = _clip(0.0, length, length, rx * ay - ry * ax + slack, rx * by - ry * bx + slack)
    low, high = _clip(low, high, length, ax * ly - ay * lx + slack, bx * ly - by * lx + slack)
    turn_to_sight(mesh, job, out, low, high)
    slack += TURN_SLACK * (abs(out.along) + abs(out.aside) + length)
    # Of all the sight's directions, the one nearest the wall is taut with the most ways on.
    x, y, sense = (rx, ry, -1.0) if sight.turn == RIGHT else (lx, ly, 1.0)
    run = labels.runs[sight.corner]
    job.steps += run.size
    for i in range(run.first, run.first + run.size):
        held, first, last = labels.held[i], low, high
        if labels.arcs[held.label] >= 0:
            arc = graph.arrivals[labels.arcs[held.label]]  # it points back along the way
            ux, uy = sense * arc.x, sense * arc.y
            if min(ux * y - uy * x, ux * inward.y - uy * inward.x) < -TURN_SLACK:
                continue
            at_a, at_b = ux * ay - uy * ax + slack, ux * by - uy * bx + slack
            first, last = _clip(low, high, length, at_a, at_b)
        if first <= last:
            offer_way(mesh, labels, job, held, first, last)


@inner
def collect_ways(mesh: Mesh, graph: Graph, labels: Labelling, job: Ways, polygon: int) -> None:
    """Fill `job` for a polygon."""
    job.stamp += 1
    job.hubs.resize(len(labels.order))
    job.exits.resize(0)
    job.ways.resize(0)
    job.met.resize(0)
    for index in range(job.sight_offsets[polygon], job.sight_offsets[polygon + 1]):
        turn_to_edge(mesh, labels, job, job.sights[index].edge)
        _collect(mesh, graph, labels, job, index)
