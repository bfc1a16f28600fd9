"""The CUDA source: a kernel for each operation, and for some that follow one another."""

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hcp.backends.launches import Launch

OPERATIONS = Path(__file__).with_name("kernels.cu").read_text(encoding="utf-8")
# For each operation in the source, the types of its parameters.
PARAMETERS = {
    name: [parameter.split()[0] for parameter in parameters.split(",")]
    for name, parameters in re.findall(r"^OPERATION hcp_(\w+)\((.*?)\)", OPERATIONS, re.M | re.S)
}
# Each pair is one launch. In the first two, the second operation needs only the row that its own
# warp has just written. In the others, the two work on different layers or operands.
PAIRS = [("read", "carry"), ("softmax", "choose")]
PAIRS += [(name, name) for name in ("momentum", "adam", "squares", "clip", "round")]


def kernel_name(names: Sequence[str]) -> str:
    return "_".join(["launch", *names])


@functools.cache
def source() -> str:
    singles = [(name,) for name in PARAMETERS]
    return "\n".join([OPERATIONS, *map(_kernel, [*singles, *PAIRS])])


def in_pairs(launches: Sequence[Launch]) -> Iterator[Sequence[Launch]]:
    """The launches in order, alone or with the next where there is a kernel for both."""
    first = 0
    while first < len(launches):
        two = launches[first : first + 2]
        group = two if tuple(launch.name for launch in two) in PAIRS else two[:1]
        yield group
        first += len(group)


def _kernel(names: Sequence[str]) -> str:
    """The source of a kernel that does one operation, or two in a row."""
    declared, calls = [], []
    for name, letter in zip(names, "ab", strict=False):
        own = {f"{letter}{n}": kind for n, kind in enumerate(PARAMETERS[name])}
        declared += [f"{kind} {parameter}" for parameter, kind in own.items()]
        calls.append(f"hcp_{name}({', '.join(own)});")
    head = f'extern "C" __global__ void {kernel_name(names)}({", ".join(declared)})'
    return f"{head} {{ {' __syncwarp(); '.join(calls)} }}"
