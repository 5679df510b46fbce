"""Spreading work that holds the GIL over the cores, in processes that share this one's memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from timevec.support.machine import usable_cores
from timevec.support.threads import Item, Result

_ITEMS_A_TASK, _ITEMS_A_PROCESS, _MOST_PROCESSES = 4, 20, 16

_function: Callable[[Any], Any]  # in a worker


def map_in_forks(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield ``function`` of each item, in order. Only on Linux is a fork safe, so elsewhere this process does all."""
    workers = min(usable_cores(), len(items) // _ITEMS_A_PROCESS, _MOST_PROCESSES)
    if workers < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(function, items)
        return
    yield function(items[0])  # fills the caches, which the workers then share
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (function,)) as pool:
        yield from pool.map(_call, items[1:], chunksize=_ITEMS_A_TASK)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()


def _end_with(parent: multiprocessing.Process) -> None:
    """A pool's workers would wait for ever for a parent that was killed."""
    parent.join()
    os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
