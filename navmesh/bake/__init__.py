"""Baking: from all the triangles of a level to the surface on which an agent can stand."""
