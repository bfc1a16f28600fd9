import importlib.metadata
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hcp
from hcp.backends import devices
from hcp.backends import operations as ops
from hcp.backends.cpu import CpuBackend
from hcp.backends.launches import noted
from hcp.cli import main
from hcp.engine.inference import Recall
from hcp.engine.schedules import TextSchedule
from hcp.engine.size import Size
from hcp.engine.weights import initialise
from hcp.settings import Settings
from hcp.training.build import Setup, build
from hcp.training.gpu_check import check_gpu, relative_error
from tests.backends import host_gpu
from tests.backends.test_operations import OPERATIONS

TEXT = "the cat sat on the mat"
needs_cupy = pytest.mark.skipif(not importlib.util.find_spec("cupy"), reason="needs CuPy installed")
no_card = pytest.mark.skipif(not devices.obstacle(), reason="tests a machine without a GPU")


@needs_cupy
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_nvrtc_compiles_every_kernel(architecture):
    from cupy_backends.cuda.libs import nvrtc

    program = nvrtc.createProgram(host_gpu.SOURCE, "kernels.cu", (), ())
    try:
        nvrtc.compileProgram(program, [f"-arch={architecture}", "--std=c++17", *host_gpu.OPTIONS])
    finally:
        assert not nvrtc.getProgramLog(program).strip("\0")
    binary = nvrtc.getCUBIN(program)
    assert b"with_products" in binary


@needs_cupy
def test_every_cupy_name_in_the_backend_exists_in_the_real_library():
    import cupy

    source = (host_gpu.FOLDER / "__init__.py").read_text()
    names = re.findall(r"\bcupy\.([\w.]+)", source)
    names += [f"cuda.Stream.{name}" for name in re.findall(r"stream\.(\w+)\(", source)]
    names += [f"cuda.Device.{name}" for name in re.findall(r"card\.(\w+)", source)]
    definitions = Path(ops.__file__).read_text()
    names += re.findall(r"\bnp\.(\w+)", definitions)  # NumPy hands these to CuPy's namesakes
    names += [f"ndarray.{name}" for name in re.findall(r"(?<!np)\.(\w+)\(", definitions)]
    assert len(names) > 10
    for name in names:
        found = cupy
        for part in name.split("."):
            found = getattr(found, part)


@needs_cupy
def test_cupy_is_imported_where_the_home_folder_cannot_be_written(tmp_path):
    (tmp_path / "a file").touch()
    environment = os.environ | {"HOME": str(tmp_path / "a file"), "TMPDIR": str(tmp_path)}
    environment.pop("CUPY_CACHE_DIR", None)
    subprocess.run([sys.executable, "-c", "import hcp.backends.gpu"], env=environment, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["a file"]


def test_gpu_check_covers_every_kernel_on_the_host(emulated_gpu, capsys):
    check_gpu(length=14)
    assert set(re.findall(r"kernel (\w+)", capsys.readouterr().out)) == set(OPERATIONS)


@pytest.mark.skipif(bool(devices.obstacle()), reason=f"needs a GPU: {devices.obstacle()}")
def test_gpu_check_on_a_card(capsys):
    assert main(["gpu-check"]) == 0
    assert "agrees" in capsys.readouterr().out


def test_a_wrong_kernel_stops_training_and_is_named(tmp_path, monkeypatch):
    broken = host_gpu.SOURCE.replace("(1 - h(row, j))", "(1.5f - h(row, j))")
    with host_gpu.installed(host_gpu.build(tmp_path, broken), monkeypatch):
        with pytest.raises(hcp.HcpError, match="disagrees with the CPU"):
            hcp.train(TEXT, hidden=16, sigmoid_offset=0, iterations=1, device="auto")
        with pytest.raises(hcp.HcpError, match="kernel sigmoid_back"):
            check_gpu(length=14)


def test_the_check_and_the_benchmark_need_no_workflow_libraries():
    absent = "{'snakemake', 'pydantic', 'rapidfuzz'}"
    script = f"import sys, benchmarks.__main__; assert not {absent} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_run_records_its_gpu(emulated_gpu):
    run = hcp.train(TEXT, hidden=16, iterations=2, recall=True)
    on_cpu = hcp.train(TEXT, hidden=16, iterations=2, recall=True, device="cpu")
    assert run.device == "GPU: host emulation"
    assert run.recalls == on_cpu.recalls
    np.testing.assert_allclose(run.loss, on_cpu.loss, rtol=1e-5)


def test_small_work_stays_on_the_cpu_unless_a_card_is_asked_for(emulated_gpu):
    assert hcp.memorise(TEXT).device.startswith("CPU")
    for device in ("auto", "gpu"):
        fitted = hcp.fit("sound", (500, np.sin(range(99))), iterations=1, hidden=4, device=device)
        assert fitted.record["device"][:3] == {"auto": "CPU", "gpu": "GPU"}[device]
    assert Size.of_text(Settings(), "clones", 500, 42).repays_a_card(sweeps=100)


def noted_sweep(backend, model="clones", **settings):
    chosen = Settings(**settings)
    text = np.random.default_rng(0).integers(42, size=500)
    setup = Setup(chosen, TextSchedule(text, model, chosen), [initialise(42, chosen, 0)])
    return build(backend, setup)


@pytest.mark.parametrize("model", ["clones", "regular"])
def test_the_papers_step_is_three_kernels_and_a_step_of_recall_one(emulated_gpu, model):
    sweep = noted_sweep(emulated_gpu, model)
    assert len(emulated_gpu.compile(sweep.launches(1)).calls) == 3
    assert len(Recall(sweep.network, np.zeros(1, int), 9).program.calls) == 1


@pytest.mark.parametrize("seed", range(12))
def test_launches_that_share_kernels_give_what_their_definitions_give_in_turn(backend, seed):
    """Random operations on windows of a few arrays, which overlap in every way."""
    random = np.random.default_rng(seed)
    start = random.uniform(-1, 1, (4, 2, 60, 60)).astype(np.float32)
    arrays = [backend.zeros(2, 60, 60) for _ in start]
    expected = start.astype(float)
    for array, values in zip(arrays, start, strict=True):
        backend.write(array, values)

    def window(rows, columns):
        top, left = random.choice([0, 0, 0, 1, 10]), random.choice([0, 0, 5])
        return np.s_[:, top : top + rows, left : left + columns]

    launches = []
    for _ in range(40):
        rows, inner, columns = random.choice([1, 2, 9, 50], 3)
        operation, shapes, scalars = [
            (ops.scale, [(rows, columns)] * 2, (0.5, 0.1)),
            (ops.add, [(rows, columns)] * 2, ()),
            (ops.matmul, [(rows, columns), (rows, inner), (inner, columns)], (False,)),
        ][random.choice(3, p=[0.6, 0.25, 0.15])]
        places = list(zip(random.permutation(4), [window(*s) for s in shapes], strict=False))
        launches += noted(operation, *[arrays[n][part] for n, part in places], *scalars)
        launches[-1].definition(*[expected[n][part] for n, part in places], *scalars)
    backend.compile(launches)(1)
    assert max(map(relative_error, map(backend.read, arrays), expected)) < 1e-5


@pytest.mark.parametrize("flipped", ["a", "b", ""])
@pytest.mark.parametrize(
    "shape", [(499, 299, 256), (90, 499, 42), (61, 42, 300), (50, 130, 256), (3, 700, 20)], ids=str
)
def test_products_of_a_steps_sizes(backend, shape, flipped):
    random = np.random.default_rng(0)
    rows, inner, columns = shape
    a, b = random.normal(size=(rows, inner)), random.normal(size=(inner, columns))
    left = ops.transposed(backend.copy(a.T)) if flipped == "a" else backend.copy(a)
    right = ops.transposed(backend.copy(b.T)) if flipped == "b" else backend.copy(b)
    out = backend.copy(np.full((rows, columns), np.nan))
    backend.compile(noted(ops.matmul, out, left, right, False))(1)
    assert relative_error(backend.read(out)[0], a @ b) < 1e-6


def test_a_card_with_little_shared_memory_leaves_every_product_to_cublas(emulated_gpu):
    emulated_gpu.properties["sharedMemPerBlockOptin"] = 64 << 10
    sweep = noted_sweep(emulated_gpu, clones=5, hidden=8)
    assert len(emulated_gpu.compile(sweep.launches(1)).calls) > 5
    on_cpu = noted_sweep(CpuBackend(), clones=5, hidden=8)
    np.testing.assert_allclose(sweep(0, 5), on_cpu(0, 5), rtol=1e-5)


def test_a_host_array_never_reaches_a_kernel(emulated_gpu):
    launches = noted(ops.add, emulated_gpu.zeros(1, 2, 3), np.zeros((1, 2, 3), np.float32))
    with pytest.raises(TypeError, match="host array"):
        emulated_gpu.compile(launches)


@no_card
def test_without_a_card_gpu_is_refused_and_the_check_says_skipped(capsys):
    with pytest.raises(hcp.HcpError, match="device=cpu"):
        hcp.train(TEXT, device="gpu")
    assert main(["gpu-check"]) == 0
    assert capsys.readouterr().out.startswith("Skipped")
    assert hcp.train(TEXT, iterations=1).device.startswith("CPU")


DRIVER = """
#include <string.h>
int cuDeviceGetAttribute(int* value, int which, int card) {
    *value = which == 75 ? CAPABILITY / 10 : CAPABILITY % 10;
    return 0;
}
int cuInit(int flags) { return 0; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGet(int* card, int ordinal) { *card = ordinal; return 0; }
int GET_UUID(char* uuid, int card) { memset(uuid, 7 + card, 16); return 0; }
"""
CLAIM = """
from hcp.backends import devices
with devices.claimed_card(), devices.claimed_card() as ordinal:
    print(devices.extra(), ordinal, flush=True)
    input()
input()
"""


def mock_driver(folder, version=12080, capability=80, uuid="cuDeviceGetUuid_v2"):
    if not shutil.which("gcc") or sys.platform != "linux":
        pytest.skip("needs gcc on Linux")
    command = ["gcc", "-shared", "-fPIC", f"-DVERSION={version}", f"-DCAPABILITY={capability}"]
    command.append(f"-DGET_UUID={uuid}")
    subprocess.run(
        [*command, "-xc", "-", "-o", folder / "libcuda.so.1"], input=DRIVER, text=True, check=True
    )
    return os.environ | {"LD_LIBRARY_PATH": str(folder)}


@pytest.mark.parametrize(("capability", "extra"), [(70, "cuda12"), (75, "cuda13")])
def test_an_old_card_gets_cuda_12_even_with_a_new_driver(tmp_path, capability, extra):
    environment = mock_driver(tmp_path, 13000, capability)
    script = "from hcp.backends.devices import *; print(extra(), obstacle(conda=True), obstacle())"
    found = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert found.startswith(extra)
    assert ("too old" in found) == (capability == 70)
    if capability == 70 and any(importlib.metadata.distributions(name="cupy-cuda13x")):
        assert "needs CUDA 12" in found


def test_with_a_mock_driver_each_process_gets_its_own_card(tmp_path):
    environment = mock_driver(tmp_path, uuid="cuDeviceGetUuid")  # as an old driver names it

    def start():
        return subprocess.Popen(
            [sys.executable, "-c", CLAIM],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    first = start()
    assert first.stdout.readline() == "cuda12 0\n"
    second = start()
    assert second.stdout.readline() == "cuda12 1\n"
    third = start()
    assert f"finished training: {first.pid}, {second.pid}." in third.stdout.readline()
    second.kill()
    assert third.stdout.readline() == "cuda12 1\n"
    print(file=first.stdin, flush=True)
    fourth = start()
    assert "cuda12 0\n" in iter(fourth.stdout.readline, "")
    for process in (first, second, third, fourth):
        process.kill()
        process.communicate()
