"""Arrays and kernels on the CPU and on a GPU. They hold no copy of the method."""
