"""Spreading a batch over this machine's cores, or through joblib over a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import takewhile
from threading import Event
from time import perf_counter
from typing import Any

from inkapp.errors import InkappError
from inkapp.extras import Extra
from inkapp.threads import CORES

WORTH_PROCESSES = 200
"""A process takes about as long to load the engine as a thread takes over this many drawings."""

LEAST_ROUND, ROUND_PER_WORKER = 64, 8
"""Tasks go out in rounds. joblib would run on ahead of a slow consumer, and fill the memory."""

QUICK_SECONDS, WARM_UP_SECONDS = 0.0005, 0.05
"""Threads lose more over the GIL than they gain on tasks this quick. The first few load modules."""

CONNECTING_SECONDS = 10

_on_cluster = ContextVar("on_cluster", default=False)


def spread(
    work: Callable[[Any], object], reads: Sequence[Callable[[], object]], *, holds_gil: bool
) -> Generator[object, None, None]:
    """Yield `work(read())` in order, or else the `InkappError`, or None if `read` gives that.

    Reading always happens in this process, so that a cluster needs no access to the files.
    Closing the generator waits for the few tasks that are under way, and starts no more.
    """
    if _on_cluster.get() or (holds_gil and len(reads) >= WORTH_PROCESSES):
        return _in_processes(work, reads)
    return _in_this_process(partial(_attempt, work), reads)


def _in_this_process(
    attempt: Callable[[Any], object], reads: Sequence[Callable[[], object]]
) -> Generator[object, None, None]:
    """A long batch stays on this thread while its tasks are quick on average."""
    done, spent = 0, -WARM_UP_SECONDS
    while len(reads) - done >= LEAST_ROUND and spent < done * QUICK_SECONDS:
        start = perf_counter()
        result = attempt(reads[done])
        done, spent = done + 1, spent + perf_counter() - start
        yield result
    yield from _in_threads(attempt, reads[done:])


def _in_threads(
    attempt: Callable[[Any], object], reads: Sequence[Callable[[], object]]
) -> Generator[object, None, None]:
    """joblib costs more to load, and for each task, than many tasks take."""
    pool, pending = ThreadPoolExecutor(CORES), deque[Future[object]]()
    try:
        for read in reads:
            pending.append(pool.submit(attempt, read))
            if len(pending) == ROUND_PER_WORKER * CORES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _in_processes(
    work: Callable[[Any], object], reads: Sequence[Callable[[], object]]
) -> Generator[object, None, None]:
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import get_active_backend

    _, jobs = get_active_backend(prefer="processes")
    closed = Event()

    def tasks(some: Sequence[Callable[[], object]]) -> Iterator[object]:
        for read in takewhile(lambda _: not closed.is_set(), some):
            yield delayed(_attempt)(work, partial(_given, _attempt(_given, read)))

    count = -1 if jobs == -1 else max(1, min(CORES, len(reads)))
    size = max(LEAST_ROUND, ROUND_PER_WORKER * effective_n_jobs(count))
    with Parallel(count, prefer="processes", return_as="generator") as parallel:
        for start in range(0, len(reads), size):
            results = parallel(tasks(reads[start : start + size]))
            try:
                for result in results:  # noqa: UP028 (`yield from` would close it, with a warning)
                    yield result
            except BaseException:
                closed.set()
                deque(results, 0)
                raise


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Send the batches that run inside the block to the Dask scheduler at this address."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError as error:
        raise InkappError(Extra.DASK.offer) from error
    try:
        client = Client(address, timeout=CONNECTING_SECONDS)
    except (OSError, ValueError) as error:
        raise InkappError(
            f"No Dask scheduler answers at {address}. Check the address, and that it is running."
        ) from error
    with client, parallel_config("dask", n_jobs=-1):
        token = _on_cluster.set(True)
        try:
            yield
        finally:
            _on_cluster.reset(token)


def _attempt(work: Callable[[Any], object], read: Callable[[], object]) -> object:
    try:
        content = read()
        return content if content is None or isinstance(content, InkappError) else work(content)
    except InkappError as error:
        return error


def _given(content: object) -> object:
    return content
