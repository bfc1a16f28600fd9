"""Every kernel against its definition, on arrays made from the shapes that it declares."""

import inspect
import re
import subprocess
import sys

import numpy as np
import pytest

import hcp
from hcp.backends import operations as ops
from hcp.backends.cpu import CpuBackend
from hcp.backends.launches import noted, operation
from hcp.backends.operations import FRESH, NO_TARGET, SYMBOL, TARGET
from hcp.engine.optimisers import Optimiser
from hcp.settings import Settings
from hcp.training.run import Run
from hcp.training.text import train_runs
from tests import oracle

OPERATIONS = {name: value for name, value in vars(ops).items() if hasattr(value, "shapes")}
SCALARS = {
    "onto": [False, True],
    "offset": [0, 6],
    "low": [0, -1],
    "limit": [0.5, 1e3],
    "keep": [0, 0.5],
    "bias_column": [0],
    "forget1": [0.1],
    "forget2": [0.001],
    "epsilon": [1e-8],
    "factor": [0, -1.5],
    "diagonal": [0, 2],
}


def random_sizes(shapes, random):
    names = sorted({word for shape in shapes for word in re.findall(r"\b[a-z_]{4,}\b", shape)})
    sizes = {name: int(random.choice([1, 2, 5, 6, 16, 17, 33, 70])) for name in names}
    return sizes | {"fields": int(random.integers(3, 6)), "steps": 9, "runs": random.integers(1, 4)}


def random_values(name, shape, whole, sizes, random):
    """Whole numbers are indices, and each must lie within what it indexes."""
    if not whole:
        positive = name in ("v", "sums", "rate", "losses")
        return random.uniform(0.1, 1, shape) if positive else random.normal(size=shape)
    entries = sizes.get("entries", sizes.get("columns", 9))
    values = random.integers(1, 9, shape) if shape[1:] == (1, 1) else random.integers(9, size=shape)
    if name in ("reading", "tape"):
        values[..., TARGET] = random.integers(NO_TARGET, entries, shape[:2])
        values[..., FRESH] %= 2
        values[..., SYMBOL:] %= entries
    elif name == "itinerary":
        values[..., 0] = random.integers(sizes["positions"], size=shape[:2])
        values[..., 1] = random.integers(1, sizes["positions"] - values[..., 0] + 1)
    return values % entries if name == "prompt" else values


@pytest.mark.parametrize("kernels", [True, False], ids=["kernel", "definition"])
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_backend_computes_the_definition_and_writes_nothing_else(backend, name, kernels):
    assert name in backend.kernel_names
    shapes, random = OPERATIONS[name].shapes, np.random.default_rng(list(name.encode()))
    parameters = list(inspect.signature(OPERATIONS[name]).parameters)
    for _ in range(12):
        sizes = random_sizes(shapes.values(), random)
        scalars = [random.choice(SCALARS[key]).item() for key in parameters[len(shapes) :]]
        flipped = random.choice(["a", "b", ""])
        wholes, views, expected, expected_views = [], [], [], []
        for key, declared in shapes.items():
            whole = declared.startswith("int ")
            dimensions = declared.removeprefix("int ").split()[:2]
            shape = (sizes["runs"], *(eval(d.partition(">")[0], {}, sizes) for d in dimensions))
            values = random_values(key, shape, whole, sizes, random)
            turn = ops.transposed if key == flipped else lambda array: array
            # Each array lies within a border, which must stay as it is.
            host = np.pad(turn(values), [(0, 0), (1, 1), (1, 1)], constant_values=7)
            wholes.append(backend.zeros(*host.shape, np.int32 if whole else np.float32))
            backend.write(wholes[-1], host)
            views.append(turn(wholes[-1][:, 1:-1, 1:-1]))
            expected.append(backend.read(wholes[-1]).astype(int if whole else float))
            expected_views.append(turn(expected[-1][:, 1:-1, 1:-1]))
        (launch,) = noted(OPERATIONS[name], *views, *scalars)
        backend.compile([launch], kernels)(1)
        launch.definition(*expected_views, *scalars)
        for array, wanted in zip(wholes, expected, strict=True):
            np.testing.assert_allclose(backend.read(array), wanted, rtol=1e-4, atol=2e-5)


def reals(*shape):
    return np.zeros(shape, np.float32)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ops.add(reals(1, 2, 3), reals(1, 2, 4)), "values has the size 4"),
        (lambda: ops.add(reals(2, 2, 3), reals(1, 2, 3)), "should have runs"),
        (lambda: ops.add(reals(1, 2, 3), np.zeros((1, 2, 3))), "float32"),
        (lambda: ops.add(reals(2, 3), reals(2, 3)), r"\[run, row, column\]"),
        (lambda: ops.add(reals(1, 0, 3), reals(1, 0, 3)), r"\(1, 0, 3\)"),
        (lambda: ops.add(reals(1, 2, 3), reals(1, 2, 6)[:, :, ::2]), "side by side"),
        (lambda: ops.tick(reals(1, 1, 1)), "int32"),
        (lambda: ops.matmul(reals(1, 2, 2), reals(1, 2, 3), reals(1, 4, 2), False), "inner"),
        (lambda: ops.matmul(reals(1, 2, 2), *[ops.transposed(reals(1, 2, 2))] * 2, False), "of b"),
        (lambda: ops.carry(*[reals(1, 2, 3)] * 2, np.zeros((1, 2, 3), np.int32), 3), "bias_column"),
        (
            lambda: ops.gather(reals(1, 2, 6), reals(1, 9, 3), np.zeros((1, 2, 3), np.int32)),
            "x has",
        ),
    ],
)
def test_a_wrong_array_is_refused_when_it_is_noted(call, words):
    with pytest.raises(TypeError, match=words):
        noted(call)


@operation(w="rows columns", g="rows columns", square="rows columns", rate="rows 1")
def rmsprop(w, g, square, rate):
    square += 0.1 * (g * g - square)
    w -= rate * g / (np.sqrt(square) + 1e-8)


class RMSProp(Optimiser):
    def __init__(self, network, settings):
        super().__init__(network, settings)
        self.arrays = network.like_layers()

    def move(self, gradient, rates):
        for arrays in zip(self.network.layers, gradient, self.arrays, rates, strict=True):
            rmsprop(*arrays)


def test_an_optimiser_without_a_kernel_trains_on_every_device(backend):
    text = "in my purse, in my soul"
    settings = Settings(optimiser="rmsprop", learning_rate=0.01, hidden=24, sigmoid_offset=0)
    start = Run.untrained(text, "clones", settings.replace(iterations=10), seed=0)
    (run,) = train_runs([start], text, backend, recall=False)
    assert run.loss[-1].sum() < run.loss[0].sum() / 10

    w = {name: value.astype(float) for name, value in start.weights.items()}
    squares = dict.fromkeys(w, 0)

    def update(gradient):
        for name, g in gradient.items():
            squares[name] = 0.9 * squares[name] + 0.1 * g**2
            w[name] -= 0.01 * g / (np.sqrt(squares[name]) + 1e-8)

    numbers = [run.vocabulary.index(symbol) for symbol in text]
    clones = [oracle.readings_of(numbers, n, 0, settings) for n in range(22)]
    expected = oracle.sweep(w, clones, 22, [(None, None)] * 22, update, settings)
    np.testing.assert_allclose(run.loss[0], expected, rtol=1e-3)


def test_an_operation_that_shares_a_kernels_name_keeps_its_own_definition():
    @operation(out="rows columns", values="rows columns")
    def add(out, values):
        out -= values

    out, values = reals(1, 1, 1), reals(1, 1, 1) + 1
    CpuBackend().compile(noted(add, out, values))(3)
    assert out.item() == -3


def test_without_kernels_numba_is_never_imported():
    script = "import hcp, sys; hcp.train('ace act', iterations=1, kernels=False).recall()\n"
    subprocess.run([sys.executable, "-c", script + "assert 'numba' not in sys.modules"], check=True)
    plain, compiled = (hcp.train("ace act", iterations=3, kernels=k).loss for k in (False, True))
    np.testing.assert_allclose(plain, compiled, rtol=1e-4)
