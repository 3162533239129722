"""The NavMesh class: it checks arguments, calls kernels and wraps their results."""
