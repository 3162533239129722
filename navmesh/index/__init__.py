"""An exact index for a mesh that stands still: hub labels, stored for each polygon.

A shortest path that bends runs from its start to a corner in view, along the graph of corners, and
from a last corner to its goal. Each corner gets labels, its distances to a few hubs, such that the
path between any two corners passes a hub that both know. Each polygon then lists, for each hub,
the corners by which a point in it may reach that hub. A query joins the lists of two polygons.
"""
