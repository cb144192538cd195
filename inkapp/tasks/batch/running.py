"""Going through many drawings or pictures, of which a few may be bad."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Generic, TypeVar

from inkapp.errors import InkappError
from inkapp.progress import Progress
from inkapp.tasks.batch.parallel import spread

Content = TypeVar("Content")
Other = TypeVar("Other")

MOST_NAMED = 3


@dataclass(frozen=True)
class Source(Generic[Content]):
    """A drawing or picture that is yet to be read.

    Attributes:
        name: Its path below the folder that it was found in, which its output keeps.
        path: The file that it came from. None for a page drawn here.
        read: Gives None if it turns out not to be labelled. It may raise `UnreviewedError`.
        page: Of its file, from 0.
        withheld: Once it is read, counts the suggestions that were left out of it.
        item: Its id, if it is in a project.
        in_conflict: Whether a merge has left versions of it to choose between.
    """

    name: PurePath
    path: Path | None
    read: Callable[[], Content | None]
    page: int = 0
    withheld: Callable[[], int] = int
    item: int | None = None
    in_conflict: bool = False

    def reading(self, read: Callable[[], Other | None]) -> "Source[Other]":
        return Source(
            self.name, self.path, read, self.page, self.withheld, self.item, self.in_conflict
        )


class UnreviewedError(InkappError):
    """The refusal of a source whose labels await review. A batch counts it as left out."""


@dataclass(frozen=True)
class Report:
    """The outcome of a batch.

    Attributes:
        done: The number of sources that were used.
        left_out: The number that were not labelled or accepted.
        problems: One line for each that failed, with its name and the cause.
        noun: What one source is.
        fresh: How many of those that were `done` needed no work, being up to date.
        notes: One line for each kind of thing that a format could not hold.
        unreviewed: How many of those `left_out` have labels that await review.
        disputed: How many others of those `left_out` are in conflict.
        withheld: The number of suggestions that were left out of accepted sources.
        inclusion: How the user can have all of those included.
    """

    done: int
    left_out: int
    problems: tuple[str, ...]
    noun: str = "drawing"
    fresh: int = 0
    notes: tuple[str, ...] = ()
    unreviewed: int = 0
    disputed: int = 0
    withheld: int = 0
    inclusion: str = "add --unreviewed"

    def summary(self, where: str = "") -> str:
        """Complete a sentence that starts with a verb, such as "Exported"."""
        parts = [counted(self.done, self.noun) + where]
        if self.fresh:
            parts.append(f"{self.fresh:,} up to date already")
        if self.unlabelled:
            parts.append(f"left out {self.unlabelled:,} unlabelled, skipped or flagged")
        if self.problems:
            parts.append(f"{len(self.problems):,} failed")
        return " ".join(filter(None, ["; ".join(parts) + ".", self.review_note, *self.notes]))

    @property
    def unlabelled(self) -> int:
        """How many of those `left_out` have no labels to review, or are set aside."""
        return self.left_out - self.unreviewed - self.disputed

    @property
    def awaiting_review(self) -> str:
        """Name what was left out for want of review, if anything was."""
        sources = self.unreviewed and counted(self.unreviewed, self.noun)
        objects = self.withheld and f"{counted(self.withheld, 'suggestion')} on accepted items"
        return " and ".join(each for each in (sources, objects) if each)

    @property
    def review_note(self) -> str:
        them = "it" if self.unreviewed + self.disputed + self.withheld == 1 else "them"
        reasons = {
            "In conflict": self.disputed and counted(self.disputed, self.noun),
            "Awaiting review": self.awaiting_review,
        }
        left_out = " ".join(f"{reason}: {what}." for reason, what in reasons.items() if what)
        return left_out and f"{left_out} To include {them}, {self.inclusion}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def listed_names(names: Sequence[str]) -> str:
    """Name the first few, and count the rest."""
    others = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {others:,} more" * (others > 0)


def describe_losses(losses: Counter[str]) -> tuple[str, ...]:
    """Give a note for a report, if a format could not hold everything."""
    listed = "; ".join(f"{what} ({count:,})" for what, count in losses.items())
    return (f"Not carried over: {listed}.",) if losses else ()


def describe_bare(count: int) -> tuple[str, ...]:
    """Give a note for a report, if some pictures of a YOLO set have no label file."""
    note = (
        f"No label file, and so not labelled: {counted(count, 'picture')}. YOLO takes those for "
        "background. To keep them so, accept them as empty, or give them empty label files."
    )
    return (note,) if count else ()


def run_batch(
    sources: Sequence[Source[Content]],
    keep: Callable[[Source[Content], Any], object],
    doing: str,
    progress: Progress,
    noun: str = "drawing",
    work: Callable[[Content], object] = lambda content: content,
    holds_gil: bool = False,
    failed: Callable[[Source[Content]], object] = lambda source: None,
) -> Report:
    """Read each source and `work` on it, on all cores. Then `keep` the results here, in order.

    A source that fails is reported and handed to `failed`, and the batch goes on. `work` may be
    sent to another process.
    """
    done = left_out = unreviewed = disputed = withheld = 0
    problems = []
    reads = [source.read for source in sources]
    with closing(spread(work, reads, holds_gil=holds_gil)) as results:
        for index, source in enumerate(sources):
            progress(index / len(sources), doing)
            result = next(results)
            try:
                if isinstance(result, InkappError):
                    raise result
                if result is None:
                    left_out += 1
                else:
                    keep(source, result)
                    done += 1
                    withheld += source.withheld()
            except UnreviewedError:
                left_out += 1
                unreviewed += not source.in_conflict
                disputed += source.in_conflict
            except InkappError as error:
                problems.append(_naming(source, str(error)))
                failed(source)
    return Report(
        done,
        left_out,
        tuple(problems),
        noun,
        unreviewed=unreviewed,
        disputed=disputed,
        withheld=withheld,
    )


def _naming(source: Source[Any], problem: str) -> str:
    return problem if source.name.name in problem else f"{source.name}: {problem}"


def require_some(report: Report, otherwise: str) -> None:
    """Raise if a batch found nothing to use: with its problems as the cause, if it had any."""
    if report.done:
        return
    if report.unreviewed or report.disputed:
        raise BatchError((f"{otherwise} {report.review_note}", *report.problems))
    raise BatchError(report.problems or (otherwise,))


class BatchError(InkappError):
    """The failure of a batch that could use no source. Its message is the first of `problems`."""

    def __init__(self, problems: Sequence[str]) -> None:
        more = f" ({len(problems) - 1} more failed.)" if len(problems) > 1 else ""
        super().__init__(problems[0] + more)
        self.problems = tuple(problems)
