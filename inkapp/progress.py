"""How long jobs report their progress and learn that they are no longer wanted."""

import time
from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, from 0 to 1, and what is being done. Raises `Cancelled` to stop the job."""


class Cancelled(Exception):
    """The job's result is no longer wanted."""


def silent(share: float, doing: str) -> None:
    """The `Progress` that shows nothing and never cancels."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Return the `Progress` of a step that takes its job from `start` to `end`."""
    return lambda share, doing: progress(start + share * (end - start), doing)


def sparingly(progress: Progress, seconds: float = 0.1) -> Progress:
    """Return a `Progress` that passes on one report in so many seconds, for jobs of tiny steps."""
    due = time.monotonic() + seconds

    def report(share: float, doing: str) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + seconds
            progress(share, doing)

    return report


class OutOfTime(Exception):
    """The deadline has passed."""


def until(deadline: float, progress: Progress) -> Progress:
    """Return a `Progress` that also raises `OutOfTime` from a `time.monotonic` value on."""

    def check(share: float, doing: str) -> None:
        progress(share, doing)
        if time.monotonic() >= deadline:
            raise OutOfTime

    return check
