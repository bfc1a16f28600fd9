import os

import pytest
from hypothesis import settings

from hcp.backends import devices
from hcp.storage.locks import lock
from hcp.training.build import open_backend
from tests.backends import host_gpu
from tests.workflow.project import REPOSITORY, Project

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def host_kernels(tmp_path_factory):
    return host_gpu.build(tmp_path_factory.mktemp("kernels"))


@pytest.fixture
def emulated_gpu(host_kernels, monkeypatch):
    """The GPU backend's own Python and CUDA source, run on the host. This is not a card."""
    with host_gpu.installed(host_kernels, monkeypatch), open_backend("gpu") as backend:
        yield backend


@pytest.fixture(params=["cpu", "emulated-gpu", "card"])
def backend(request):
    if request.param == "emulated-gpu":
        yield request.getfixturevalue("emulated_gpu")
        return
    if request.param == "card" and devices.obstacle():
        pytest.skip(f"needs a GPU: {devices.obstacle()}")
    with open_backend("gpu" if request.param == "card" else "cpu") as opened:
        yield opened


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture(scope="session")
def finished_original(tmp_path_factory):
    """Made once for all of pytest's workers."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    original = Project(shared / "finished")
    with lock(shared / "finished.lock", wait=True):
        if not original.folder.exists():
            Project.create(original.folder).run()
    return original


@pytest.fixture
def finished(finished_original, tmp_path):
    """A copy of a project whose whole workflow has run."""
    return finished_original.copy(tmp_path / "project")


@pytest.fixture(scope="session")
def published():
    return REPOSITORY / "results" / "published"
