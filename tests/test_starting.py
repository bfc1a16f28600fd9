"""hcp starts wherever it is installed."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import hcp
from tests.workflow.project import TEXT, copy_checkout

TRAIN = ["-m", "hcp", "train", "text.txt", "-o", "model", "--iterations=1", "--device=cpu"]


def python(arguments, folder, *prefix, **environment):
    done = subprocess.run(
        [*prefix, sys.executable, *arguments], cwd=folder, env=os.environ | environment,
        capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_a_damaged_cache_of_kernels_is_replaced(tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    python(TRAIN, tmp_path, NUMBA_CACHE_DIR="cache")
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(damaged := stored.read_bytes()[:-1000])
    python(TRAIN, tmp_path, NUMBA_CACHE_DIR="cache")
    assert len(stored.read_bytes()) > len(damaged)


def test_recall_imports_no_slow_library(tmp_path):
    hcp.memorise(TEXT).save(tmp_path / "model")
    imported = python(["-X", "importtime", "-m", "hcp", "recall", "model"], tmp_path)
    assert " numpy" in imported
    assert not re.findall(r" (numba|pydantic|scipy|pandas|http\.client)\n", imported)


@pytest.mark.skipif(
    os.geteuid() == 0 and not shutil.which("setpriv"), reason="root writes anywhere"
)
def test_a_user_who_can_write_neither_the_package_nor_a_home(tmp_path):
    checkout, work = copy_checkout(tmp_path / "checkout"), tmp_path / "work"
    work.mkdir()
    shutil.rmtree(checkout / "hcp/backends/cpu/__pycache__", ignore_errors=True)  # its kernels
    (work / "text.txt").write_text(TEXT)
    bound = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    places = {"HOME": str(checkout), "PYTHONPATH": str(checkout), "XDG_CACHE_HOME": str(checkout)}
    subprocess.run(["chmod", "-R", "a-w", checkout], check=True)
    try:
        assert "NUMBA_CACHE_DIR" in python(TRAIN, work, *bound, **places)
        python(
            ["-m", "hcp", "run", "encode", "--config", "corpus=text.txt"], work, *bound, **places
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", checkout], check=True)
    assert (work / "model").exists()
    assert list(work.glob("results/*/encoded.npz"))
