"""Recast's bake of a level with y up. Needs g++ and Debian's librecast-dev."""

import ctypes

import numpy as np
from detour import library, pointer


class Recast:
    def __init__(
        self, vertices, faces, *, agent_radius, agent_height, max_step, max_slope, cell_size
    ):
        self.library, self.reach = library("recast", "-lRecast"), ctypes.c_float(agent_height / 2)
        vertices = np.ascontiguousarray(vertices, np.float32)
        faces = np.ascontiguousarray(faces, np.int32)
        agent = np.array([agent_radius, agent_height, max_step, max_slope, cell_size], np.float32)
        level = pointer(vertices), len(vertices), pointer(faces), len(faces)
        self.harness = ctypes.c_void_p(self.library.build(*level, pointer(agent)))
        if not self.harness:
            raise RuntimeError("Recast made no mesh")
        self.polygons = self.library.polygons(self.harness)

    def route(self, start, goal):
        """The points of Detour's route: none if there is no way, and None if an end is off."""
        start, goal = np.array([start, goal], np.float32)
        line = np.empty((65535, 3), np.float32)
        count = self.library.route(
            self.harness, pointer(start), pointer(goal), self.reach, pointer(line)
        )
        return None if count < 0 else line[:count].astype(float)

    def __del__(self):
        self.library.release(self.harness)
