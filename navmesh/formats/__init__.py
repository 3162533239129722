"""Reading and writing maps: one file for each format."""
