"""What an end of a way sees, found only as far as it can matter to a way of some length."""

import math
from typing import Any

from ..core.heap import ENTRY
from ..jit.decorators import inline, inner, shared
from ..jit.structs import List, growing
from ..mesh.mesh import Mesh
from .cones import ConeWorkspace, cone_bound, cross_polygon, open_start
from .roots import add_root
from .workspace import open_gates_to


class View(ConeWorkspace):
    """`met` has the corners seen, and the goal is the way's other end."""

    done: int  # cones that have been followed or put off
    put_off: List = growing(ENTRY)
    complete_to: float  # no way that is shorter leaves by those


@inner
def open_view(mesh: Mesh, view: View, place: Any, other: Any, is_gated: bool) -> None:
    """Begin to look round from a place. If gated, it skips dead ends without the other place."""
    view.goal_x, view.goal_y, view.done = other.x, other.y, 0
    open_gates_to(mesh, view, other.polygon)
    view.gate_mask *= is_gated
    view.roots.resize(0)
    view.cones.resize(0)
    view.met.resize(0)
    view.fan.resize(0)
    view.put_off.resize(0)
    open_start(mesh, view, add_root(view, place.x, place.y, 0.0, -1, ~place.polygon, 0))


@inline
def _take_up(view: View, reach: float) -> None:
    """Queue again the cones that were put off and are now within reach."""
    count, view.complete_to = 0, math.inf
    for i in range(len(view.put_off)):
        bound, cone = view.put_off[i].key, view.put_off[i].item
        if bound <= reach:
            view.cones.push()
            view.cones[len(view.cones) - 1] = view.cones[cone]
        else:
            view.put_off[count].key, view.put_off[count].item = bound, cone
            count, view.complete_to = count + 1, min(view.complete_to, bound)
    view.put_off.resize(count)


@shared
def widen(mesh: Mesh, view: View, reach: float) -> int:
    """Follow the cones by which the way may be no longer than `reach`, and count them."""
    _take_up(view, reach)
    first = view.done
    done = first
    while done < len(view.cones):
        bound = cone_bound(mesh, view, done) if reach < math.inf else 0.0
        if bound <= reach:
            cross_polygon(mesh, view, done)
        else:
            entry = view.put_off.push()
            entry.key, entry.item, view.complete_to = bound, done, min(view.complete_to, bound)
        done += 1
    view.done = done
    return done - first
