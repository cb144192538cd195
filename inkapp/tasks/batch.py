"""Going through many drawings, of which a few may be bad."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from inkapp.errors import InkappError
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress


@dataclass(frozen=True)
class Source:
    """A drawing that is yet to be read.

    Attributes:
        name: Its path below the folder that it was found in, which its output keeps.
        path: The file that it came from. None for a page drawn here.
        read: Gives None if the drawing turns out not to be labelled or accepted.
    """

    name: PurePath
    path: Path | None
    read: Callable[[], Drawing | None]


@dataclass(frozen=True)
class Report:
    """How a batch went.

    Attributes:
        done: The number of drawings that were used.
        left_out: The number that were not labelled or accepted.
        problems: One line for each that failed, with its name and the cause.
    """

    done: int
    left_out: int
    problems: tuple[str, ...]


def run_batch(
    sources: Sequence[Source],
    work: Callable[[Source, Drawing], object],
    doing: str,
    progress: Progress,
) -> Report:
    """Read each source and work on it. One that fails is reported, and the batch goes on."""
    done = left_out = 0
    problems = []
    for index, source in enumerate(sources):
        progress(index / len(sources), doing)
        try:
            drawing = source.read()
            if drawing is None:
                left_out += 1
            else:
                work(source, drawing)
                done += 1
        except InkappError as error:
            problems.append(str(error))
    return Report(done, left_out, tuple(problems))


def require_drawings(report: Report, otherwise: str) -> None:
    """Raise if a batch found nothing to use: with its problems as the cause, if it had any."""
    if not report.done:
        raise BatchError(report.problems or (otherwise,))


class BatchError(InkappError):
    """No drawing of a batch could be used. The message gives the first of the `problems`."""

    def __init__(self, problems: Sequence[str]) -> None:
        more = f" ({len(problems) - 1} more failed.)" if len(problems) > 1 else ""
        super().__init__(problems[0] + more)
        self.problems = tuple(problems)
