"""An independent check of where an agent stands, against a level's own triangles. z is up."""

import numpy as np
import shapely


class Collisions:
    def __init__(self, vertices, faces):
        self.corners = np.asarray(vertices, float)[faces]
        self.tree = shapely.STRtree(shapely.convex_hull(shapely.multipoints(self.corners[..., :2])))
        a, b, c = self.corners.transpose(1, 0, 2)
        self.normals = np.cross(b - a, c - a)

    def _near(self, points, reach):
        x, y = points[:, 0], points[:, 1]
        return self.tree.query(shapely.box(x - reach, y - reach, x + reach, y + reach))

    def room(self, points, low, high, reach):
        """How far in plan each point is from what lies `low` to `high` above it, up to `reach`."""
        rows, faces = self._near(points, reach)
        low, high = ((points[:, 2] + limit)[rows] for limit in (low, high))
        heights = self.corners[faces, :, 2]
        meets = (heights.max(axis=1) > low) & (heights.min(axis=1) < high)
        rows, low, high = rows[meets], low[meets, None], high[meets, None]
        a = self.corners[faces[meets]]
        b = np.roll(a, 1, axis=1)
        # The part between two heights is the hull of its edges' ends and crossings there.
        spots, counts = [a], [(a[..., 2] >= low) & (a[..., 2] <= high)]
        for limit in low, high:
            crosses = (a[..., 2] < limit) != (b[..., 2] < limit)
            share = (limit - a[..., 2]) / np.where(crosses, b[..., 2] - a[..., 2], 1)
            spots.append(a + share[..., None] * (b - a))
            counts.append(crosses)
        spots, counts = np.hstack(spots), np.hstack(counts)
        found = np.full(len(points), float(reach))
        if len(rows):
            parts = shapely.multipoints(spots[counts][:, :2], indices=np.nonzero(counts)[0])
            gaps = shapely.distance(shapely.convex_hull(parts), shapely.points(points[rows, :2]))
            np.minimum.at(found, rows, gaps)
        return found

    def ground(self, points, above):
        """The height and slope of the highest triangle under each point raised by `above`."""
        rows, faces = self.tree.query(shapely.points(points[:, :2]), "intersects")
        lies = np.abs(self.normals[faces, 2]) > 1e-12
        rows, faces = rows[lies], faces[lies]
        tilts, first = self.normals[faces, :2] / self.normals[faces, 2:], self.corners[faces, 0]
        z = first[:, 2] - (tilts * (points[rows, :2] - first[:, :2])).sum(axis=1)
        order = np.argsort(z)
        order = order[z[order] <= points[rows[order], 2] + above]
        heights, slopes = np.full((2, len(points)), -np.inf)
        heights[rows[order]] = z[order]
        slopes[rows[order]] = np.degrees(np.arctan(np.hypot(*tilts[order].T)))
        return heights, slopes

    def _relief(self, feet, radius, max_step, rise):
        """How far up and down one can walk from each point within a radius."""
        turns = np.exp(2j * np.pi * np.arange(16) / 16) * radius / 6
        strides = np.tile(np.column_stack([turns.real, turns.imag]), (len(feet), 1))
        here, reach = np.repeat(feet, 16, axis=0), max_step + rise * radius / 6
        least, most, walking = here[:, 2].copy(), here[:, 2].copy(), np.arange(len(here))
        for _ in range(6):
            here[walking, :2] += strides[walking]
            found = self.ground(here[walking], reach)[0]
            goes_on = found >= here[walking, 2] - reach
            walking = walking[goes_on]
            here[walking, 2] = found[goes_on]
            least, most = np.minimum(least, here[:, 2]), np.maximum(most, here[:, 2])
        z = feet[:, 2]
        return most.reshape(-1, 16).max(axis=1) - z, z - least.reshape(-1, 16).min(axis=1)

    def faults(self, points, *, agent_radius, agent_height, max_step, max_slope, cell_size):
        """For each kind of fault, the points that have it."""
        heights, slopes = self.ground(points, max_step + cell_size)
        is_over = np.abs(heights - points[:, 2]) <= cell_size
        feet = np.column_stack([points[:, :2], np.where(is_over, heights, points[:, 2])])
        # Beside a step or over a crack, the ground may be up to a cell to one side.
        astray = np.flatnonzero(~is_over)
        for turn in np.exp(2j * np.pi * np.arange(12) / 12) * cell_size * np.tile([1, 0.5], 6):
            beside = points[astray] + (turn.real, turn.imag, 0)
            found = self.ground(beside, max_step + cell_size)[0]
            is_near = np.abs(found - beside[:, 2]) <= cell_size
            feet[astray[is_near], 2] = np.maximum(found, heights[astray])[is_near]
            astray = astray[~is_near]
        max_step = max(max_step, cell_size / 2)  # lower bumps may lie between the samples
        hair, rise = cell_size / 50, np.tan(np.radians(max_slope))
        touches = self.room(feet, hair + max_step, agent_height - hair, agent_radius) < agent_radius
        # Where the ground slopes or has steps, the foot and the top of the body follow it.
        rows = np.flatnonzero(touches)
        lift, dip = self._relief(feet[rows], agent_radius + cell_size, max_step, rise)
        low, high = max_step + lift + hair, agent_height - dip - hair
        touches[rows] = (low < high) & (
            self.room(feet[rows], low, high, agent_radius) < agent_radius
        )
        touches |= (
            self.room(feet, max_step + cell_size * rise, agent_height - cell_size, hair) < hair
        )
        # Steep ground is a step only if gentle ground is near.
        steep = np.flatnonzero(is_over & (slopes > max_slope + 0.01))
        for turn in np.exp(2j * np.pi * np.arange(24) / 12) * np.repeat([1, 0.5], 12):
            beside = feet[steep] + (agent_radius + cell_size) * np.array([turn.real, turn.imag, 0])
            found, slopes = self.ground(beside, max_step)
            steep = steep[(found < beside[:, 2] - max_step) | (slopes > max_slope + 0.01)]
        return {"in the air": points[astray], "collides": points[touches], "steep": points[steep]}


def along(lines, spacing):
    """Points along some lines, no farther apart than `spacing`."""
    a, b = (np.vstack([line[ends] for line in lines]) for ends in (slice(-1), slice(1, None)))
    counts = (np.linalg.norm((b - a)[:, :2], axis=1) / spacing).astype(int) + 1
    shares = np.concatenate([np.linspace(0, 1, count + 1) for count in counts])[:, None]
    legs = np.repeat(np.arange(len(a)), counts + 1)
    return a[legs] + shares * (b - a)[legs]
