import os
import platform
import signal
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hcp
from hcp.backends import operations as ops
from hcp.backends.cpu import CpuBackend
from hcp.backends.launches import noted
from hcp.backends.operations import transposed
from hcp.data.book import EXCERPT
from hcp.engine.size import INTERPRETER_BYTES, Size

sizes = st.one_of(st.integers(1, 70), st.sampled_from([105, 128, 333, 530]))


@given(sizes, sizes, sizes, st.sampled_from("ab-"), st.booleans(), st.integers(1, 3))
def test_matmul_equals_numpy_and_writes_nothing_else(m, k, n, flipped, add, threads):
    backend, random = CpuBackend(threads), np.random.default_rng(m + k + n)

    def filled(rows, columns, flip=False):
        array = backend.zeros(2, *((columns, rows) if flip else (rows, columns)))
        array[...] = random.normal(size=array.shape)
        return transposed(array) if flip else array

    a, b, wide = filled(m, k, flipped == "a"), filled(k, n, flipped == "b"), filled(m + 1, n + 3)
    expected = wide.astype(float)
    expected[:, :m, 1 : n + 1] = a.astype(float) @ b + add * wide[:, :m, 1 : n + 1]
    backend.compile(noted(ops.matmul, wide[:, :m, 1 : n + 1], a, b, add))(1)
    np.testing.assert_allclose(wide, expected, atol=2e-4)


def bfloat16(values):
    """By arithmetic, where hcp goes by bits."""
    fraction, exponent = np.frexp(values.astype(float))
    return np.ldexp(np.round(fraction * 256) / 256, exponent)


@given(sizes, sizes, sizes, st.sampled_from("ab-"), st.booleans())
def test_a_rounded_matmul_rounds_only_its_operands_and_follows_their_changes(m, k, n, flipped, on):
    backend, random = CpuBackend(2), np.random.default_rng(m + k + n)

    def filled(rows, columns, flip=False):
        return backend.copy(random.normal(size=(columns, rows) if flip else (rows, columns)))

    a, b, out = filled(m, k, flipped == "a"), filled(k, n, flipped == "b"), filled(m, n)
    left, right = (transposed(x) if flipped == name else x for x, name in ((a, "a"), (b, "b")))
    a[0, 0, 0], b[0, 0, 0] = 1 + 2**-8, 1 + 3 * 2**-8  # ties
    expected = out + 3 * bfloat16(left) @ bfloat16(right)

    def work():
        ops.rounded_matmul(out, left, right, True)
        ops.add(b, b)
        ops.rounded_matmul(out, left, right, True)

    backend.compile(noted(work), kernels=on)(1)
    np.testing.assert_allclose(out, expected, atol=5e-4)


@pytest.mark.parametrize("settings", [{}, {"depth": 5, "model": "regular", "learning_rate": 0.1}])
def test_bfloat16_matmul_trains_as_its_definition_and_near_float32(settings):
    def loss(**own):
        shared = {"hidden": 40, "iterations": 1, "sigmoid_offset": 2, "device": "cpu"}
        return hcp.train(EXCERPT[:60], **shared, **settings, **own).loss

    exact, rounded = loss(), loss(precision="bfloat16")
    defined = loss(precision="bfloat16", kernels=False)
    assert abs(rounded - defined).mean() < abs(rounded - exact).mean() / 2
    np.testing.assert_allclose(rounded, exact, rtol=0.02)


def test_the_sigmoid_is_accurate_over_its_whole_range_and_keeps_nan():
    backend, x = CpuBackend(), np.append(np.linspace(-80, 200, 4001, dtype=np.float32), np.nan)
    h, table = backend.copy(x[None]), backend.zeros(1, 1, len(x))
    backend.compile(noted(ops.sigmoid, h, table, backend.zeros(1, 1, 3, np.int32), 0, 0))(1)
    np.testing.assert_allclose(h[0, 0], 1 / (1 + np.exp(-x.astype(float))), rtol=3e-7)


@pytest.mark.parametrize("model", ["clones", "regular"])
@pytest.mark.parametrize(
    "settings", [{}, {"depth": 7, "optimiser": "adam", "clip": 0.1}, {"precision": "bfloat16"}]
)
def test_the_thread_count_changes_no_bit(model, settings, monkeypatch):
    monkeypatch.setattr("hcp.backends.devices.cores", lambda: 5)
    one, *others = (
        hcp.train(
            EXCERPT[:130], model, threads=n, hidden=90, iterations=2, device="cpu", **settings
        )
        for n in (1, 2, 5)
    )
    for other in others:
        assert np.array_equal(one.loss, other.loss)
        assert np.array_equal(one.weights["w_hidden"], other.weights["w_hidden"])


@pytest.mark.slow  # it compiles the kernels for another processor
@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86")
def test_the_narrow_tiles_of_avx2_and_arm_pass_the_same_tests():
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    check = "from hcp.backends.cpu.matmul import WIDTH; assert WIDTH == 16"
    subprocess.run([sys.executable, "-c", check], env=os.environ | avx2, check=True)
    selected = "matmul or sigmoid or (oracle and cpu)"
    command = [sys.executable, "-m", "pytest", "-q", __file__, "tests/engine", "-k", selected]
    subprocess.run(command, env=os.environ | avx2, check=True)


def test_ctrl_c_ends_a_sweep_that_would_take_hours():
    backend = CpuBackend(2)
    launches = noted(ops.matmul, *(backend.zeros(1, 200, 200) for _ in range(3)), False)
    program, threads = backend.compile(launches), threading.active_count()
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        program(10**9)
    signal.signal(signal.SIGINT, previous)
    timer.join()
    assert threading.active_count() == threads


def test_training_leaves_the_callers_denormals_alone():
    hcp.train("ace act", iterations=1, device="cpu")
    assert np.float32(1e-38) / np.float32(16) > 0


def test_memory_grows_with_the_clones_and_stays_under_its_estimate():
    hcp.train("ace act", iterations=1, device="cpu")
    peaks = []
    for length in (1500, 3000):
        tracemalloc.start()
        run = hcp.train((EXCERPT * 6)[:length], hidden=16, iterations=1, device="cpu")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        size = Size.of_text(run.settings, "clones", length, len(run.vocabulary))
        assert peaks[-1] < size.memory() - INTERPRETER_BYTES
    assert peaks[1] < 2.1 * peaks[0]


def test_a_thread_that_gets_no_core_holds_nothing_up():
    """The first of three threads is the only one that ever runs."""
    backend, random = CpuBackend(threads=3), np.random.default_rng(0)
    a, b = random.normal(size=(2, 40, 40))
    out = backend.zeros(1, 40, 40)
    program = backend.compile(noted(ops.matmul, out, backend.copy(a), backend.copy(b), True))
    signals = np.zeros(100, np.int64)
    addresses = signals.ctypes.data, program.panels[0].ctypes.data
    program.replay(program.table.ctypes.data, 1, 2, 0, 3, *addresses)
    np.testing.assert_allclose(out[0], 2 * a @ b, atol=1e-4)
