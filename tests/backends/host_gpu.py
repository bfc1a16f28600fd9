"""A strict stand-in for CuPy, so that the GPU backend and its CUDA source can run without a card.

Device arrays are not NumPy arrays and cannot be mixed with them. Work must be on the backend's
stream, a capture records work and runs none, and nothing may be allocated or copied during one.
It shows that the code is consistent. It says nothing of a real card's speed or races.
"""

import contextlib
import ctypes
import functools
import importlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from hcp.backends import devices
from hcp.storage.files import PACKAGE

FOLDER = PACKAGE / "backends" / "gpu"
_MODULE = runpy.run_path(FOLDER / "source.py")  # its package would import CuPy
SOURCE, OPTIONS = _MODULE["source"](), _MODULE["OPTIONS"]
PROPERTIES = {
    "name": b"host emulation",
    "major": 9,
    "multiProcessorCount": 4,
    "sharedMemPerBlockOptin": 99 << 10,
}


def build(folder, source=SOURCE):
    if not shutil.which("g++"):
        pytest.skip("needs g++ to run the CUDA kernels on the host")
    harness = Path(__file__).with_name("host_cuda.h").read_text()
    (folder / "host.cpp").write_text(harness.replace("// KERNELS", source))
    # A fortified longjmp refuses to change to another coroutine's stack.
    options = ["-std=c++17", "-O1", "-fno-strict-aliasing", "-U_FORTIFY_SOURCE", "-shared", "-fPIC"]
    command = ["g++", *options, "host.cpp", "-o", "host.so"]
    subprocess.run(command, cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "host.so"))


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    """It computes as NumPy does, on the stream, and never together with a host array."""

    def __init__(self, hidden):
        self._hidden = hidden
        self.shape, self.strides, self.dtype = hidden.shape, hidden.strides, hidden.dtype
        self.nbytes, self.data = hidden.nbytes, SimpleNamespace(ptr=hidden.ctypes.data)

    def __len__(self):
        return self.shape[0]

    def __getitem__(self, index):
        if all(isinstance(part, slice) for part in np.index_exp[index]):
            return DeviceArray(self._hidden[index])
        return _compute(self._hidden.__getitem__, index)

    def __setitem__(self, index, values):
        _compute(self._hidden.__setitem__, index, values)

    def __iter__(self):
        return (self[n] for n in range(len(self)))

    def transpose(self, *axes):
        return DeviceArray(self._hidden.transpose(*axes))

    def __getattr__(self, name):
        if name not in ("argmax", "astype", "max", "mean", "reshape", "sum", "view"):
            raise AttributeError(name)
        return functools.partial(_compute, getattr(self._hidden, name))

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        assert method == "__call__"
        return _compute(ufunc, *inputs, **options)

    def __array_function__(self, function, types, arguments, options):
        return _compute(function, *arguments, **options)

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __bool__(self):
        raise TypeError("Looking at a value would wait for the device.")


def _compute(function, *arguments, **options):
    def bare(value):
        assert not isinstance(value, np.ndarray | list), "a host array among device arrays"
        if isinstance(value, tuple):
            return tuple(map(bare, value))
        return value._hidden if isinstance(value, DeviceArray) else value

    with np.errstate(all="ignore"):
        result = _eager(function)(*bare(arguments), **{k: bare(v) for k, v in options.items()})
    return None if result is None else DeviceArray(np.asarray(result))


class Stream:
    current = None
    ptr = 1

    def __init__(self, non_blocking):
        self.captured = None

    def __enter__(self):
        Stream.current = self

    def __exit__(self, *_):
        Stream.current = None

    def synchronize(self):
        assert self.captured is None

    def begin_capture(self):
        self.captured = []

    def end_capture(self):
        work, self.captured = self.captured, None

        def launch(stream):
            assert stream is self
            for call in work:
                assert call() == 0

        return SimpleNamespace(launch=launch)


def _eager(function):
    def checked(*args, **options):
        assert Stream.current is not None
        assert Stream.current.captured is None
        return function(*args, **options)

    return checked


class _Kernel:
    max_dynamic_shared_size_bytes = 48 << 10

    def __init__(self, library, name):
        self.function = getattr(library, f"run_{name}")

    def __call__(self, grid, block, arguments, shared_mem):
        assert block == (512,)
        assert min(grid) >= 1
        assert grid[1] < 2**16
        assert shared_mem <= self.max_dynamic_shared_size_bytes
        addresses = [ctypes.c_void_p(array.data.ptr) for array in arguments]
        Stream.current.captured.append(lambda: self.function(*grid, shared_mem, *addresses))


def _cupy(library):
    def upload(host, blocking):
        assert type(host) is np.ndarray
        return DeviceArray(host.copy())

    def copyto(target, source):
        np.copyto(target._hidden, source._hidden, casting="no")

    runtime = SimpleNamespace(
        getDeviceProperties=lambda ordinal: dict(PROPERTIES),
        runtimeGetVersion=lambda: 0,
        driverGetVersion=lambda: 0,
    )
    pool = SimpleNamespace(free_bytes=lambda: 0, free_all_blocks=lambda: None)
    card = SimpleNamespace(use=lambda: None, mem_info=(2**33, 2**33))
    return SimpleNamespace(
        __version__="none",
        ndarray=DeviceArray,
        zeros=_eager(lambda shape, dtype: DeviceArray(np.zeros(shape, dtype))),
        asarray=_eager(upload),
        asnumpy=_eager(lambda array: array._hidden.copy()),
        copyto=_eager(copyto),
        RawModule=lambda code, options: SimpleNamespace(
            get_function=lambda name: _Kernel(library, name)
        ),
        get_default_memory_pool=lambda: pool,
        cuda=SimpleNamespace(Device=lambda ordinal: card, Stream=Stream, runtime=runtime),
    )


class _Cublas:
    def __init__(self, library):
        self.library = library

    def __getattr__(self, name):
        return getattr(self.library, name)

    def cublasGemmStridedBatchedEx(self, *args):
        Stream.current.captured.append(lambda: self.library.cublasGemmStridedBatchedEx(*args))
        return 0


@contextlib.contextmanager
def installed(library, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", _cupy(library))
    monkeypatch.setattr(devices, "obstacle", lambda conda=False: None)
    monkeypatch.setattr(devices, "claimed_card", lambda: contextlib.nullcontext(0))
    real = sys.modules.pop("hcp.backends.gpu", None)
    gpu = importlib.import_module("hcp.backends.gpu")
    monkeypatch.setattr(
        sys.modules[gpu.Cublas.__module__], "load_library", lambda: _Cublas(library)
    )
    yield
    del sys.modules["hcp.backends.gpu"]
    if real:
        sys.modules["hcp.backends.gpu"] = real
