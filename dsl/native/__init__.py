"""What numba kernels are built from: their decorators, machine operations and flat arrays."""
