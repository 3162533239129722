"""The moments of a crowd's run, for pictures and tables."""

import os
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from ..jit.structs import Array, record
from ..scene.snapshot import Snapshot
from ..surface.shapes import Floor

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .crowd import Crowd


class Moment(NamedTuple):
    """A crowd's arrays at one time, and the map as it then was."""

    time: float
    ids: Array
    positions: Array
    velocities: Array
    states: Array
    radii: Array
    bearings: Array  # for colours: the direction in which each order led, or NaN
    snapshot: Snapshot

    @staticmethod
    def of(crowd: "Crowd") -> "Moment":
        state = crowd._simulation.state
        arrays = crowd.ids, crowd.positions, crowd.velocities, crowd.states, crowd.radii
        return Moment(
            crowd.time, *arrays, state.agents["bearing"][state.rows], crowd.mesh._snapshot
        )

    def take(self, rows: Array) -> "Moment":
        """The moment of some of the agents."""
        time, *arrays, snapshot = self
        return Moment._make([time, *(np.asarray(each)[rows] for each in arrays), snapshot])


class Recording:
    """What `Crowd.record` returns. It runs until `stop`, or to the end of a `with` block."""

    def __init__(self, every: float) -> None:
        self.moments: list[Moment] = []
        self.is_running = True
        self._every = every * (1 - 1e-9)  # a sum of steps is rounded

    def capture(self, crowd: "Crowd") -> None:
        """Keep the present moment, if it is due."""
        if not self.moments or crowd.time - self.moments[-1].time >= self._every:
            self.moments.append(Moment.of(crowd))

    def stop(self) -> None:
        """Keep no more moments."""
        self.is_running = False

    def table(self) -> Array:
        """A row for each agent at each moment: time, id, x, y, vx, vy and state.

        With heights there are z and vz too. It is a structured array, which `pandas.DataFrame`
        takes as it is.
        """
        times, ids, positions, velocities, states, *_ = zip(*self.moments, strict=True)
        axes = "xyz"[: positions[0].shape[1]]
        numbers = dict.fromkeys([*axes, *("v" + axis for axis in axes)], float)
        table = np.empty(sum(map(len, ids)), record(time=float, id=np.int64, **numbers, state="U7"))
        table["time"] = np.repeat(times, list(map(len, ids)))
        table["id"], table["state"] = np.concatenate(ids), np.concatenate(states)
        columns = *np.concatenate(positions).T, *np.concatenate(velocities).T
        for name, column in zip(numbers, columns, strict=True):
            table[name] = column
        return table

    def save_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the table."""
        from ..formats.files import as_path, replacing

        table = self.table()
        with replacing(as_path(path)) as file:
            names = table.dtype.names or ()
            row = "%.12g,%d" + ",%s" * (len(names) - 2)
            np.savetxt(file, table, row, header=",".join(names), comments="")

    def save_gif(
        self,
        path: str | os.PathLike[str],
        *,
        speed: float = 1,
        fps: float = 20,
        size: int = 640,
        floor: Floor = None,
    ) -> None:
        """Write an animation at `speed` times real time, whose longer side has `size` pixels."""
        from ..plot.crowd import save_crowd_gif

        save_crowd_gif(path, self.moments, speed, fps, size, floor)

    def plot(
        self, ax: "Axes | None" = None, *, floor: Floor = None, projection: str | None = None
    ) -> "Axes":
        """Draw every agent's trail and the last moment, and return the Axes."""
        from ..plot.crowd import plot_recording

        return plot_recording(self, ax, floor=floor, projection=projection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __len__(self) -> int:
        return len(self.moments)

    def __repr__(self) -> str:
        return f"<Recording of {len(self)} moments>"
