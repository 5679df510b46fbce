"""What a worker of a cluster does with a task."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from xxhash import xxh3_64

import timevec
from timevec.support.parcels import Parcel, pack
from timevec.support.threads import one_blas_thread

SAME_VERSION = "install the same version of timevec on every worker"

_lock = threading.Lock()
_cautions: dict[int, list[Warning | str]] = {}  # of each thread that is in a task
_settings = ExitStack()


class Task(NamedTuple):
    """Unpickling this runs it, so it travels as bytes that Dask's scheduler and workers can pass on without timevec.

    A task that Dask itself cannot unpickle ends the worker's connection, and is never answered.
    """

    function: Parcel
    items: Parcel

    def __reduce__(self) -> tuple[Any, ...]:
        return run_task, (_version(), *self)


def run_task(version: str, function: Parcel, items: Parcel) -> Parcel:
    """Apply a function to some items, and pack the results with the warnings that it gave."""
    if version != _version():
        raise RuntimeError(f"a worker has timevec {_version()}, but the caller has {version}; {SAME_VERSION}")
    with _in_a_task() as cautions:
        opened = function.open()
        return pack(([opened(item) for item in items.open()], cautions), items.path.parent)


@cache
def _version() -> str:
    """All commits between two releases have one number, so a checksum of the source goes with it."""
    sources = sorted(Path(timevec.__file__).parent.rglob("*.py"))
    code = b"".join(source.read_bytes() for source in sources if source.stem.isidentifier())
    return f"{timevec.__version__} (source {xxh3_64(code).hexdigest()[:8]})"


@contextmanager
def _in_a_task() -> Iterator[list[Warning | str]]:
    """Collect this thread's warnings, and keep BLAS to one thread. Both are settings of the whole process, so the
    first task to start makes them, and the last to end undoes them."""
    with _lock:
        if not _cautions:
            _discount_mapped_files()
            _settings.enter_context(one_blas_thread())
            _settings.enter_context(warnings.catch_warnings(action="always", category=UserWarning))
            show = warnings.showwarning

            def collect(message: Warning | str, *details: Any, **named: Any) -> None:
                if (own := _cautions.get(threading.get_ident())) is None:
                    show(message, *details, **named)
                else:
                    own.append(message)

            warnings.showwarning = collect  # type: ignore[assignment]
        cautions = _cautions[threading.get_ident()] = []
    try:
        yield cautions
    finally:
        with _lock:
            del _cautions[threading.get_ident()]
            if not _cautions:
                _settings.close()


def _discount_mapped_files() -> None:
    """If this is a Dask worker, hold only its own memory against its limit: the system takes mapped pages back.

    Releasing those now and then would not do: a few milliseconds of scattered reads map a whole cached corpus.
    """
    try:
        worker = sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return
    if "get_process_memory" not in vars(worker.monitor):
        if worker.nanny:
            sys.modules["distributed"].get_client().run(_tell_nanny, workers=[worker.address], nanny=True)
        worker.monitor.get_process_memory = partial(_own_memory, None)


def _tell_nanny(dask_worker: Any) -> None:
    """A worker pauses itself near its limit, but it is killed by its nanny, which Dask passes as ``dask_worker``."""
    nanny, manager = dask_worker, dask_worker.memory_manager

    def check() -> None:
        with suppress(psutil.Error):  # the worker has just ended
            if nanny.pid and _own_memory(nanny.pid) > manager.memory_terminate_fraction * manager.memory_limit:
                manager.memory_monitor(nanny)

    if "memory_monitor" in nanny.periodic_callbacks:
        nanny.periodic_callbacks["memory_monitor"].callback = check


def _own_memory(pid: int | None) -> int:
    memory = psutil.Process(pid).memory_info()
    return memory.rss - getattr(memory, "shared", 0)  # only Linux tells
