"""Follows the engine's recipes in `docs/extending.md`, in a copy of the package."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from hcp.data.symbols import encode, vocabulary_of
from hcp.engine.weights import initialise
from hcp.settings import Settings
from hcp.storage.files import PACKAGE, ROOT
from tests import oracle

TEXT = "in my purse, in my soul"
NUMBERS = encode(TEXT, vocabulary_of(TEXT))
# Follows a recipe's program. It stores that run, beside one that was trained without a pause.
UNBROKEN = """
import numpy as np
assert hcp.__file__.startswith({folder!r})
unbroken = hcp.train({text!r}, **run.settings.select("training"))
for name, own in (("resumed", run), ("unbroken", unbroken)):
    np.savez(name, loss=own.loss, **own.weights)
"""


def section(heading):
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    return page.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def blocks(heading):
    return re.findall(r"^```py\n(.*?)^```", section(heading), re.DOTALL | re.MULTILINE)


@pytest.fixture
def package(tmp_path):
    """With its compiled kernels, which no recipe changes."""
    return shutil.copytree(PACKAGE, tmp_path / "hcp")


def replace(path, pattern, new):
    edited, count = re.subn(pattern, lambda _: new, path.read_text(), flags=re.DOTALL)
    assert count == 1
    path.write_text(edited)


def losses_of(program, package):
    """Run a recipe's program, which must resume to the bits of an unbroken run."""
    program += UNBROKEN.format(folder=str(package), text=TEXT)
    subprocess.run([sys.executable, "-c", program], cwd=package.parent, check=True)
    resumed, unbroken = (
        dict(np.load(package.parent / f"{n}.npz")) for n in ("resumed", "unbroken")
    )
    assert resumed["loss"].shape == (10, len(TEXT) - 1)
    np.testing.assert_equal(resumed, unbroken)
    return resumed["loss"]


def initial_weights():
    weights = initialise(len(set(TEXT)), Settings(), 0)
    return {name: value.astype(float) for name, value in weights.items()}


def expected_loss(w, update, phases):
    clones = [oracle.readings_of(NUMBERS, phase, 0, Settings()) for phase in phases]
    return oracle.sweep(w, clones, len(clones), [(None, None)] * len(clones), update, Settings())


def add_optimiser(package, code, name):
    with (package / "engine/optimisers.py").open("a") as source:
        source.write(f"\n\n{code}")
    (choices,) = re.findall(r"`(Literal\[.*?\])`", section("Adding an optimiser"))
    replace(package / "settings.py", r'Literal\["momentum".*?\]', choices.replace("rmsprop", name))


def test_a_new_optimiser(package):
    code, program, _ = blocks("Adding an optimiser")
    add_optimiser(package, code, "rmsprop")
    w = initial_weights()
    squares = dict.fromkeys(w, 0)

    def rmsprop(gradient):
        for name, g in gradient.items():
            squares[name] = 0.9 * squares[name] + 0.1 * g**2
            w[name] -= 0.01 * g / (np.sqrt(squares[name]) + 1e-8)

    expected = expected_loss(w, rmsprop, range(22))
    np.testing.assert_allclose(losses_of(program, package)[0], expected, rtol=1e-3)


def test_a_subclass_of_adam(package):
    _, program, code = blocks("Adding an optimiser")
    add_optimiser(package, code, "adamw")
    w = initial_weights()
    adam = oracle.optimiser(w, Settings(optimiser="adam", learning_rate=0.01))

    def adamw(gradient):
        for value in w.values():
            value *= 0.999
        adam(gradient)

    loss = losses_of(program.replace("rmsprop", "adamw"), package)
    np.testing.assert_allclose(loss[0], expected_loss(w, adamw, range(22)), rtol=1e-4)


def test_a_new_schedule(package):
    code, setting, program = blocks("Adding a schedule")
    replace(package / "engine/schedules.py", r"def schedule_for\(.*", code)
    replace(package / "settings.py", r"\n(?=    zeroing: )", f"\n    {setting}")
    w = initial_weights()
    momentum = oracle.optimiser(w, Settings())
    for sweep, loss in enumerate(losses_of(program, package)[:2]):
        phases = np.random.default_rng(sweep).integers(len(TEXT), size=5)
        np.testing.assert_allclose(loss, expected_loss(w, momentum, phases), rtol=1e-4)
