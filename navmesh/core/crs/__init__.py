"""Coordinate reference systems: from a map's own coordinates to ground metres."""
