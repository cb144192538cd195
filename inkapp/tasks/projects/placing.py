"""Finding each imported file its place: the item that has its content, or else a new copy."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.files import copy_file, digest_of, flush
from inkapp.formats.ink.files import listed_ink_pages
from inkapp.formats.names import fold
from inkapp.formats.pictures import is_picture, listed_pages
from inkapp.geometry import Bounds
from inkapp.progress import Progress
from inkapp.project.items import Item, Kind
from inkapp.project.project import Project
from inkapp.project.sources import Identity, ink_content
from inkapp.tasks.batch.running import Source, run_batch
from inkapp.tasks.projects.files import check_name, is_gone
from inkapp.tasks.projects.identity import as_held, file_state, identify, identify_with_frame

Contents = tuple[str | None, ...]
"""The digest of each page of a file."""

_FLUSHES_AT_ONCE = 8
"""The system serves those that wait together with one write of its journal."""


class Place(NamedTuple):
    """A page of a file in the project."""

    name: str
    page: int = 0


@dataclass(frozen=True, eq=False)
class Arrival:
    """A file to be imported.

    Attributes:
        name: What it would be called if its folder were copied into the project.
        frame: The upright bounds of its first page, if it is a picture.
    """

    path: Path
    name: PurePath
    pages: tuple[Identity, ...]
    frame: Bounds | None

    @classmethod
    def of(cls, source: Source[Any]) -> "Arrival":
        """Fail for a file that could never be opened, rather than copy it."""
        path = source.path
        assert path is not None
        check_name(source.name)
        if not path.is_file():
            source.read()  # It raises a better reason, such as the label file that cites it.
        first, frame = identify_with_frame(path)
        pages = listed_pages(path) if is_picture(path) else listed_ink_pages(path)
        later = (_later_page(path, page, first) for page in range(1, pages))
        return cls(path, source.name, (first, *later), frame)

    def is_in(self, folder: Path) -> bool:
        return self.path.parts[: len(folder.parts)] == folder.parts

    @property
    def kind(self) -> Kind:
        return Kind.INK if self.frame is None else Kind.IMAGE

    @property
    def contents(self) -> Contents:
        return tuple(each.content for each in self.pages)


def _later_page(path: Path, page: int, first: Identity) -> Identity:
    """A damaged page fails when it is opened, and does not keep the others out."""
    try:
        return identify(path, page)
    except InkappError:
        return first._replace(content=f"{first.fingerprint} {page}")


class Placer:
    """The places of one import's files: `place` each source's, then `copy` and `enlist`."""

    def __init__(self, project: Project, arrivals: Iterable[Arrival], progress: Progress) -> None:
        self._chosen: dict[Arrival, Place] = {}
        self._copies: dict[str, Arrival] = {}
        self._successors: dict[str, str] = {}
        self._states: dict[str, str | None] = {}
        self._project, self._home = project, project.folder.resolve()
        self._places = defaultdict[Contents, list[Place]](list)
        self._holders = defaultdict[str | None, list[Item]](list)
        self._landings: dict[Arrival, dict[int, Item]] = {}
        self._lost: set[str] = set()
        items = [each for each in project.items(with_removed=True) if each.path]
        self._taken = {fold(each.path) for each in items if each.path}
        kinds = {each.kind for each in arrivals if not each.is_in(self._home)}
        self._list([each for each in items if each.kind in kinds], progress)
        for each in project.items() if Kind.INK in kinds else ():
            is_drawn_on = each.kind is Kind.INK and (
                not each.path or project.imports.is_touched(each.id)
            )
            if is_drawn_on and (strokes := project.page(each.id).strokes):
                holders = self._holders[ink_content(strokes)]
                holders += [each] * (each not in holders)

    def place(self, source: Iterable[Arrival]) -> None:
        """Place the files of one source. Duplicates among them never share an item."""
        arrivals = [each for each in dict.fromkeys(source) if each not in self._chosen]
        places, twins = self._chosen, defaultdict[Contents, list[Arrival]](list)
        for each in arrivals:
            if each.is_in(self._home):
                places[each] = Place(each.path.relative_to(self._home).as_posix())
            else:
                twins[each.contents].append(each)
        for contents, some in twins.items():
            places |= _paired(some, self._places[contents])
        claimed = {
            Place(name, first + page)
            for each in arrivals
            if each in places
            for name, first in [places[each]]
            for page in range(len(each.pages))
        }
        landed = set[int]()
        for each in arrivals:
            if each not in places:
                if len(self._land(each, claimed, landed)) == len(each.pages):
                    continue
                places[each] = Place(self._free_name(each, each.name))
                self._places[each.contents].append(places[each])
            elif not each.is_in(self._home):
                places[each] = self._restored(each, places[each])

    def _land(self, arrival: Arrival, claimed: set[Place], landed: set[int]) -> dict[int, Item]:
        """Find items for single pages: those of other files, and drawings as they are now."""
        found = self._landings[arrival] = {}
        for page, content in enumerate(arrival.contents):
            for item in sorted(self._holders.get(content, ()), key=lambda each: each.removed):
                if item.id not in landed and Place(item.path or "", item.page) not in claimed:
                    landed.add(item.id)
                    found[page] = item
                    break
        return found

    def copy(self, progress: Progress) -> tuple[str, ...]:
        """Copy in the files that the project lacks, and return what went wrong."""
        files = [Source(PurePath(n), None, partial(self._write, n)) for n in self._copies]
        return run_batch(
            files, lambda _, name: self._copies.pop(name), "Copying", progress
        ).problems

    @contextmanager
    def flushing(self) -> Iterator[None]:
        """Get the copies onto the disk while the block runs."""
        with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
            flushes = [pool.submit(flush, self._home / name) for name in self._states]
            yield
        for each in flushes:
            each.result()

    def enlist(self) -> dict[Arrival, list[Item]]:
        """Give each file an item for each page, and return those. Leave out any failed copy."""
        project, before = self._project, self._project.sources.paths()
        places = {each: at for each, at in self._chosen.items() if at.name not in self._copies}
        moves = self._successors.items()
        project.sources.move_all({old: new for old, new in moves if new not in self._copies})
        own = {
            place.name: each
            for each, place in reversed(places.items())
            if place.name not in before or each.is_in(self._home)
        }
        names = dict.fromkeys(place.name for place in places.values() if place.name in own)
        project.sources.add([(name, own[name].kind, len(own[name].pages)) for name in names])
        every = project.items(with_removed=True)
        listed = {Place(each.path, each.page): each for each in every if each.path}
        project.sources.identify(
            {
                each.id: pages[each.page]._replace(file_state=self._states.get(each.path))
                for each in listed.values()
                if each.path in own
                and each.page < len(pages := own[each.path].pages)
                and not (each.fingerprint and project.sources.holds_work(each.id))
            }
        )
        items = {
            arrival: [listed[Place(name, first + page)] for page in range(len(arrival.pages))]
            for arrival, (name, first) in places.items()
        }
        for arrival, found in self._landings.items():
            if arrival in items:
                project.sources.leave_out([items[arrival][page].id for page in found])
                items[arrival] = [found.get(page, item) for page, item in enumerate(items[arrival])]
            elif len(found) == len(arrival.pages):
                items[arrival] = [*found.values()]
        return items

    def _write(self, name: str) -> str:
        copy_file(self._copies[name].path, path := self._home / name)
        self._states[name] = file_state(path)
        return name

    def _list(self, items: Sequence[Item], progress: Progress) -> None:
        """Learn the content of these items, reading those that were never opened."""
        project, found = self._project, dict[int, Identity]()
        reads = {
            Source(PurePath(each.name), None, partial(self._identity, each)): each for each in items
        }
        run_batch(
            list(reads), lambda s, got: found.update({reads[s].id: got}), "Comparing", progress
        )
        project.sources.identify(found)
        files = defaultdict[str, list[str | None]](list)
        for each in sorted(items, key=lambda each: each.page):
            files[each.path or ""].append(found[each.id].content if each.id in found else None)
            if each.id in found:
                self._holders[found[each.id].content].append(each)
        # Such a file's pages land one by one, on listed items where there are any.
        thinned = {each.path for each in items if each.removed and len(files[each.path or ""]) > 1}
        for name, contents in files.items():
            if name in thinned:
                continue
            self._places[tuple(contents)].append(Place(name))
            for page, content in enumerate(contents if len(contents) > 1 else ()):
                self._places[content,].append(Place(name, page))
            if len(contents) > 1:
                self._lost.discard(name)

    def _identity(self, item: Item) -> Identity:
        assert item.path is not None
        project, path = self._project, self._project.folder / item.path
        if known := project.sources.identity(item.id):
            if held := as_held(path, item.page, known):
                return held
            if is_gone(project, item.path) or project.sources.holds_work(item.id):
                self._lost.add(item.path)
                return known
        return identify(path, item.page)

    def _restored(self, arrival: Arrival, place: Place) -> Place:
        """Let a file stand in for an item's own, if that is gone or was overwritten."""
        if place.name in self._lost and place.name not in self._successors:
            if is_gone(self._project, place.name):
                self._taken.discard(fold(place.name))
            wanted = PurePath(place.name).with_suffix(arrival.name.suffix)
            self._successors[place.name] = self._free_name(arrival, wanted)
        return place._replace(name=self._successors.get(place.name, place.name))

    def _free_name(self, arrival: Arrival, wanted: PurePath) -> str:
        """A file that no item lists serves if it is the same, as after an interrupted import."""
        for name in numbered(wanted):
            if fold(name) not in self._taken:
                if not (self._home / name).exists():
                    self._copies[name] = arrival
                    break
                if digest_of(self._home / name) == arrival.pages[0].fingerprint:
                    break
        self._taken.add(fold(name))
        return name


def _paired(arrivals: Sequence[Arrival], places: Sequence[Place]) -> dict[Arrival, Place]:
    """Pair files and items of one content: by path, then by the file's name, then in order."""
    pairs: dict[Arrival, Place] = {}
    keys: list[Callable[[PurePath], str]] = [PurePath.as_posix, lambda p: p.stem, lambda _: ""]
    for key in keys if places else ():
        free, taken = defaultdict[str, list[Place]](list), set(pairs.values())
        for place in reversed(places):
            if place not in taken:
                free[key(PurePath(place.name))].append(place)
        for each in arrivals:
            if each not in pairs and (alike := free[key(each.name)]):
                pairs[each] = alike.pop()
    return pairs


def numbered(name: PurePath) -> Iterator[str]:
    yield name.as_posix()
    for number in count(2):
        yield name.with_stem(f"{name.stem}-{number}").as_posix()
