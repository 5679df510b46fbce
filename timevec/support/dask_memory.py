"""Stops Dask from counting mapped files as a worker's memory. The system takes their pages back when it needs them.

Releasing the pages now and then would not do: a few milliseconds of scattered reads map a whole cached corpus.
"""

import sys
from contextlib import suppress
from functools import partial
from typing import Any

import psutil


def discount_mapped_files() -> None:
    """If this is a Dask worker, hold only its own memory against its limit from now on."""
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
