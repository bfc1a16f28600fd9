"""The one cuBLAS product that a step needs.

CuPy refuses its own cuBLAS calls while a stream is being captured, although cuBLAS allows them.
So this calls the library that CuPy has installed, on a handle of its own.
"""

import ctypes
import weakref
from ctypes import byref, c_float, c_int, c_longlong, c_size_t, c_void_p
from typing import Any

from hcp.backends.launches import Array, address_of
from hcp.errors import HcpError

WORKSPACE_BYTES = 32 << 20  # cuBLAS must not allocate during a capture
_PLAIN, _TRANSPOSED = 0, 1
_TYPES = {4: 0, 2: 14}  # by an element's bytes: CUDA_R_32F and CUDA_R_16BF
_SUM_IN_FLOAT32, _ANY_ALGORITHM = 68, -1


def load_library() -> Any:
    from cuda.pathfinder import load_nvidia_dynamic_lib

    return ctypes.CDLL(load_nvidia_dynamic_lib("cublas").abs_path)


class Cublas:
    def __init__(self, stream: int, workspace: Array) -> None:
        self.library = load_library()
        self.handle = c_void_p()
        self.workspace = workspace
        self._call("cublasCreate_v2", byref(self.handle))
        weakref.finalize(self, self.library.cublasDestroy_v2, self.handle).atexit = False
        self._call("cublasSetStream_v2", self.handle, c_void_p(stream))
        self._call(
            "cublasSetWorkspace_v2",
            self.handle,
            c_void_p(workspace.data.ptr),
            c_size_t(workspace.nbytes),
        )

    def matmul(self, out: Array, a: Array, b: Array, add: bool) -> None:
        """Multiply operands in float32, or in bfloat16 if their elements have two bytes."""
        # cuBLAS is column-major, so it sees every matrix transposed: out.T = b.T @ a.T.
        runs, rows, columns = out.shape
        a_form, *a_layout = _operand(a)
        b_form, *b_layout = _operand(b)
        self._call(
            "cublasGemmStridedBatchedEx",
            *(self.handle, b_form, a_form, c_int(columns), c_int(rows), c_int(a.shape[2])),
            *(byref(c_float(1)), *b_layout, *a_layout),
            *(byref(c_float(add)), *_operand(out)[1:], c_int(runs)),
            *(c_int(_SUM_IN_FLOAT32), c_int(_ANY_ALGORITHM)),
        )

    def _call(self, name: str, *args: Any) -> None:
        status = getattr(self.library, name)(*args)
        if status:
            raise HcpError(f"{name} failed on the GPU with status {status}.")


def _operand(array: Array) -> tuple[c_int, c_void_p, c_int, c_int, c_longlong]:
    """An array as cuBLAS takes it: whether it is transposed, its address, type and two strides."""
    size = array.dtype.itemsize
    run, row, column = (stride // size for stride in array.strides)
    form, leading = (_PLAIN, row) if column == 1 else (_TRANSPOSED, column)
    address = c_void_p(address_of(array))
    return c_int(form), address, c_int(_TYPES[size]), c_int(leading), c_longlong(run)
