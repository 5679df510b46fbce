import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster


class Wire(ThreadPoolExecutor):
    """Threads that note how many bytes a cluster would have been sent, and have sent back."""

    def __init__(self):
        super().__init__(2)
        self.sizes = []

    def submit(self, *call):
        self.sizes.append(len(pickle.dumps(call)))
        return super().submit(self._run, *call)

    def _run(self, function, *arguments):
        result = function(*arguments)
        self.sizes.append(len(pickle.dumps(result)))
        return result


@pytest.fixture
def wire():
    with Wire() as executor:
        yield executor


@pytest.fixture(scope="session")
def start_cluster(tmp_path_factory):
    """A context manager for the client of a new local cluster, given options for its workers."""

    @contextmanager
    def start(n_workers, **options):
        options |= {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
        options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with (
            LocalCluster(n_workers=n_workers, threads_per_worker=1, **options) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client

    return start


@pytest.fixture(scope="session")
def client(start_cluster):
    with start_cluster(2) as client:
        yield client
