"""The links that one kind of agent can use, placed on its mesh."""

import numpy as np

from ..core.errors import NavMeshError
from ..core.runs import offsets_of
from ..mesh.query.places import given_points
from ..search.links import Links
from .base_map import BaseMap
from .placing import Placer
from .snapshot import Link


def check_links_fit(base_map: BaseMap, links: list[Link], radius: float) -> None:
    """Refuse a larger agent the links of a bake, whose room was measured for its own radius."""
    names = [name for name in ("drop", "jump") if any(link.name == name for link in links)]
    if names and base_map.inset and radius > base_map.agent_radius:
        raise NavMeshError(
            f"the links {names} were baked for agent_radius={base_map.agent_radius:g}, and radius "
            f"{radius:g} may not fit them; bake again for it, or give avoid={names}"
        )


def place_links(placer: Placer, links: list[Link], least_price: float) -> Links | None:
    """Each direction of each link, between all the places where the agent stands to use it."""
    if not links:
        return None
    check_links_fit(placer.base_map, links, placer.radius)
    width, frame = len(links[0].start), placer.base_map.frame
    stands = placer.stands(np.array([(link.start, link.end) for link in links]).reshape(-1, width))
    forth = 2 * np.arange(len(links))
    entries = np.append(forth, forth[[link.two_way for link in links]] + 1)
    counts, offsets = stands.counts, stands.offsets
    pairs = counts[entries] * counts[entries ^ 1]
    if not pairs.any():
        return None
    entry = np.repeat(entries, pairs)
    one, other = np.divmod(
        np.arange(len(entry)) - np.repeat(offsets_of(pairs)[:-1], pairs), counts[entry ^ 1]
    )
    starts, ends = stands.places[offsets[entry] + one], stands.places[offsets[entry ^ 1] + other]
    costs = np.array([link.cost for link in links])[entry // 2]
    # A link that costs its length does so from where the agent stands.
    by_length = np.array([link.cost == frame.distance(*link[:2]) for link in links])[entry // 2]
    lengths = frame.distances(given_points(starts, width), given_points(ends, width))
    costs[by_length] = lengths[by_length]
    given = np.array([link.length for link in links], float)[entry // 2]
    lengths = np.where(np.isnan(given), lengths, given)
    mesh = placer.mesh
    components = mesh.polygons["component"][ends["polygon"]]
    order = np.argsort(components, kind="stable")
    table = Links(mesh=mesh, starts=starts[order], ends=ends[order], costs=costs[order])
    table.lengths = lengths[order]
    table.offsets = offsets_of(np.bincount(components, minlength=mesh.components))
    table.walks, table.least_price = np.zeros(len(costs) ** 2), least_price
    return table
