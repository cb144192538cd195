"""Runs work off the main thread, so that the window never waits."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from inkapp.errors import InkappError
from inkapp.progress import Cancelled, Progress

T = TypeVar("T")

_log = logging.getLogger(__name__)
_unfinished: set[Future[None]] = set()


def all_finish(seconds: float) -> bool:
    """Wait a while for every worker's jobs, cancelled or not, and tell whether they all ended."""
    running = [future for future in _unfinished.copy() if not future.done()]
    return not wait(running, seconds).not_done


def explain(error: BaseException) -> str:
    """Log an error, with a traceback if it is a bug, and return the line to show the user."""
    if isinstance(error, InkappError):
        _log.warning("%s", error)
        return str(error)
    _log.error("%s", error, exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). Help > Show log has details."


def ignore(_: object) -> None:
    """Take an outcome that nobody needs. If work ahead of the user fails, they hear why later."""


@dataclass(eq=False)
class _Job:
    """A piece of work that has been submitted."""

    cancelled: bool = False


class _Dispatcher(QObject):
    """A queue of callbacks, which any thread may post for the main thread to call."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, callback: Callable[[], object]) -> None:
        callback()


@cache
def _dispatcher() -> _Dispatcher:
    """Return the one dispatcher. It outlives the workers, whose threads may finish after them."""
    return _Dispatcher()


class Worker(QObject):
    """One thread that takes jobs in turn. Callbacks and signals arrive on the main thread.

    A cancelled job stops when it next reports progress, and nothing more is heard of it.
    """

    progressed = Signal(float, str)
    failed = Signal(str)
    busy_changed = Signal(bool)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, name)
        self._jobs: set[_Job] = set()
        self._dispatcher = _dispatcher()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Queue `work`. Its result goes to `done`, its error to `failed` or else the signal."""
        job = _Job()

        def post(callback: Callable[[], object]) -> None:
            self._dispatcher.posted.emit(lambda: job.cancelled or callback())

        def progress(share: float, doing: str) -> None:
            if job.cancelled:
                raise Cancelled
            post(partial(self.progressed.emit, share, doing))

        def run() -> None:
            try:
                if not job.cancelled:
                    post(partial(done, work(progress)))
            except Cancelled:
                pass
            except Exception as error:
                post(partial(failed or self.failed.emit, explain(error)))
            finally:
                self._dispatcher.posted.emit(partial(self._retire, job))

        self._jobs.add(job)
        future = self._thread.submit(run)
        _unfinished.add(future)
        future.add_done_callback(_unfinished.discard)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Cancel the running job and all that wait."""
        for job in self._jobs:
            job.cancelled = True

    def close(self) -> None:
        """Cancel and fall silent, without waiting: a job that is compiling cannot be stopped."""
        self.cancel()
        self._jobs.clear()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _retire(self, job: _Job) -> None:
        if job in self._jobs:
            self._jobs.remove(job)
            self.busy_changed.emit(self.busy)
