"""The cells under a path."""

import numpy as np

from ..crs.frame import Frame
from ..jit.structs import Array
from ..results.path import Provenance
from .extent import Extent


class GridProvenance(Provenance):
    """Where a grid lies. It holds no cells, so a path neither keeps them alive nor sees edits."""

    def __init__(self, frame: Frame, extent: Extent, cell_size: float) -> None:
        super().__init__(frame)
        self.extent, self.cell_size = extent, cell_size

    def cells(self, line: Array) -> Array:
        """Every cell whose inside the line passes through, in order."""
        corners = np.floor(self.extent.to_local(line) / self.cell_size).astype(np.int64)
        legs = np.diff(corners, axis=0)
        # One event for each cell border that a leg crosses: its leg, its axis and how far along.
        counts = np.abs(legs).ravel()
        owner = np.repeat(np.arange(len(counts)), counts)
        rank = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        leg, axis = np.divmod(owner, 2)
        when = (2 * rank + 1) * np.maximum(counts[owner ^ 1], 1)  # in whole numbers, to tie exactly
        order = np.lexsort((when, leg))
        steps = np.zeros((len(owner) + 1, 2), np.int64)
        steps[0] = corners[0]
        steps[np.arange(1, len(steps)), axis[order]] = np.sign(legs).ravel()[owner[order]]
        # Two borders crossed at once are one diagonal step.
        keep = np.ones(len(steps), bool)
        keep[1:-1] = (np.diff(when[order]) != 0) | (np.diff(leg[order]) != 0)
        return np.cumsum(steps, axis=0)[keep]
