"""Changing a layout: room for a radius, and patches for shapes that come and go."""
