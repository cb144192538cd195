"""Following files that were renamed, moved or swapped, so that work stays with its content."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from inkapp.errors import InkappError
from inkapp.formats.files import find_files
from inkapp.formats.names import fold
from inkapp.formats.subsets import subsets_by_folder
from inkapp.progress import Progress, silent
from inkapp.project.project import Project
from inkapp.project.sources import Identity, Listed
from inkapp.tasks.projects.files import add_files, is_gone, is_source, names_in
from inkapp.tasks.projects.identity import as_held, file_state, identify


def follow_moves(
    project: Project, new: Sequence[str] | None = None, progress: Progress = silent
) -> dict[str, str]:
    """Point each item at the file that now has its content. Map old names to new.

    `new` are the unlisted files that may be one, by default all. A project that is only being read
    follows them in a temporary copy.
    """
    paths = project.sources.paths()
    new = _unlisted(project, paths) if new is None else new
    moves = _respelled(project, paths, new)
    known = [each for each in project.sources.first_read_pages() if each.path not in moves]
    if displaced := _displaced(project, known, progress):
        unread = paths.difference((each.path for each in known), moves)
        names = [*new, *(each.path for each in displaced), *_as_large(project, unread, displaced)]
        taken = set(moves.values())
        moves |= _matched(project, displaced, [n for n in names if n not in taken], progress)
    if moves:
        if project.read_only:
            project.work_on_copy()
        with project.imports.together():
            _change_subsets(project, paths, moves)
            project.sources.move_all(moves)
        vacated = moves.keys() - moves.values()
        add_files(project, sorted(n for n in vacated if as_spelled(project.folder, n) == n))
    return moves


def as_spelled(folder: Path, name: str) -> str | None:
    """Return a file's name as the disk has it, which may ignore case. None if there is no file."""
    path = folder
    with suppress(OSError):
        if (folder / name).is_file():
            for part in name.split("/"):
                entries = [each.name for each in path.iterdir()]
                alike = (each for each in entries if fold(each) == fold(part))
                path /= part if part in entries else next(alike, part)
            return path.relative_to(folder).as_posix()
    return None


def _change_subsets(project: Project, paths: Iterable[str], moves: Mapping[str, str]) -> None:
    """A file that goes from one subset's folder to another's takes its items along."""
    folders = {name: PurePosixPath(name).parent for name in (*paths, *moves.values())}
    subsets = subsets_by_folder(folders.values())
    for item in project.items():
        if item.path and item.path in moves:
            old, new = subsets[folders[item.path]], subsets[folders[moves[item.path]]]
            if old and old != new:
                project.imports.subset(item.id, new)


def _unlisted(project: Project, paths: Collection[str]) -> list[str]:
    start = len(project.folder.parts)

    def is_new(path: Path) -> bool:
        return "/".join(path.parts[start:]) not in paths and is_source(path)

    return names_in(project.folder, find_files(project.folder, is_new))


def _respelled(project: Project, paths: Iterable[str], new: Sequence[str]) -> dict[str, str]:
    """Where the disk ignores case, such a file still answers to its old name."""
    folded = {fold(name): name for name in new}
    alike = ((old, folded.get(fold(old))) for old in paths) if new else ()
    return {old: name for old, name in alike if name and as_spelled(project.folder, old) == name}


def _displaced(project: Project, known: Iterable[Listed], progress: Progress) -> list[Listed]:
    """List those whose files lack their content. Note the others' state, to spare reading them."""
    displaced, touched = [], {}
    for each in known:
        if file_state(f"{project.folder}/{each.path}") != (each.identity.file_state or ""):
            progress(0, "Looking for changed files")
            if found := as_held(project.folder / each.path, each.page, each.identity):
                touched[each.item] = found
            else:
                displaced.append(each)
    if not project.read_only:
        project.sources.identify(touched)
    return displaced


def _as_large(project: Project, unread: Iterable[str], displaced: Sequence[Listed]) -> list[str]:
    """Choose the files that were never read which one of these may have been renamed over."""
    sizes = {_size(each.identity.file_state) for each in displaced}
    if "" in sizes and all(is_gone(project, each.path) for each in displaced):
        sizes.remove("")
    states = ((name, file_state(f"{project.folder}/{name}")) for name in sorted(unread))
    return [name for name, state in states if "" in sizes or _size(state) in sizes]


def _size(state: str | None) -> str:
    return (state or "").partition(" ")[0]


def _matched(
    project: Project, displaced: Sequence[Listed], names: Sequence[str], progress: Progress
) -> dict[str, str]:
    sought = defaultdict[str | None, list[Listed]](list)
    for each in displaced:
        for digest in filter(None, (each.identity.fingerprint, each.identity.content)):
            sought[digest].append(each)
    pages, moves = sorted({each.page for each in displaced}), dict[str, str]()
    # Of identical files, one that has kept its name is the likeliest match.
    bare = {_bare(each.path) for each in displaced}
    for name in sorted(names, key=lambda name: _bare(name) not in bare):
        progress(0, "Looking for moved files")
        for page in pages:
            if (found := _identity(project.folder / name, page)) is None:
                break
            alike = (*sought[found.fingerprint], *sought[found.content])
            if olds := [
                each.path for each in alike if each.page == page and each.path not in moves
            ]:
                moves[max(olds, key=lambda old: _bare(old) == _bare(name))] = name
                break
        if len(moves) == len(displaced):
            break
    return moves


def _identity(path: Path, page: int) -> Identity | None:
    with suppress(InkappError):  # The user hears why on opening the item.
        return identify(path, page)
    return None


def _bare(name: str) -> str:
    return PurePosixPath(name).name
