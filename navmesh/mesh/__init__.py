"""From shapes to convex polygons, and the questions that need no search."""
