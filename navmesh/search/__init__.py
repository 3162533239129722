"""Searches over a mesh."""
