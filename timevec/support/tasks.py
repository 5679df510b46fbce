"""Runs pure tasks: on this machine's threads, or on any executor whose workers share a folder with it."""

import getpass
import hashlib
import os
import pickle
import secrets
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from timevec.support import worker
from timevec.support.parcels import Packer
from timevec.support.saving import FilePath
from timevec.support.threads import Threads

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_WORTH_KEEPING = 10
_ITEMS_FOR_A_THREAD = 64  # between the moments at which results are handed on


def as_executor(executor: Any) -> Executor | None:
    """Check an ``executor=`` argument, which may also be a Dask client."""
    if "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client):
        executor = executor.get_executor()
    if not isinstance(executor, Executor | None):
        raise TypeError(f"executor must be a Dask Client or a concurrent.futures.Executor, got {executor!r:.80}")
    return executor


@contextmanager
def workspace(parent: FilePath | None, kind: str, job: object) -> Iterator[Path]:
    """Yield the folder for a job's files, which is the same whenever ``job`` has the same repr.

    It is removed at the end. After a failure it stays if it holds finished shards, unless it is in the temporary
    folder and they are only a moment's work.
    """
    owner = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(parent or tempfile.gettempdir()).expanduser().absolute() / f"timevec-{kind}-{digest(owner, job)}"
    is_resumed, started = folder.exists(), time.monotonic()
    # The name can be guessed, so in a folder that everybody shares it has to be the user's alone.
    folder.mkdir(mode=0o700 if parent is None else 0o777, parents=True, exist_ok=True)
    if parent is None and isinstance(owner, int) and folder.lstat().st_uid != owner:
        raise PermissionError(f"{folder} belongs to another user; choose another place with work_folder=")
    try:
        yield folder
    except BaseException as error:
        is_wanted = parent is not None or is_resumed or time.monotonic() - started > _SECONDS_WORTH_KEEPING
        if is_wanted and any(folder.glob("*.shard")):
            error.add_note(f"Finished shards are kept in {folder}, and the same call will resume from them.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def digest(*parts: object) -> str:
    """Return a short name that depends on the reprs of ``parts``."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@contextmanager
def submitted(executor: Executor, calls: Iterable[tuple[Any, ...]]) -> Iterator[list[Future[Any]]]:
    """Yield a future for each function and its arguments. Those that have not started at the end are cancelled."""
    futures: list[Future[Any]] = []
    try:
        futures.extend(executor.submit(*call) for call in calls)
        yield futures
    finally:
        for future in futures:
            future.cancel()


class Cluster:
    """An executor, and the folder through which its workers get their work and give their results."""

    def __init__(self, executor: Executor, folder: Path) -> None:
        self._executor, self._packer, self.folder = executor, Packer(folder), folder

    def __reduce__(self) -> tuple[Any, ...]:
        """On a worker there is no cluster: a task does its own work."""
        return type(None), ()

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], per_task: int = 1) -> Iterator[Result]:
        """Yield ``function`` of each item, in order. A task takes ``per_task`` items, and may be run twice."""
        try:
            shared = self._packer.pack(function, remember=True)
        except (TypeError, pickle.PicklingError) as error:
            raise TypeError(
                f"the work cannot be sent to the workers ({error}); a tokenizer= that cannot be pickled has to be"
                " wrapped in a function that imports it"
            ) from error
        groups = (items[start : start + per_task] for start in range(0, len(items), per_task))
        with submitted(self._executor, ((worker.run, shared, self._packer.pack(own)) for own in groups)) as futures:
            for future in futures:
                parcel = future.result()
                results, cautions = parcel.open(mmap=False)
                parcel.path.unlink()
                for caution in cautions:
                    warnings.warn(caution, stacklevel=2)
                yield from results


@contextmanager
def cluster_of(executor: Any, work_folder: FilePath | None) -> Iterator[Cluster | None]:
    """Yield the cluster for a user's ``executor=`` and ``work_folder=``, or None if there is no executor."""
    if (checked := as_executor(executor)) is None:
        if work_folder is not None:
            raise ValueError("work_folder= is for the workers of an executor, and there is none")
        yield None
        return
    with workspace(work_folder, "tasks", secrets.token_hex()) as folder:
        cluster = Cluster(checked, folder)
        # Hours of training must not come before the news that the workers cannot see the folder.
        list(cluster.map(bool, [None]))
        yield cluster


def run_tasks(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int, cluster: Cluster | None, per_task: int = 1
) -> Iterator[Result]:
    """Yield ``function`` of each item, in order, from the ``cluster`` or else from ``workers`` threads.

    The function must return all that it finds, and the arrays that it reads must not change afterwards.
    """
    if cluster is not None:
        yield from cluster.map(function, items, per_task)
        return
    with Threads(workers) as threads:
        for start in range(0, len(items), _ITEMS_FOR_A_THREAD * workers):
            yield from threads.map(function, items[start : start + _ITEMS_FOR_A_THREAD * workers])


class Runner:
    """Runs pure tasks on ``workers`` threads, or on a ``cluster``."""

    def __init__(self, workers: int = 1, cluster: Cluster | None = None) -> None:
        self.workers, self._cluster = workers, cluster

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], per_task: int = 1) -> Iterator[Result]:
        """Yield ``function`` of each item, in order. On a cluster, a task takes ``per_task`` items.

        The function must return all that it finds, and the arrays that it reads must not change afterwards.
        """
        return run_tasks(function, items, self.workers, self._cluster, per_task)


@contextmanager
def runner_of(workers: int, executor: Any = None, work_folder: FilePath | None = None) -> Iterator[Runner]:
    """Yield the runner for a user's ``workers=``, ``executor=`` and ``work_folder=``."""
    with cluster_of(executor, work_folder) as cluster:
        yield Runner(workers, cluster)
