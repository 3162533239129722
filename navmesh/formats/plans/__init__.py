"""Floor plans: DXF and SVG drawings."""
