"""What meshes and grids share: kernels, geometry, the heap, paths and errors."""
