"""The searches of a grid, one in each file, and their queues."""
