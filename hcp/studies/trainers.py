"""Runs a trainer: any method, as one generator function. `docs/trainers.md` is its manual."""

import contextlib
import importlib
import math
import pickle
import reprlib
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hcp.errors import DivergedError, HcpError
from hcp.studies.condition import PICKLED, Choice, checked_grid, combinations, file_of

Predict = Callable[[np.ndarray], np.ndarray]  # symbols' numbers -> [position, symbol]
FIRST_LOOKS = 20  # a model is looked at after each of so many yields
LOOK_AGAIN = 1.1  # and then whenever its passes have grown by this factor
TOLERANCE = 0.01  # of a probability or a sum of them, which bfloat16 meets


class Trainer:
    """A trainer's function. It runs in its file's folder, and its faults carry its name."""

    def __init__(self, label: str, source: str) -> None:
        """`source` is `file.py:function`, `module:function`, or the path of a pickled function."""
        self.label = label
        self.folder = Path.cwd()
        file = file_of(source)
        if file and file.endswith(PICKLED):
            self.function, self.grid = self._unpickled(Path(file))
            return
        place, _, name = source.rpartition(":")
        module = self._executed(Path(file).resolve()) if file else self._imported(place)
        self.function = getattr(module, name, None)
        if not callable(self.function):
            raise self.fault(f"{place} has no function `{name}`.")
        self.grid = getattr(self.function, "grid", {})

    def _executed(self, path: Path) -> types.ModuleType:
        """The file as a module, which can import the files beside it."""
        self.folder = path.parent
        sys.path.insert(0, str(self.folder))
        module = types.ModuleType(f"trainer_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module
        with self.running():
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return module

    def _imported(self, name: str) -> types.ModuleType:
        sys.path.insert(0, str(self.folder))
        with self.running():
            return importlib.import_module(name)

    def _unpickled(self, path: Path) -> tuple[Any, Any]:
        """The function and its grid, as `hcp.compare` has just handed them over."""
        with path.open("rb") as file:
            self.folder, sys.path[:] = pickle.load(file)
            with self.running():
                return pickle.load(file), pickle.load(file)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """The block runs the user's code."""
        try:
            with contextlib.chdir(self.folder):
                yield
        except (Exception, SystemExit) as error:
            raise self.fault(f"{type(error).__name__}: {error}{_place_of(error)}") from error

    def fault(self, cause: str, kind: type[HcpError] = HcpError) -> HcpError:
        return kind(f"The trainer `{self.label}` failed. {cause}")

    def candidates(self, given: Mapping[str, list[Any]]) -> list[Choice]:
        """Each combination of the function's own `grid`, in which the given lists come first."""
        try:
            own = checked_grid(self.grid)
        except HcpError as error:
            raise self.fault(str(error)) from None
        return combinations(own | dict(given))


class Training:
    """One run of a trainer, which goes on when it is asked to."""

    def __init__(
        self,
        trainer: Trainer,
        numbers: np.ndarray,
        symbols: int,
        seed: int,
        budget: float,
        keywords: Mapping[str, Any],
    ) -> None:
        self.trainer = trainer
        self.numbers = numbers
        self.symbols = symbols
        self.budget = budget  # in passes
        self.passes = 0.0
        self.stride = 0.0  # the most passes so far from one yield to the next
        self.looked_at = -math.inf  # passes
        self.count = 0  # of its yields
        self.has_ended = False
        self._predict: Predict | None = None
        with trainer.running():
            self._yields = trainer.function(numbers.astype(np.int64), symbols, seed, **keywords)
        if not isinstance(self._yields, Iterator):
            raise trainer.fault("It should be a generator function, which has `yield`.")

    def looks(self, share: float, longest_wait: float) -> Iterator[float]:
        """Train for this share of the budget. Yields the passes whenever a look is due."""
        while not self.count or self._has_room(share * self.budget):
            self._next()
            due = min(LOOK_AGAIN * self.looked_at, self.looked_at + longest_wait)
            is_due = self.count <= FIRST_LOOKS or self.passes >= due
            if is_due and self.passes > self.looked_at:
                self.looked_at = self.passes
                yield self.passes
        if self.passes > self.looked_at:
            self.looked_at = self.passes
            yield self.passes

    def _has_room(self, passes: float) -> bool:
        return not self.has_ended and not _exceeds(self.passes + self.stride, passes)

    def _next(self) -> None:
        """Train until the next yield."""
        fault = self.trainer.fault
        is_first = not self.count
        with self.trainer.running():
            yielded = next(self._yields, StopIteration)
        if yielded is StopIteration:
            if is_first:
                raise fault("It ended without a `yield`.")
            self.has_ended = True
            return
        match yielded:
            case (int() | float() | np.number() as passes, predict) if callable(predict):
                passes = float(passes)
            case _:
                raise fault(f"It should yield `passes, predict`, not {reprlib.repr(yielded)}.")
        if not (self.passes < passes < math.inf or (is_first and passes == 0)):
            raise fault(f"Its passes should grow, but went from {self.passes:g} to {passes:g}.")
        if _exceeds(passes, self.budget) and self.passes:
            raise fault(
                f"It went from {self.passes:g} to {passes:g} passes, past the budget of "
                f"{self.budget:g}. Yield at even steps."
            )
        self.stride = max(self.stride, passes - self.passes)
        self.passes = passes
        self.count += 1
        self._predict = predict

    def predict(self, numbers: np.ndarray) -> np.ndarray:
        """The model's probabilities as it is now, checked."""
        assert self._predict
        fault = self.trainer.fault
        with self.trainer.running():
            result = np.array(np.asarray(self._predict(numbers.astype(np.int64))), float)
        shape = len(numbers), self.symbols
        if result.shape != shape:
            raise fault(f"`predict` gave the shape {result.shape}, where {shape} was needed.")
        if not np.isfinite(result).all():
            cause = f"`predict` gave NaN or infinity after {self.passes:g} passes."
            raise fault(cause, DivergedError)
        if result.min() < 0:
            raise fault("`predict` gave a negative number. It should give probabilities.")
        sums = result.sum(axis=1)
        worst = sums[abs(sums - 1).argmax()]
        if abs(worst - 1) > TOLERANCE:
            raise fault(f"`predict` gave probabilities that sum to {worst:.4g}, and not to 1.")
        return result / sums[:, None]

    def check_causal(self) -> None:
        """Refuse a `predict` that reads ahead, since that recalls any text."""
        half = len(self.numbers) // 2
        changed = np.append(self.numbers[:half], (self.numbers[half:] + 1) % self.symbols)
        difference = self.predict(self.numbers)[:half] - self.predict(changed)[:half]
        if abs(difference).max() > TOLERANCE:
            raise self.trainer.fault(
                "`predict` gave other probabilities for the same start of a sequence. It should "
                "begin at a zero state, and should neither read ahead nor be random."
            )


def _exceeds(passes: float, limit: float) -> bool:
    return passes > limit and not math.isclose(passes, limit)


def _place_of(error: BaseException) -> str:
    """The last line outside of the libraries that the error passed through, if there is one."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_users(frame.filename)]
    return f" (line {own[-1].lineno} of {Path(own[-1].filename).name})" if own else ""


def is_users(file: str) -> bool:
    """Whether this source file is neither Python's, nor an installed library's, nor hcp's."""
    path = Path(file)
    python, hcp = Path(traceback.__file__).parent, Path(__file__).parents[1]
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return path.is_absolute() and not is_installed and {python, hcp}.isdisjoint(path.parents)
