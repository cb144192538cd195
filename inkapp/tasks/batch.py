"""Going through many drawings or pictures, of which a few may be bad."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Generic, TypeVar

from inkapp.errors import InkappError
from inkapp.progress import Progress

Content = TypeVar("Content")


@dataclass(frozen=True)
class Source(Generic[Content]):
    """A drawing or picture that is yet to be read.

    Attributes:
        name: Its path below the folder that it was found in, which its output keeps.
        path: The file that it came from. None for a page drawn here.
        read: Gives None if it turns out not to be labelled or accepted.
        page: Of its file, from 0.
    """

    name: PurePath
    path: Path | None
    read: Callable[[], Content | None]
    page: int = 0


@dataclass(frozen=True)
class Report:
    """How a batch went.

    Attributes:
        done: The number of sources that were used.
        left_out: The number that were not labelled or accepted.
        problems: One line for each that failed, with its name and the cause.
        noun: What one source is.
    """

    done: int
    left_out: int
    problems: tuple[str, ...]
    noun: str = "drawing"


def run_batch(
    sources: Sequence[Source[Content]],
    work: Callable[[Source[Content], Content], object],
    doing: str,
    progress: Progress,
    noun: str = "drawing",
) -> Report:
    """Read each source and work on it. One that fails is reported, and the batch goes on."""
    done = left_out = 0
    problems = []
    for index, source in enumerate(sources):
        progress(index / len(sources), doing)
        try:
            content = source.read()
            if content is None:
                left_out += 1
            else:
                work(source, content)
                done += 1
        except InkappError as error:
            problems.append(str(error))
    return Report(done, left_out, tuple(problems), noun)


def require_some(report: Report, otherwise: str) -> None:
    """Raise if a batch found nothing to use: with its problems as the cause, if it had any."""
    if not report.done:
        raise BatchError(report.problems or (otherwise,))


class BatchError(InkappError):
    """No source of a batch could be used. The message gives the first of the `problems`."""

    def __init__(self, problems: Sequence[str]) -> None:
        more = f" ({len(problems) - 1} more failed.)" if len(problems) > 1 else ""
        super().__init__(problems[0] + more)
        self.problems = tuple(problems)
