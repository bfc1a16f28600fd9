"""The GPU backend: CuPy arrays, fused CUDA kernels and cuBLAS, replayed as a CUDA graph."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hcp.backends.base import Backend, Program
from hcp.backends.gpu import tables
from hcp.backends.gpu.cublas import WORKSPACE_BYTES, Cublas
from hcp.backends.gpu.library import import_cupy
from hcp.backends.gpu.source import CODES, OPTIONS, source
from hcp.backends.gpu.stages import Stage, stages_of
from hcp.backends.launches import Array, Launch
from hcp.backends.rounding import with_copies

cupy = import_cupy()
THREADS = 512  # of a block, as in views.cu
KERNELS_A_GRAPH = 48  # a short program is repeated within its graph, since each graph takes time


class GpuBackend(Backend):
    kind = "gpu"
    kernel_names = ("rounded_matmul", *CODES)

    def __init__(self, ordinal: int) -> None:
        self.card = cupy.cuda.Device(ordinal)
        self.card.use()
        self.properties = cupy.cuda.runtime.getDeviceProperties(ordinal)
        self.description = f"GPU: {self.properties['name'].decode()}"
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
        return cupy.RawModule(code=source(), options=OPTIONS)

    @functools.cached_property
    def cublas(self) -> Cublas:
        with self.stream:
            return Cublas(self.stream.ptr, cupy.zeros(WORKSPACE_BYTES, np.uint8))

    def zeros(self, runs: int, rows: int, columns: int, dtype: type = np.float32) -> Array:
        unit = 16 // np.dtype(dtype).itemsize  # products read rows 16 bytes at a time
        with self.stream:
            return cupy.zeros((runs, rows, unit * math.ceil(columns / unit)), dtype)[:, :, :columns]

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

    def gains_from_rounding(self) -> bool:
        """Tensor cores take bfloat16 from Ampere on."""
        return bool(self.properties["major"] >= 8)

    def _array_context(self) -> Any:
        return self.stream

    def _as_kernels(self, launches: Sequence[Launch]) -> Program:
        for launch in launches:
            if not all(isinstance(array, cupy.ndarray) for array in launch.arrays):
                raise TypeError(f"A host array was passed to the GPU kernel {launch.name}.")
        # A capture allows neither allocating nor loading, so all of that comes first.
        launches = with_copies(launches, lambda shape, _: ("round", self.zeros(*shape, np.uint16)))
        calls = list(map(self._prepared, stages_of(launches, self._is_ours)))
        return _Replay(calls, self.stream, launches)

    def _is_ours(self, launch: Launch) -> bool:
        """Whether our kernels do this launch, and not cuBLAS."""
        if launch.name != "matmul":
            return launch.name != "rounded_matmul"
        needed = tables.CHAIN_BYTES + tables.PRODUCT_BYTES
        return self.properties["sharedMemPerBlockOptin"] >= needed and tables.fits_a_block(launch)

    def _prepared(self, stage: Stage) -> Callable[[], None]:
        """A call that starts a stage on the stream."""
        if isinstance(stage, Launch):
            out, a, b = stage.arrays
            return functools.partial(self.cublas.matmul, out, a, b, bool(stage.scalars[0]))

        chains = [chain.launches for chain in stage]
        at_once = self.properties["multiProcessorCount"]
        if any(map(tables.has_products, chains)):
            kernel = self.module.get_function("with_products")
            shared_bytes = tables.CHAIN_BYTES + tables.PRODUCT_BYTES
            kernel.max_dynamic_shared_size_bytes = shared_bytes
        else:
            kernel = self.module.get_function("without_products")
            shared_bytes = tables.CHAIN_BYTES + tables.WORK_BYTES
            at_once *= 2
        tiles = tables.tile_table(chains, at_once)
        with self.stream:
            arguments = tuple(
                cupy.asarray(table.view(np.uint8), blocking=True)
                for table in (tiles, tables.launch_table(chains))
            )
        grid = len(chains[0][0].arrays[0]), len(tiles)
        return functools.partial(kernel, grid, (THREADS,), arguments, shared_mem=shared_bytes)


class _Replay:
    """A program that launches CUDA graphs."""

    def __init__(
        self, calls: Sequence[Callable[[], None]], stream: Any, launches: Sequence[Launch]
    ) -> None:
        self.calls = calls  # these two keep the arrays alive: a graph has only their addresses
        self.launches = launches
        self.stream = stream
        self.together = max(1, KERNELS_A_GRAPH // len(calls))
        self.graphs = {repeats: self._captured(repeats) for repeats in {1, self.together}}

    def _captured(self, repeats: int) -> Any:
        with self.stream:
            self.stream.begin_capture()
            try:
                for call in repeats * list(self.calls):
                    call()
            finally:
                graph = self.stream.end_capture()
        return graph

    def __call__(self, repeats: int) -> None:
        groups, rest = divmod(repeats, self.together)
        for _ in range(groups):
            self.graphs[self.together].launch(self.stream)
        for _ in range(rest):
            self.graphs[1].launch(self.stream)
