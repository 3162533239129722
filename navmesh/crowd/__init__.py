"""Agents that follow paths and avoid each other."""
