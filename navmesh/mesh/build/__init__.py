"""From shapes, cells or polygons to a layout."""
