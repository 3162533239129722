"""The borders between prices, as walls that a flood crosses at points spread along them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..jit.decorators import kernel
from ..jit.structs import Array
from ..mesh.layout import Layout
from ..mesh.linework import BARRIER
from ..mesh.mesh import Mesh, make_mesh
from ..mesh.outline import wall_ends
from ..mesh.query.locate import pulled_in
from ..mesh.query.places import Places
from ..mesh.query.probe import PLACE

MAX_CROSSINGS = 20_000  # beyond the ends of the edges; each may have to look at all the others


class Borders(NamedTuple):
    mesh: Mesh  # with the same polygons and edges, and walls on the borders
    edges: Array  # one side of each border
    contrasts: Array  # its lower price over its higher

    @staticmethod
    def of(mesh: Mesh, prices: Array) -> "Borders":
        twins, own = mesh.edges["twin"], prices[mesh.edges["polygon"]]
        edges = np.flatnonzero((twins >= 0) & (own < own[twins]))
        tags = mesh.layout.tags.copy()
        tags[np.append(edges, twins[edges])] |= BARRIER
        walled = make_mesh(Layout(**mesh.layout.fields() | {"tags": tags}))
        return Borders(walled, edges, own[edges] / own[twins[edges]])

    def crossings(
        self, far: Callable[[Array], Array], reach: float, least: float, fineness: float
    ) -> Array:
        """Pairs of places, one on each side of a border, up to `reach` from the sources.

        `far` gives the distance of points from the sources. Crossings are about `fineness` times
        that apart, and closer where prices differ much, but need not be closer than `least`.
        """
        a, b = wall_ends(self.mesh, self.edges).view(np.complex128).T
        gaps = far((a + b) / 2)
        border = np.flatnonzero(gaps - np.abs(b - a) / 2 <= reach)
        a, b, gaps = a[border], b[border], gaps[border]
        points, borders, room = [a, b], [border, border], MAX_CROSSINGS
        while len(a):
            spacing = fineness * np.maximum(self.contrasts[border], 0.1) * gaps
            lengths = np.abs(b - a)
            split = (lengths > np.maximum(spacing, least)) & (gaps - lengths / 2 <= reach)
            if (room := room - int(split.sum())) < 0:
                break
            a, b, border = a[split], b[split], border[split]
            middles = (a + b) / 2
            points.append(middles)
            borders.append(border)
            a, b, border = np.append(a, middles), np.append(middles, b), np.tile(border, 2)
            gaps = far((a + b) / 2)
        edges = self.edges[np.concatenate(borders)]
        sides = np.column_stack([edges, self.mesh.layout.twins[edges]]).ravel()
        places, both = np.zeros(len(sides), PLACE), np.repeat(np.concatenate(points), 2)
        places["given_x"], places["given_y"] = both.real, both.imag
        places["polygon"] = self.mesh.edges["polygon"][sides]
        _pull_in(self.mesh, Places(places=places))
        return places


@kernel
def _pull_in(mesh: Mesh, located: Places) -> None:
    for i in range(len(located.places)):
        place = located.places[i]
        place.x, place.y = pulled_in(mesh, place.polygon, place.given_x, place.given_y)
