"""hcp starts wherever it is installed."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import hcp
from hcp.backends.cpu import native
from tests.workflow.project import TEXT, copy_checkout

TRAIN = ["train", "text.txt", "-o", "model", "--iterations=1", "--device=cpu"]
# The `hcp` command, with a compiler that hands over the kernels in the file `compiled`.
PRECOMPILED = """
import pathlib, sys, types
from hcp.cli import main
compiler = types.SimpleNamespace(compile_replay=lambda _: pathlib.Path("compiled").read_bytes())
sys.modules["hcp.backends.cpu.replay"] = compiler
sys.exit(main(sys.argv[1:]))
"""


def python(arguments, folder, *prefix, **environment):
    command = [*prefix, sys.executable, *arguments]
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture
def counting_compiler(tmp_path, monkeypatch):
    """An empty cache, and a compiler whose output says how often it has run."""
    outputs = (b"compilation %d" % count for count in range(1, 9))
    compiler = SimpleNamespace(compile_replay=lambda name: next(outputs))
    monkeypatch.setitem(sys.modules, "hcp.backends.cpu.replay", compiler)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.usefixtures("counting_compiler")
def test_kernels_are_compiled_once_and_again_if_their_file_is_damaged(tmp_path):
    assert native.object_code() == native.object_code() == b"compilation 1"
    (stored,) = (tmp_path / "cache").glob("*.bin")
    stored.write_bytes(stored.read_bytes()[:-1])
    assert native.object_code() == native.object_code() == b"compilation 2"


@pytest.mark.usefixtures("counting_compiler")
def test_each_processor_has_kernels_of_its_own(monkeypatch):
    assert native.object_code() == b"compilation 1"
    with monkeypatch.context() as other_node:
        other_node.setattr(native, "target", lambda: ("another", "+features"))
        assert native.object_code() == b"compilation 2"
    assert native.object_code() == b"compilation 1"


def test_an_edited_kernel_is_compiled_again_and_an_edited_caller_is_not(tmp_path):
    cpu = shutil.copytree(native.HERE.parents[1], tmp_path / "hcp") / "backends/cpu"
    (cpu / "replay.py").write_text("def compile_replay(name):\n    return b'code'\n")
    load = ["-c", "from hcp.backends.cpu.native import object_code; object_code()"]
    counts = []
    for name in ("replay.py", "__init__.py", "kernels.py"):
        with (cpu / name).open("a") as source:
            source.write("EDITED = True\n")
        python(load, tmp_path, NUMBA_CACHE_DIR="cache")
        counts.append(len(list((tmp_path / "cache").glob("*.bin"))))
    assert counts == [1, 1, 2]


def test_workers_that_start_together_with_other_numbers_of_threads_compile_once(tmp_path):
    cpu = shutil.copytree(native.HERE.parents[1], tmp_path / "hcp") / "backends/cpu"
    (cpu / "replay.py").write_text(
        "import sys, time\ndef compile_replay(name):\n    print('compiling', file=sys.stderr)\n"
        "    time.sleep(1)\n    return b'code'\n"
    )
    load = ["-c", "from hcp.backends.cpu.native import object_code as c; assert c() == b'code'"]

    def work(threads):
        return python(load, tmp_path, NUMBA_CACHE_DIR="cache", NUMBA_NUM_THREADS=threads)

    with ThreadPoolExecutor(3) as pool:
        printed = "".join(pool.map(work, "123"))
    assert printed.count("compiling") == 1


def test_recall_imports_no_slow_library(tmp_path):
    hcp.memorise(TEXT).save(tmp_path / "model")
    imported = python(["-X", "importtime", "-m", "hcp", "recall", "model"], tmp_path)
    assert " numpy" in imported
    assert not re.findall(r" (numba|pydantic|scipy|pandas|http\.client)\n", imported)


@pytest.mark.skipif(
    os.geteuid() == 0 and not shutil.which("setpriv"), reason="root writes anywhere"
)
@pytest.mark.parametrize(
    "command",
    [["-c", PRECOMPILED], pytest.param(["-m", "hcp"], marks=pytest.mark.slow)],
    ids=["precompiled", "compiling"],
)
def test_a_user_who_can_write_neither_the_package_nor_a_home(tmp_path, command):
    checkout, work = copy_checkout(tmp_path / "checkout"), tmp_path / "work"
    work.mkdir()
    shutil.rmtree(checkout / "hcp/backends/cpu/__pycache__", ignore_errors=True)  # its kernels
    (work / "text.txt").write_text(TEXT)
    (work / "compiled").write_bytes(native.object_code())
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    places = {"HOME": str(checkout), "PYTHONPATH": str(checkout), "XDG_CACHE_HOME": str(checkout)}
    places["NUMBA_CACHE_DIR"] = ""
    subprocess.run(["chmod", "-R", "a-w", checkout], check=True)
    try:
        assert "NUMBA_CACHE_DIR" in python([*command, *TRAIN], work, *bound, **places)
        python(
            ["-m", "hcp", "run", "encode", "--config", "corpus=text.txt"], work, *bound, **places
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", checkout], check=True)
    assert (work / "model").exists()
    assert list(work.glob("results/*/encoded.npz"))
