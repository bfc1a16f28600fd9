"""Opens the backend that a `device` setting asks for."""

from hcp import devices
from hcp.backends.base import Backend


def open_backend(device: str, threads: int | None = None) -> Backend:
    if devices.resolve(device) == "gpu":
        from hcp.backends.gpu import GpuBackend

        return GpuBackend(devices.claim_card()[0])
    from hcp.backends.cpu import CpuBackend

    return CpuBackend(threads)
