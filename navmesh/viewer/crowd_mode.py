"""The viewer's crowd mode: a group at each of the two ends, sent to the other."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..crowd.crowd import Crowd
from ..crowd.recording import Moment
from ..plot.crowd import draw_agents, draw_routes
from ..plot.paths import mark_ends
from .setup import Setup

_FEWEST, _MOST = 2, 2048  # agents
_RADII_ACROSS = 200  # of the map, while the radius is zero
_PITCH = 2.6  # radii between neighbours at the start
_SPEED = 12.0  # radii a second
_TICK = 0.03  # seconds


class CrowdMode:
    """Runs a crowd on the viewer's mesh while it is on."""

    def __init__(self, setup: Setup, timer: Any) -> None:
        self._setup, self.timer = setup, timer
        self.crowd: Crowd | None = None
        self.count, self.playing = 128, False
        self._groups: dict[str, Any] = {}  # the ids of those who head for each end
        self._ends: dict[str, Any] = {}  # as they were last told
        self._radius = 0.0

    def toggle(self) -> None:
        """Turn the mode on or off."""
        if self.crowd is None:
            self.restart()
        else:
            self.stop()

    def stop(self) -> None:
        """Turn the mode off."""
        self.crowd = None
        self._play(False)

    def restart(self) -> None:
        """Put a new group at each end."""
        self.crowd, self._radius, self._ends = Crowd(self._setup.mesh), self._setup.radius, {}
        radius = self._radius or self._setup.mesh._snapshot.base_map.side / _RADII_ACROSS
        for origin, end in ("start", "goal"), ("goal", "start"):
            points = self._spots(self._setup.ends[origin], radius)
            self._groups[end] = self.crowd.add(points, radius=radius, speed=_SPEED * radius)
        self.follow_setup()
        self._play(True)

    def _spots(self, centre: Any, radius: float) -> Any:
        """The points of a lattice that are the shortest walk from a centre."""
        mesh, side = self._setup.mesh, 2 * math.isqrt(self.count) + 1
        offsets = _PITCH * radius * (np.indices((side, side)).reshape(2, -1).T - side // 2)
        offsets = np.pad(offsets, [(0, 0), (0, mesh.frame.dimensions - 2)])
        points = mesh.frame.to_user(mesh.frame.point(centre, "centre") + offsets)
        points = points[mesh.locate(points, radius=radius) >= 0]
        walks = mesh.distances(points, centre)
        return points[
            np.argsort(walks, kind="stable")[: min(self.count // 2, (walks < np.inf).sum())]
        ]

    def follow_setup(self) -> None:
        """Redirect a group whose end has moved, and start again for another radius."""
        if self.crowd is None:
            return
        if self._radius != self._setup.radius:
            self.restart()
        for end, point in self._setup.ends.items():
            if self._ends.get(end) != point:
                self.crowd.go(self._groups[end], point)
                self._ends[end] = point

    def scale(self, factor: float) -> None:
        """Start again with more or fewer agents."""
        self.count = min(max(int(self.count * factor), _FEWEST), _MOST)
        self.restart()

    def pause(self) -> None:
        """Pause, or play on."""
        self._play(not self.playing)

    def tick(self, speed: float) -> None:
        """Advance by one frame."""
        if self.crowd is not None and self.playing:
            self.crowd.step(_TICK * speed)

    def draw(self, ax: Axes, layers: Collection[str]) -> str:
        """Draw the agents, and return their figures in one line."""
        assert self.crowd is not None
        moment = Moment.of(self.crowd)
        if "routes" in layers:
            draw_routes(ax, self.crowd)
        draw_agents(ax, moment)
        mark_ends(ax, *(np.array([end]) for end in self._setup.ends.values()))
        counts = zip(*np.unique(moment.states, return_counts=True), strict=True)
        figures = (f"{count:,} {state.replace('_', ' ')}" for state, count in counts)
        return "   ".join([f"{moment.time:.1f} s", *figures])

    def _play(self, playing: bool) -> None:
        self.playing = playing
        (self.timer.start if playing else self.timer.stop)()
