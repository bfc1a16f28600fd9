"""Opens the backend that a `device` setting asks for."""

from hcp.arguments import whole_number
from hcp.backends import devices
from hcp.backends.base import Backend
from hcp.backends.cpu import CpuBackend


def open_backend(device: str, threads: int | None = None) -> Backend:
    """The backend for `cpu`, `gpu` or `auto`. A CPU uses `threads`, up to its cores."""
    if threads is not None:
        threads = min(whole_number("threads", threads, 1, 10**6), devices.cores())
    if devices.resolve(device) == "cpu":
        return CpuBackend(threads)
    from hcp.backends.gpu import GpuBackend

    return GpuBackend(devices.claim_card())
