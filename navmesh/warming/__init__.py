"""Compiling ahead of time, so that no query has to."""
