"""Free space as convex polygons: the layout that is saved, and the mesh that queries read."""
