"""Runs pure tasks: on this machine's threads, or on any executor whose workers share a folder with it."""

import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from timevec.support.cautions import warn
from timevec.support.parcels import Parcel, pack
from timevec.support.saving import FilePath
from timevec.support.threads import Item, Result, Threads
from timevec.support.worker import SAME_VERSION, Task

_ITEMS_FOR_A_THREAD = 64  # at most, whose results wait for the caller


class Runner:
    """Runs pure tasks on ``workers`` threads, or on an ``executor`` whose workers share a private ``folder``."""

    def __init__(self, workers: int = 1, executor: Any = None, folder: Path | None = None) -> None:
        self.workers, self._executor, self.folder = workers, as_executor(executor), folder

    def __reduce__(self) -> tuple[Any, ...]:
        """On a worker, a task does its own work."""
        return Runner, ()

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], per_task: int = 1) -> Iterator[Result]:
        """Yield ``function`` of each item, in order. On a cluster, a task takes ``per_task`` items.

        The function must return all that it finds and write to no array that it is given. It may be run twice.
        """
        if self._executor is None or self.folder is None:
            with Threads(self.workers) as threads:
                for own in _groups(items, _ITEMS_FOR_A_THREAD * self.workers):
                    yield from threads.start(function, own)
            return
        try:
            shared = pack(function, self.folder, reuse=True)
        except (TypeError, pickle.PicklingError) as error:
            raise TypeError(
                f"the work cannot be sent to the workers ({error}); a tokenizer= that cannot be pickled has to be"
                " wrapped in a function that imports it"
            ) from error
        tasks = [Task(shared, pack(own, self.folder, reuse=True)) for own in _groups(items, per_task)]
        for parcel in _run_all(self._executor, tasks):
            results, cautions = parcel.open(mmap=False)
            parcel.path.unlink()
            for caution in cautions:
                warn(caution)
            yield from results


@contextmanager
def runner_of(workers: int, executor: Any = None, work_folder: FilePath | None = None) -> Iterator[Runner]:
    """Yield the runner for a user's ``workers=``, ``executor=`` and ``work_folder=``."""
    if executor is None:
        if work_folder is not None:
            raise ValueError("work_folder= is for the workers of an executor, and there is none")
        yield Runner(workers)
        return
    with tempfile.TemporaryDirectory("", "timevec-tasks-", scratch(work_folder), ignore_cleanup_errors=True) as folder:
        runner = Runner(workers, executor, Path(folder))
        # Hours of training must not come before the news that the workers cannot take part.
        list(runner.map(bool, [None]))
        yield runner


def as_executor(executor: Any) -> Any:
    """Check an ``executor=`` argument.

    A Dask client is used as it is: its ``get_executor()`` never answers if the scheduler dies while a result is sent.
    """
    is_client = "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client)
    if not is_client and not isinstance(executor, Executor | None):
        raise TypeError(f"executor must be a Dask Client or a concurrent.futures.Executor, got {executor!r:.80}")
    return executor


def scratch(work_folder: FilePath | None) -> Path:
    """Return the folder that a ``work_folder=`` argument names, which is made if need be."""
    name = os.fspath(work_folder or tempfile.gettempdir())
    if re.match(r"\w[\w+.-]+:/", name):  # a drive has one letter
        raise ValueError(f"work_folder must be a folder on a mounted file system, not a URL, got {name!r}")
    folder = Path(name).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _groups(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _run_all(executor: Any, tasks: list[Task]) -> Iterator[Parcel]:
    """Yield the tasks' results in order, and say what to do if the cluster itself fails."""
    outcomes: list[Future[Parcel]] = [Future() for _ in tasks]
    unfinished: set[Future[Parcel]] = set()

    def settle(outcome: Future[Parcel], future: Future[Parcel]) -> None:
        """Let go of a future as soon as it is done: while one is held, Dask repeats its task if its worker leaves."""
        unfinished.discard(future)
        try:
            outcome.cancel() if future.cancelled() else outcome.set_result(future.result())
        except BaseException as error:
            outcome.set_exception(error)

    def submit(task: Task, outcome: Future[Parcel]) -> None:
        unfinished.add(future := executor.submit(pickle.loads, pickle.dumps(task)))
        future.add_done_callback(partial(settle, outcome))

    try:
        for task, outcome in zip(tasks, outcomes, strict=True):
            submit(task, outcome)
        yield from map(Future.result, outcomes)
    except Exception as error:
        if isinstance(error, ImportError | AttributeError) and "'timevec" in str(error):
            raise RuntimeError(f"a worker lacks this version of timevec ({error}); {SAME_VERSION}") from error
        if type(error).__module__.startswith(("distributed.", "concurrent.")):
            reason = str(error) or "its tasks were cancelled"
            raise RuntimeError(f"the cluster was lost ({reason}); see its logs, and run this again") from error
        raise
    finally:
        with suppress(Exception):  # a lost cluster cannot be told
            for future in list(unfinished):
                future.cancel()
