"""`python -m benchmarks [PART ...]`. The part `gpu` needs only the engine and the peers."""

import argparse
import importlib.metadata

from benchmarks import sweeps, workflow
from benchmarks.cases import CASES
from benchmarks.harness import first_cores, process
from hcp import devices
from hcp.backends.cpu import processor
from hcp.gpu_check import check_gpu


def gpu(repeats: int) -> None:
    if reason := devices.obstacle():
        print(f"GPU: not measured, because {reason}.")
        return
    # In a process that ends, so that the timed one can claim the card.
    with process(first_cores(16)) as worker:
        worker.submit(check_gpu).result()
    sweeps.report(CASES["gpu"], repeats)


def main() -> None:
    parts = {
        "gpu": lambda: gpu(arguments.repeats),
        "cpu": lambda: sweeps.report(CASES["cpu"], arguments.repeats),
        "tasks": lambda: sweeps.report(CASES["tasks"], arguments.repeats),
        "workflow": lambda: workflow.training(arguments.workflow_repeats, arguments.sweeps),
        "commands": lambda: workflow.commands(arguments.repeats),
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--workflow-repeats", type=int, default=3)
    parser.add_argument("--sweeps", type=int, default=20, help="of the part `workflow`")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    libraries = ("numpy", "numba", "jax", "torch")
    print(processor(), *(f"{n} {importlib.metadata.version(n)}" for n in libraries), sep=", ")
    for part in arguments.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
