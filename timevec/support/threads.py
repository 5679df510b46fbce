"""Worker threads whose errors, and Ctrl-C, reach the caller at once."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import Self, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()


def stop_if_cancelled() -> None:
    """End a worker's task if its caller has failed or was interrupted. Long tasks call this between steps."""
    if any(cancelled.is_set() for cancelled in getattr(_this_thread, "cancellations", ())):
        raise CancelledError


class Threads:
    """A pool of threads, kept for many calls of `map`. With one worker, the work is done by the calling thread."""

    def __init__(self, workers: int) -> None:
        self._cancelled = threading.Event()
        cancellations = (*getattr(_this_thread, "cancellations", ()), self._cancelled)
        self._workers = workers
        self._pool = ThreadPoolExecutor(workers, "timevec", setattr, (_this_thread, "cancellations", cancellations))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cancelled.set()
        self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Return ``function`` of each item, in order."""
        items = list(items)
        # With a thread for every item, this one takes the first, which spares a sleep and a wake in each round.
        n_own = 1 if len(items) <= self._workers else 0
        others = self.start(function, items[n_own:])
        return [*(function(item) for item in items[:n_own]), *others]

    def start(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Set the threads to work on ``items``, and return an iterator that waits for each result in turn."""
        if self._workers == 1:
            return (function(item) for item in items)
        return _in_order(deque(self._pool.submit(function, item) for item in items))


def _in_order(futures: deque[Future[Result]]) -> Iterator[Result]:
    while futures:
        stop_if_cancelled()
        if wait([futures[0]], 0.2).done:  # on Windows a wait without a timeout cannot be interrupted
            yield futures.popleft().result()
        else:
            for future in filter(Future.done, futures):
                future.result()  # so that a later task's error does not wait for this one


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> list[Result]:
    """Return ``function`` of each item, in order, worked out on up to ``workers`` threads."""
    with Threads(workers) as threads:
        return threads.map(function, items)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small matrix products: BLAS's threads gain nothing there, and lose tenfold on a busy machine."""
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """The search takes a hundredth of a second, so it is repeated only when an import may have brought a library."""
    return ThreadpoolController()
