"""The questions that need no search: locating, rays, slides and nearest walls."""
