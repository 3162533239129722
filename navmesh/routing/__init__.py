"""Whole queries over many rows: placing the ends, searching, and gathering the answers."""
