"""The one cuBLAS product that a step needs.

CuPy refuses its own cuBLAS calls while a stream is being captured, although cuBLAS allows them.
So this calls the library that CuPy has installed, on a handle of its own.
"""

import ctypes
import weakref
from ctypes import byref, c_float, c_int, c_longlong, c_size_t, c_void_p
from typing import Any

from hcp.backends.launches import Array
from hcp.errors import HcpError

WORKSPACE_BYTES = 32 << 20  # cuBLAS must not allocate during a capture
_PLAIN, _TRANSPOSED = 0, 1
_DEFAULT_MATH, _TF32_MATH = 0, 3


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

    def matmul(self, out: Array, a: Array, b: Array, add: bool, rounded: bool) -> None:
        """Multiply in float32, or `rounded` operands in TF32, which holds them exactly."""
        self._call(
            "cublasSetMathMode", self.handle, c_int(_TF32_MATH if rounded else _DEFAULT_MATH)
        )
        # cuBLAS is column-major, so it sees every matrix transposed: out.T = b.T @ a.T.
        runs, rows, columns = out.shape
        a_form, *a_layout = _operand(a)
        b_form, *b_layout = _operand(b)
        self._call(
            "cublasSgemmStridedBatched",
            *(self.handle, b_form, a_form, c_int(columns), c_int(rows), c_int(a.shape[2])),
            *(byref(c_float(1)), *b_layout, *a_layout),
            *(byref(c_float(add)), *_operand(out)[1:], c_int(runs)),
        )

    def _call(self, name: str, *args: Any) -> None:
        status = getattr(self.library, name)(*args)
        if status:
            raise HcpError(f"{name} failed on the GPU with status {status}.")


def _operand(array: Array) -> tuple[c_int, c_void_p, c_int, c_longlong]:
    """An array as cuBLAS takes it: whether it is transposed, its address, and two strides."""
    run, row, column = (stride // 4 for stride in array.strides)
    form, leading = (_PLAIN, row) if column == 1 else (_TRANSPOSED, column)
    return c_int(form), c_void_p(array.data.ptr), c_int(leading), c_longlong(run)
