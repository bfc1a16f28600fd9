"""Whether an output is current, by what its receipt says that it was made from. Imports no NumPy.

Snakemake goes by modification times and by its own folder, so it misses a file that was moved into
place, and results that were copied from elsewhere. A receipt lies with the results, and has hashes:
`content` of the output, `inputs` of the files its job read, and `job` of its settings and code.
"""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hcp.pipeline.folders import folder_of
from hcp.pipeline.requests import Request, code_of
from hcp.pipeline.stages import Job, changed_meanwhile
from hcp.storage.hashes import digest, file_digest
from hcp.storage.ownership import read_receipt, write_receipt

_digest_at_start = functools.cache(file_digest)


def start_afresh() -> None:
    """Forget the files' hashes, which an earlier workflow in this process may have changed."""
    _digest_at_start.cache_clear()


def is_edited(output: Path) -> bool:
    """Whether the file has changed since it got its receipt."""
    receipt = _receipt(output)
    return bool(receipt) and _differs(output, receipt["content"])


def is_stale(output: Path, request: Request | None) -> bool:
    """Whether it must be made again. Without a request, its settings and code do not count."""
    receipt = _receipt(output)
    if not receipt:
        return output.exists()
    if request and receipt["job"] != _job_digest(request, receipt["device"]):
        return True
    inputs = receipt["inputs"].items()
    return is_edited(output) or any(_differs(Path(name), known) for name, known in inputs)


@contextlib.contextmanager
def issuing(job: Job, request: Request) -> Iterator[None]:
    """Give the job's outputs their receipts, once the block has written them."""
    _require_one_version(job.inputs, job.digests)
    device, done = job.settings.device, None
    try:
        yield
        job.confirm_inputs()
        done = _job_digest(request, device)
    finally:  # what a failed job leaves is hcp's too, though it is not current
        for output in filter(Path.exists, job.outputs):
            content = file_digest(output)
            notes = {"content": content, "inputs": job.digests, "job": done, "device": device}
            write_receipt(output, folder_of(output), written=content, **notes)


def accept(request: Request, inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Count a job's outputs as current, for `--touch`. A user's file stays the user's."""
    read = [*inputs, *map(Path, request.sources)]
    digests = {str(path): _digest_at_start(path) for path in read if path.exists()}
    for output in outputs:
        receipt = _receipt(output) or {"written": None, "content": None, "device": "cpu"}
        receipt |= {"inputs": digests, "job": _job_digest(request, receipt["device"])}
        if output.exists():
            receipt["content"] = _digest_at_start(output)
        write_receipt(output, folder_of(output), **receipt)


def _require_one_version(inputs: Sequence[Path], digests: Mapping[str, str]) -> None:
    """Refuse inputs that stem from different versions of a file, such as a corpus."""
    seen = dict(digests)
    for path in inputs:
        if receipt := _receipt(path):
            for name, version in {str(path): receipt["content"], **receipt["inputs"]}.items():
                if seen.setdefault(name, version) != version:
                    raise changed_meanwhile(name)


def _receipt(output: Path) -> dict[str, Any]:
    return read_receipt(output, folder_of(output))


def _differs(path: Path, known: str) -> bool:
    """A file that was deleted, or was only temporary, does not differ."""
    return path.exists() and _digest_at_start(path) != known


def _job_digest(request: Request, device: str) -> str:
    """The request holds the CPU's code. What a GPU made depends on the GPU's too."""
    if device == "gpu":
        return digest(request, code_of(device, request.stage, *request.modules))
    return digest(request)
