"""The GPU backend: CuPy arrays, fused CUDA kernels and cuBLAS, replayed as a CUDA graph."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hcp.backends.base import Backend, Program
from hcp.backends.gpu.cublas import WORKSPACE_BYTES, Cublas
from hcp.backends.gpu.library import import_cupy
from hcp.backends.gpu.source import PARAMETERS, in_pairs, kernel_name, source
from hcp.backends.launches import Array, Launch
from hcp.backends.rounding import with_copies

cupy = import_cupy()
WARP, ROWS_A_BLOCK, CLIP_BLOCKS = 32, 4, 16
# In these kernels the columns are independent, so several warps may share a row.
_BY_ELEMENT = {
    "carry",
    "gather",
    "add",
    "adam",
    "sigmoid",
    "output_error",
    "sigmoid_back",
    "scatter",
    "momentum",
    "scale",
    "round",
}
_VIEW = np.dtype(
    [("data", "u8"), ("run_stride", "i8"), ("row_stride", "i8"), ("rows", "i4"), ("columns", "i4")]
)


class GpuBackend(Backend):
    kind = "gpu"
    kernel_names = ("matmul", "rounded_matmul", *PARAMETERS)

    def __init__(self, ordinal: int) -> None:
        self.card = cupy.cuda.Device(ordinal)
        self.card.use()
        name = cupy.cuda.runtime.getDeviceProperties(ordinal)["name"].decode()
        self.description = f"GPU: {name}"
        self.versions = (
            f"CuPy {cupy.__version__}, CUDA runtime {cupy.cuda.runtime.runtimeGetVersion()}, "
            f"driver {cupy.cuda.runtime.driverGetVersion()}"
        )
        self.stream = cupy.cuda.Stream(non_blocking=True)

    def close(self) -> None:
        """Leave the card's memory to the next process."""
        self.stream.synchronize()
        cupy.get_default_memory_pool().free_all_blocks()

    @functools.cached_property
    def module(self) -> Any:
        return cupy.RawModule(code=source())

    @functools.cached_property
    def cublas(self) -> Cublas:
        with self.stream:
            return Cublas(self.stream.ptr, cupy.zeros(WORKSPACE_BYTES, np.uint8))

    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array:
        with self.stream:  # rows start at multiples of 16 bytes, which cuBLAS prefers
            return cupy.zeros((runs, rows, 4 * math.ceil(columns / 4)), dtype)[:, :, :columns]

    def write(self, array: Array, values: Any) -> None:
        host = np.ascontiguousarray(np.broadcast_to(values, array.shape), array.dtype)
        with self.stream:
            cupy.copyto(array, cupy.asarray(host, blocking=True))

    def read(self, array: Array) -> np.ndarray:
        with self.stream:
            host: np.ndarray = cupy.asnumpy(array)
        return host

    def memory(self) -> int:
        return int(self.card.mem_info[0] + cupy.get_default_memory_pool().free_bytes())

    def _array_context(self) -> Any:
        return self.stream

    def _as_kernels(self, launches: Sequence[Launch]) -> Program:
        for launch in launches:
            if not all(isinstance(array, cupy.ndarray) for array in launch.arrays):
                raise TypeError(f"A host array was passed to the GPU kernel {launch.name}.")
        # A capture allows neither allocating nor loading, so all of that comes first.
        launches = with_copies(launches, lambda shape, _: ("round", self.zeros(*shape)))
        calls = list(map(self._prepared, in_pairs(launches)))
        with self.stream:
            self.stream.begin_capture()
            try:
                for call in calls:
                    call()
            finally:
                graph = self.stream.end_capture()
        return _Replay(graph, self, launches)

    def _prepared(self, group: Sequence[Launch]) -> Callable[[], None]:
        """A call that starts one launch on the stream, or a pair that shares a kernel."""
        names = tuple(launch.name for launch in group)
        if names[0].endswith("matmul"):
            onto = bool(group[0].scalars[0])
            rounded = names[0] == "rounded_matmul"
            out, a, b = group[0].arrays
            return functools.partial(self.cublas.matmul, out, a, b, onto, rounded)

        runs, rows, columns = np.max([launch.arrays[0].shape for launch in group], axis=0).tolist()
        blocks = math.ceil(rows / ROWS_A_BLOCK)
        if names[0] == "clip":
            blocks = min(blocks, CLIP_BLOCKS)
        warps_a_row = math.ceil(columns / WARP) if set(names) <= _BY_ELEMENT else 1
        grid = blocks, runs, warps_a_row
        arguments: list[Any] = []
        for launch in group:
            arguments += *map(_view, launch.arrays), *map(np.float32, launch.scalars)
        kernel = self.module.get_function(kernel_name(names))
        return functools.partial(kernel, grid, (WARP, ROWS_A_BLOCK, 1), tuple(arguments))


class _Replay:
    """A program that launches a CUDA graph."""

    def __init__(self, graph: Any, backend: GpuBackend, launches: Sequence[Launch]) -> None:
        self.graph = graph
        self.backend = backend
        self.launches = launches  # keeps the arrays alive: the graph has only their addresses

    def __call__(self, repeats: int) -> None:
        for _ in range(repeats):
            self.graph.launch(self.backend.stream)


def _view(array: Array) -> np.ndarray:
    """The kernels' `View` of an array. CuPy passes a NumPy array of one element by value."""
    run, row, _ = (stride // 4 for stride in array.strides)
    return np.array([(array.data.ptr, run, row, *array.shape[1:])], _VIEW)
