"""How large a training job is: its shape, arithmetic, memory and time. Imports no NumPy."""

from dataclasses import dataclass

from hcp.errors import HcpError
from hcp.settings import Settings

# A slow core and a slow card, so that a time limit derived from them is seldom too short.
SLOW_FLOPS = {"cpu": 2e10, "gpu": 1e12}
INTERPRETER_BYTES = 400e6
# Less than this takes a CPU no longer than a card needs to start, or to launch a step's kernels.
CARD_FLOPS, CARD_FLOPS_A_STEP = 1e12, 2e7


def count_clones(settings: Settings, steps: int) -> int:
    return steps if settings.clones == "all" else min(settings.clones, steps)


def clones_and_learners(settings: Settings, model: str, steps: int) -> tuple[int, int]:
    """How many clones read a text, and how many of them learn. The others only measure the loss."""
    clones = count_clones(settings, steps)
    if model != "regular":
        return clones, clones
    if settings.monitors:
        return clones, 1
    return 1, 1


@dataclass(frozen=True)
class Size:
    steps: int  # in a sweep
    depth: int  # steps between updates
    clones: int
    learners: int  # the first of the clones; the rest only measure
    symbols: int
    hidden: int
    fed_back: int  # values that one step passes to the next
    iterations: int  # whose losses are kept
    inputs: int  # real ones; a one-hot input costs no arithmetic
    through_time: bool = True  # whether a gradient passes between the steps of an update

    @classmethod
    def of(
        cls,
        settings: Settings,
        steps: int,
        clones: int,
        learners: int,
        symbols: int,
        iterations: int = 1,
        inputs: int = 0,
    ) -> "Size":
        depth = steps if settings.depth == "full" else min(settings.depth, steps)
        hidden = settings.hidden
        widths = {"both": hidden + symbols, "hidden": hidden, "output": symbols, "none": 0}
        fed_back = widths[settings.feedback]
        shape = steps, depth, clones, learners, symbols, hidden, fed_back, iterations, inputs
        return cls(*shape, through_time=settings.backpropagate)

    @classmethod
    def of_text(cls, settings: Settings, model: str, length: int, symbols: int) -> "Size":
        clones, learners = clones_and_learners(settings, model, length - 1)
        return cls.of(settings, length - 1, clones, learners, symbols, settings.iterations)

    @property
    def weights(self) -> int:
        return self.hidden * (3 * self.symbols + self.inputs + self.hidden + 1) + self.symbols

    def flops(self, monitors: bool = True) -> float:
        """Floating-point operations in a sweep's matrix products and updates."""
        recurrent = 2 * self.hidden * self.fed_back
        output = 2 * self.hidden * (self.symbols + self.inputs)
        forward = (self.clones if monitors else self.learners) * (recurrent + output)
        span = self.depth if self.through_time else 1
        backward = self.learners * (recurrent * (2 - 1 / span) + 2 * output)
        return self.steps * (forward + backward + 4 * self.weights / self.depth)

    def memory(self, runs: int = 1) -> float:
        """An upper estimate of the job's bytes."""
        width = self.hidden + self.symbols + self.inputs + 32
        states = 2 * self.depth * (self.clones + self.learners) * width
        records = 3 * 3 * self.iterations * self.steps
        launches = 4000 * self.depth
        numbers = 1.5 * states + 12 * self.weights + records + launches
        return INTERPRETER_BYTES + 4 * runs * numbers

    def seconds(self, device: str, runs: int = 1) -> float:
        """An upper estimate of the job's duration."""
        return self.iterations * (runs * self.flops() / SLOW_FLOPS[device] + self.steps * 2e-4)

    def repays_a_card(self, sweeps: int) -> bool:
        """Whether this many sweeps are enough work to be quicker on a GPU."""
        flops = self.flops()
        return sweeps * flops >= CARD_FLOPS and flops / self.steps >= CARD_FLOPS_A_STEP

    def check_memory(self, available: float, runs: int = 1) -> None:
        if self.memory(runs) > available:
            raise HcpError(
                f"Training needs about {self.memory(runs) / 1e9:.1f} GB of memory and "
                f"{available / 1e9:.1f} GB is available. "
                "Lower `length`, `clones`, `hidden`, `depth` or `iterations`."
            )
