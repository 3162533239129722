"""Walkable surfaces in 3D: their sheets, and the ground that gives points and lines heights."""
