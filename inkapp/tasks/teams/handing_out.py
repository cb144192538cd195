"""Handing out items as files that open as projects, and sending the work on them back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.archives import PROJECT_SUFFIX
from inkapp.formats.files import IGNORE_FILE, check_writable, draft_of, flush
from inkapp.formats.ink.files import listed_ink_pages
from inkapp.formats.names import fold
from inkapp.formats.picture_copies import copy_picture
from inkapp.formats.pictures import listed_pages
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress, silent, sparingly, stage
from inkapp.project.items import Item, Kind
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store.database import Row
from inkapp.tasks.batch.running import counted
from inkapp.tasks.projects.files import find_mismatch, is_gone
from inkapp.tasks.projects.opening import load_page
from inkapp.tasks.projects.placing import numbered
from inkapp.tasks.teams.pairing import read_sources

SUFFIX = PROJECT_SUFFIX
"""That of a handout. `open_project` unpacks one into a folder beside it, and opens that."""

_NOT_IN_NAMES = frozenset('/\\:*?"<>|')


def hand_out(
    project: Project,
    folder: Path,
    people: Sequence[str],
    *,
    items: Sequence[int] | None = None,
    overlap: float = 0,
    progress: Progress = silent,
) -> dict[Path, list[int]]:
    """Write `<person>.inkapp` into a folder for each person, and return the items in each file.

    `items` are by default those still to review. `overlap`, from 0 to 1, is the share of them
    that go to two people. The project's work and history are not changed.
    """
    if not 0 <= overlap <= 1:
        raise InkappError("The overlap is a share of the items. Give one from 0 to 1.")
    paths, progress = _paths_for(folder, people), sparingly(progress)
    read_sources(project, stage(progress, 0, 0.1))
    listed = {each.id: each for each in project.items()}
    if items is None:
        items = [each.id for each in project.tracings.entries() if each.needs_review]
        if not items:
            raise InkappError("No item is left to review. Choose the items to hand out.")
    families = _families(listed, items)
    shares = [sorted(i for f in some for i in f) for some in deal(families, len(paths), overlap)]
    if not all(shares):
        raise InkappError(
            f"There are too few items for {len(paths)} people: {len(families)}. Choose more."
        )
    for item in (listed[item] for family in families for item in family):
        if item.kind is Kind.INK:
            load_page(project, item.id)
        elif mismatch := find_mismatch(project, item):
            raise InkappError(f"{mismatch.message} Put it back, or do not hand it out.")
    for index, (path, share) in enumerate(zip(paths, shares, strict=True)):
        start, stop = (0.1 + 0.9 * n / len(paths) for n in (index, index + 1))
        _write_handout(project, path, [listed[i] for i in share], stage(progress, start, stop))
    return dict(zip(paths, shares, strict=True))


def hand_back(project: Project, path: Path, progress: Progress = silent) -> int:
    """Write the whole project as one file for a colleague to merge, and count its items."""
    if path.suffix.lower() != SUFFIX:
        raise InkappError(f"The name of {path.name} must end in {SUFFIX}. Add that.")
    read_sources(project, stage(progress := sparingly(progress), 0, 0.1))
    names = sorted(name for name in project.sources.paths() if not is_gone(project, name))
    with _packing(path) as (archive, database):
        for index, name in enumerate(names):
            progress(0.1 + 0.9 * index / len(names), "Packing")
            archive.write(project.folder / name, name)
        project.merges.write_whole(database)
    return len(project.tracings.entries())


def describe_unsigned(project: Project) -> str:
    """Warn of the labels that were made in a project with no name, if there are any."""
    count = project.count_unsigned()
    unsigned = f"You made {counted(count, 'label')} with no name"
    return f"{unsigned}, so whoever merges cannot tell or compare your work." if count else ""


def items_named(project: Project, patterns: Sequence[str]) -> list[int]:
    """Find items by their names, files or folders, which may hold the wildcards of a shell."""
    items, found = project.items(), set[int]()
    names = {each.id: (each.name, each.path or "") for each in items}
    for pattern in patterns:
        globs = pattern, f"{pattern.rstrip('/')}/*"
        matches = {
            item
            for item, own in names.items()
            if pattern in own or any(fnmatchcase(name, glob) for name in own for glob in globs)
        }
        if not matches:
            raise InkappError(f"No item is called {pattern}. Give a name as the list shows it.")
        found |= matches
    return sorted(found)


def deal(families: Sequence[list[int]], people: int, overlap: float) -> list[list[list[int]]]:
    """Give the overlap, which is spread evenly, to two people each, and the rest in runs.

    The shares differ in size by one at most.
    """
    count, shares = len(families), [list[list[int]]() for _ in range(people)]
    doubled = max(round(overlap * count), overlap > 0) if people > 1 and count else 0
    places, met = {count * n // doubled for n in range(doubled)}, Counter[frozenset[int]]()

    def lightest(partner: int) -> int:
        others = (person for person in range(people) if person != partner)
        return min(others, key=lambda p: (len(shares[p]), met[frozenset((p, partner))]))

    for place in sorted(places):
        pair = (first := lightest(-1)), lightest(first)
        met[frozenset(pair)] += 1
        for person in pair:
            shares[person].append(families[place])
    rest = (family for place, family in enumerate(families) if place not in places)
    size, larger = divmod(count + doubled, people)
    for rank, share in enumerate(sorted(shares, key=len, reverse=True)):
        share += islice(rest, size + (rank < larger) - len(share))
    return shares


def _paths_for(folder: Path, people: Sequence[str]) -> list[Path]:
    names = [name.strip() for name in people]
    if not names or len({*map(fold, names)}) < len(names):
        raise InkappError("Each person needs a name of their own. Give one or more.")
    for name in names:
        if not (name.strip(".") and name.isprintable() and _NOT_IN_NAMES.isdisjoint(name)):
            raise InkappError(f"{name!r} cannot be the name of a file. Use letters and digits.")
    paths = [folder / f"{name}{SUFFIX}" for name in names]
    if there := [path for path in paths if path.exists()]:
        raise InkappError(f"{there[0]} is there already, and may hold work. Choose another folder.")
    return paths


def _families(listed: Mapping[int, Item], chosen: Sequence[int]) -> list[list[int]]:
    """A picture and the drawing that was traced from it go together."""
    tracings = {each.traced_from: each.id for each in listed.values() if each.traced_from}
    if unknown := [
        i for i in chosen if i not in listed or (listed[i].traced_from or i) not in listed
    ]:
        raise InkappError(f"Item {unknown[0]} or its picture was removed. Choose the others.")
    heads = sorted({listed[item].traced_from or item for item in chosen})
    return [[head, tracings[head]] if head in tracings else [head] for head in heads]


def _write_handout(project: Project, path: Path, items: Sequence[Item], progress: Progress) -> None:
    taken, columns = {fold(each.path) for each in items if each.path}, dict[int, Row]()
    with _packing(path) as (archive, database):
        for index, item in enumerate(items):
            progress(index / len(items), "Packing")
            columns[item.id] = {}
            if item.path and (alone := _alone(project, item)):
                suffix, data = alone
                stem = f"{PurePath(item.path).with_suffix('')}-page-{item.page + 1}"
                name = next(n for n in numbered(PurePath(stem + suffix)) if fold(n) not in taken)
                taken.add(fold(name))
                archive.writestr(name, data)
                columns[item.id] = {
                    "path": name,
                    "page": 0,
                    "fingerprint": sha256(data).hexdigest(),
                }
            elif item.path:
                archive.write(project.folder / item.path, item.path)
        project.merges.write_excerpt(database, columns)


def _alone(project: Project, item: Item) -> tuple[str, bytes] | None:
    """Return the suffix and the bytes of a file of only this page, unless its own will do."""
    path = project.folder / str(item.path)
    if item.kind is Kind.IMAGE:
        copy = copy_picture(path, item.page) if listed_pages(path) > 1 else None
        return (copy.suffix, copy.data) if copy else None
    if listed_ink_pages(path) == 1 and not find_mismatch(project, project.item(item.id)):
        return None
    return ".inkml", inkml.serialise(Drawing(project.page(item.id).strokes, ()))


@contextmanager
def _packing(path: Path) -> Iterator[tuple[ZipFile, Path]]:
    """Lend a zip for the sources, and a path for the project's file, which is added last."""
    check_writable(path)
    with (
        draft_of(path) as draft,
        TemporaryDirectory() as scratch,
        ZipFile(draft, "w", ZIP_STORED, strict_timestamps=False) as archive,
    ):
        yield archive, (database := Path(scratch, PROJECT_FILE))
        archive.write(database, PROJECT_FILE, ZIP_DEFLATED, compresslevel=1)
        archive.writestr(IGNORE_FILE, b"")  # Unpacked inside a project, it is no part of that.
    flush(path)
