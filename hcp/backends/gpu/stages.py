"""Which launches share a kernel. It needs no card.

A small step costs more in starting kernels than in arithmetic. But most operations need only the
rows that the ones before have just written, so a block can do a whole chain of them on its own
tile of rows. A stage is one kernel, whose chains are independent of each other.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from hcp.backends.gpu.source import ACCESS
from hcp.backends.launches import Launch, Region, region_of

LONGEST_CHAIN = 16  # as `Shared` in views.cu has room for
FEWEST_ROWS = 2  # of a tile
LOOK_BACK = 3  # stages into which a launch may be moved


class Use(NamedTuple):
    """How a launch uses one of its arrays."""

    region: Region
    access: str  # `Out`, `In` or `Any`
    in_first_tile: bool  # whether that has all of the launch's rows


class Chain(NamedTuple):
    launches: list[Launch]
    uses: list[Use]


Stage: TypeAlias = list[Chain] | Launch  # a launch alone is a product for cuBLAS


def stages_of(launches: Sequence[Launch], is_ours: Callable[[Launch], bool]) -> list[Stage]:
    """Put each launch that `is_ours` into the earliest stage where it gives the same result."""
    stages: list[Stage] = []
    for launch in launches:
        if not is_ours(launch):
            stages.append(launch)
            continue
        own = Chain([launch], _uses(launch))
        home = None
        for stage in reversed(stages[-LOOK_BACK:]):
            if isinstance(stage, Launch):
                if _conflicts(_uses(stage), own.uses):
                    break
                continue
            needed = [chain for chain in stage if _conflicts(chain.uses, own.uses)]
            if _can_follow(needed, own):
                home = stage, needed
            if needed:
                break
        if home is None:
            stages.append([own])
        else:
            _join(*home, own)
    return stages


def _uses(launch: Launch) -> list[Use]:
    in_first_tile = launch.arrays[0].shape[1] <= FEWEST_ROWS
    accesses = ACCESS[launch.name.removeprefix("rounded_")]
    return [
        Use(region_of(array), access, in_first_tile)
        for array, access in zip(launch.arrays, accesses, strict=True)
    ]


def _conflicts(earlier: list[Use], later: list[Use]) -> list[tuple[Use, Use]]:
    """The pairs whose order matters."""
    return [
        (one, other)
        for one, other in itertools.product(earlier, later)
        if "Out" in (one.access, other.access) and one.region.overlaps(other.region)
    ]


def _can_follow(chains: list[Chain], own: Chain) -> bool:
    """Whether, in one chain with these, no block would depend on another's work."""
    if sum(len(chain.launches) for chain in chains) >= LONGEST_CHAIN:
        return False
    pairs = [pair for chain in chains for pair in _conflicts(chain.uses, own.uses)]
    return all(itertools.starmap(_within_a_block, pairs))


def _within_a_block(one: Use, other: Use) -> bool:
    if one.in_first_tile and other.in_first_tile:
        return True
    return "Any" not in (one.access, other.access) and one.region.lines_up_with(other.region)


def _join(stage: list[Chain], needed: list[Chain], own: Chain) -> None:
    parts = [*needed, own]
    joined = Chain(
        [launch for chain in parts for launch in chain.launches],
        [use for chain in parts for use in chain.uses],
    )
    stage[:] = [*(chain for chain in stage if not any(chain is part for part in needed)), joined]
