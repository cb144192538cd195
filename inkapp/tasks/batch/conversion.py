"""Batches that make one file from each source, and skip those that are up to date."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any, Generic, NamedTuple

from inkapp.formats.files import digest_of
from inkapp.formats.names import fold
from inkapp.progress import Progress
from inkapp.tasks.batch.ledger import OutputFolder
from inkapp.tasks.batch.running import Content, Report, Source, run_batch

_REVISION = b"3"
"""Goes up when outputs change within a version, so that those written before are made again."""


class Output(NamedTuple):
    """An up-to-date file of a batch, with its source and the SHA-256 of that source's file."""

    name: PurePath
    source: Source[Any]
    source_digest: str


@dataclass(frozen=True)
class Conversion(Generic[Content]):
    """A command that makes one file from each source.

    Attributes:
        settings: Whatever decides the result beside the source and inkapp's version.
        holds_gil: Whether `make` is mostly Python, so that a long batch is better in processes.
        finish: Writes the files that describe the outputs, if there are any of those.
    """

    command: str
    doing: str
    noun: str
    suffix: str
    make: Callable[[Content], bytes]
    settings: bytes = b""
    holds_gil: bool = False
    finish: Callable[[OutputFolder, Sequence[Output]], object] | None = None

    def run(
        self,
        sources: Sequence[Source[Content]],
        searched: Sequence[Path],
        output: Path,
        progress: Progress,
    ) -> Report:
        folder = OutputFolder(output, self.command, (source.path for source in sources))
        names = dict(zip(sources, output_names(sources, self.suffix), strict=True))
        method = sha256(version("inkapp").encode() + _REVISION + self.settings).hexdigest()[:16]
        digest = cache(lambda path: (path and digest_of(path)) or "")  # A file may have many pages.
        recipes = {}
        for source in sources:
            progress(0, "Looking for changes")
            recipe = f"{method} {digest(source.path)} {source.page}"
            if not folder.has(names[source], recipe):
                recipes[source] = recipe

        done = [source for source in sources if source not in recipes]

        def keep(source: Source[Content], data: bytes) -> None:
            folder.write(names[source], data, recipes[source])
            done.append(source)

        with folder.writing(searched):
            report = run_batch(
                list(recipes), keep, self.doing, progress, self.noun, self.make, self.holds_gil
            )
            if done and self.finish:
                outputs = [Output(names[each], each, digest(each.path)) for each in done]
                self.finish(folder, outputs)
        fresh = len(sources) - len(recipes)
        return replace(report, done=report.done + fresh, fresh=fresh)


def output_names(sources: Sequence[Source[Any]], suffix: str) -> list[PurePath]:
    """Name each output <stem><suffix>. Those that would collide keep their own, then count up.

    Names that differ only in case or the form of accents collide, as they do on macOS.
    """
    plain = [each.name.parent / (each.name.stem + suffix) for each in sources]
    files = defaultdict(set)
    for source, name in zip(sources, plain, strict=True):
        files[_key(name)].add(source.path)
    if len(files) == len(plain):
        return plain
    taken = set()
    counts: Counter[str] = Counter()
    names = []
    for source, name in zip(sources, plain, strict=True):
        if len(files[_key(name)]) > 1 and source.name.suffix.lower() != suffix:
            name = name.with_name(source.name.name + suffix)
        wanted, count = name, max(counts[_key(name)], 1)
        while _key(name) in taken or (count > 1 and _key(name) in files):
            count += 1
            name = wanted.with_stem(f"{wanted.stem}-{count}")
        counts[_key(wanted)] = count
        taken.add(_key(name))
        names.append(name)
    return names


def _key(name: PurePath) -> str:
    return fold(name.as_posix())
