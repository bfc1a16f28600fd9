"""Where jobs keep their progress. Imports no NumPy.

Snakemake deletes the outputs of a job that fails or gains a seed, so it is not told of these.
"""

from collections.abc import Iterable
from pathlib import Path


def checkpoint_of(output: Path) -> Path:
    """The checkpoint behind a training's marker, or behind the table of a study's condition."""
    if output.suffix == ".done":
        return output.with_suffix(".npz")
    return output.parent / "checkpoints" / output.name


def checkpoints_of(stage: str, inputs: Iterable[Path], outputs: Iterable[Path]) -> list[Path]:
    """The checkpoints that a job's outputs come from."""
    if stage == "export":
        return [checkpoint_of(path) for path in inputs if path.suffix == ".done"]
    return list(map(checkpoint_of, outputs)) if stage in ("train", "condition") else []


def unfinished_mark(checkpoint: Path) -> Path:
    """A file that exists while the checkpoint's training has not reached its end."""
    return checkpoint.with_suffix(".unfinished")
