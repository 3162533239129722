"""Compiling kernels: the only code that uses Numba's internals."""
