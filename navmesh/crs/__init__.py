"""Frames: from a map's own coordinates to the plane that lengths are measured in."""
