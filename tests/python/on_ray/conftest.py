import pytest

from on_ray.rig import Rig
from on_ray.workers import wait_for, worker_pids


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("ray")) as rig:
        yield rig


@pytest.fixture
def rig(cluster):
    """The cluster, with no workers on it."""
    wait_for(lambda: not worker_pids(), "earlier workers to go")
    return cluster
