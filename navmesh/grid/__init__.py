"""Grids of square cells: the rasterizer, and one file for each search."""
