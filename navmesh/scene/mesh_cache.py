"""The agent meshes last used, which outlive edits and catch up when next asked for."""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .agent_mesh import AgentMesh

REAL = -1.0  # in place of a radius: all the free space, whatever the build options left of it
CACHE_SIZES, SIZES_BYTES = 16, 256 * 2**20
CACHE_TEAMS, TEAMS_BYTES = 512, 2**30
_BYTES_PER_EDGE = 140  # in a team's mesh, with all its tables
_LEAST_SIZES, _LEAST_TEAMS = 4, 24  # however large, or a few kinds of agent would rebuild in turn


class Doors(NamedTuple):
    """Names a mesh with the outlines of doors. Both sets hold handles of areas."""

    radius: float
    extra: frozenset[int]  # those that have a cost, and are doors too
    shut: frozenset[int] = frozenset()  # none in the mesh that teams share


def bytes_of(agent_meshes: Iterable[AgentMesh]) -> int:
    """The memory of some meshes, with what they share counted once."""
    return sum({key: size for mesh in agent_meshes for key, size in mesh.parts().items()}.values())


class MeshCache:
    """Radii and teams have a bound each, so that teams never push out a radius, which costs more.

    Hold `lock` to read `sizes` or `doors`, or to keep a mesh.
    """

    def __init__(self) -> None:
        self.sizes: OrderedDict[float, AgentMesh] = OrderedDict()
        self.doors: OrderedDict[Doors, AgentMesh] = OrderedDict()
        self.lock = threading.RLock()
        # Copies share this, so that none makes an offset that another has.
        self._anywhere: weakref.WeakValueDictionary[float, AgentMesh] = (
            weakref.WeakValueDictionary()
        )

    def of_size(self, radius: float) -> AgentMesh | None:
        """The last mesh for a radius, whatever its shapes."""
        return self.sizes.get(radius) or self._anywhere.get(radius)

    def keep_size(self, radius: float, agent_mesh: AgentMesh, prepared: Collection[float]) -> None:
        """Note the mesh of a radius as the last used. Prepared radii stay, and do not count."""
        is_new, self.sizes[radius] = radius not in self.sizes, agent_mesh
        self.sizes.move_to_end(radius)
        self._anywhere[radius] = agent_mesh
        loose = [other for other in self.sizes if other not in prepared] if is_new else []
        while len(loose) > _LEAST_SIZES and (
            len(loose) > CACHE_SIZES or bytes_of(map(self.sizes.__getitem__, loose)) > SIZES_BYTES
        ):
            del self.sizes[oldest := loose.pop(0)]
            self._drop([key for key in self.doors if key.radius == oldest])

    def keep_doors(self, key: Doors, agent_mesh: AgentMesh) -> None:
        """Note a mesh with doors as the last used. A new shared one ends its teams' meshes."""
        if not key.shut and self.doors.get(key) is not agent_mesh:
            self._drop([other for other in self.doors if other[:2] == key[:2]])
        is_new, self.doors[key] = key not in self.doors, agent_mesh
        self.doors.move_to_end(key)
        while is_new and len(self.doors) > _LEAST_TEAMS and self._has_too_many_teams():
            self.doors.popitem(last=False)

    def _has_too_many_teams(self) -> bool:
        size = _BYTES_PER_EDGE * sum(len(mesh.layout.starts) for mesh in self.doors.values())
        return len(self.doors) > CACHE_TEAMS or size > TEAMS_BYTES

    def _drop(self, keys: list[Doors]) -> None:
        for key in keys:
            del self.doors[key]

    def meshes(self) -> list[AgentMesh]:
        with self.lock:
            return [*self.sizes.values(), *self.doors.values()]

    def copy(self) -> "MeshCache":
        """A cache that starts with the same meshes."""
        other = MeshCache()
        other._anywhere = self._anywhere
        with self.lock:
            other.sizes, other.doors = self.sizes.copy(), self.doors.copy()
        return other
