"""Bringing ink, pictures and their labels into a project. Doing it twice adds nothing twice."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.reading import no_labels
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.files import check_writable, digest_of, find_files, read_bytes, write_bytes
from inkapp.formats.ink.files import parse_drawing
from inkapp.formats.picture_copies import copy_picture
from inkapp.formats.pictures import count_pages, is_picture
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Status
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.batch.running import Report, Source, describe_losses, require_some, run_batch
from inkapp.tasks.datasets.inputs import bad_source, distinct
from inkapp.tasks.datasets.pictures import Pictures, check_size, set_sources
from inkapp.tasks.projects.files import add_files, check_name, is_source
from inkapp.tasks.projects.loading import import_labelled
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.storing import objects_to_store


def import_to_folder(folder: Path, paths: Sequence[Path], progress: Progress = silent) -> Report:
    """Import into a folder's project, and start one there if need be."""
    folder = folder.parent if folder.name == PROJECT_FILE else folder
    if missing := [path for path in paths if not path.exists()]:
        raise InkappError(f"There is no {missing[0]}. Check the path.")
    check_writable(folder / PROJECT_FILE)
    with Project(folder) as project:
        return import_into(project, paths, progress)


def import_into(project: Project, paths: Sequence[Path], progress: Progress = silent) -> Report:
    """Files from outside the project's folder are copied into it, as its paths are relative."""
    with TemporaryDirectory() as scratch:
        pictures = partial(_pictures_in, [project.folder, *paths])
        lists = (_list(project, path, pictures, Path(scratch)) for path in paths)
        sources = [source for each in lists for source in each]
        report = _import(project, sources, progress)
    notes = (
        f"The work in the project {path} was not carried over: export it, and import that."
        for path in paths
        if (path / PROJECT_FILE).is_file()
        and not path.samefile(project.folder)
        and _has_items(path)
    )
    return replace(report, notes=(*report.notes, *notes))


def _has_items(folder: Path) -> bool:
    """Merely opening a folder of masks leaves a project there. One that is unreadable may have."""
    with suppress(InkappError), Project(folder, read_only=True) as other:
        return bool(other.items())
    return True


def _import(project: Project, sources: Pictures, progress: Progress) -> Report:
    held = {item.path for item in project.items()}
    names: dict[Path | None, str] = {}

    def place(source: Source[bytes], data: bytes) -> None:
        names[source.path] = _place(project.folder.resolve(), held, source, data)

    files = [each.reading(partial(_checked_bytes, each)) for each in distinct(sources)]
    report = run_batch(files, place, "Copying", stage(progress, 0, 0.4), "file")
    require_some(report, "There is nothing to import.")
    add_files(project, list(dict.fromkeys(names.values())))
    wanted = set(names.values())
    items = [item for item in project.items() if item.path in wanted]
    problems = import_labelled(project, items, stage(progress, 0.4, 0.5))
    firsts = {item.path: item.id for item in items if not item.page}
    targets = {each: firsts[name] for each in sources if (name := names.get(each.path)) in firsts}
    labelling, changed = _label(project, targets, stage(progress, 0.5, 1))
    return replace(
        report,
        problems=(*report.problems, *problems, *labelling.problems),
        fresh=sum(name in held and firsts.get(name) not in changed for name in names.values()),
        notes=labelling.notes,
    )


def _pictures_in(paths: Sequence[Path]) -> list[Path]:
    """List the pictures that masks may be of, which were written apart from them."""
    found = (find_files(path, is_picture) or [path] for path in map(Path.resolve, paths))
    return [file for files in found for file in files if is_picture(file) and is_source(file)]


def _list(
    project: Project, path: Path, pictures: Callable[[], list[Path]], scratch: Path
) -> Pictures:
    """Name each file as it would be if its folder were copied into the project."""
    path, home = path.resolve(), project.folder.resolve()
    try:
        sets = find_annotations(path, pictures)
    except InkappError as error:
        return [bad_source(path, str(error))]
    blank = (each for each in sets if {*each.pictures.values()} == {no_labels})
    project.imports.classes([name for each in blank for name in each.classes])
    top = home if path.is_relative_to(home) else path.parent
    files = find_files(path, is_source) if path.is_dir() else [] if sets else [path]
    sources = [source for each in sets for source in set_sources(each, top, scratch)]
    masks = {mask for each in sets for mask in each.masks}
    sources += [Source(f.relative_to(top), f, lambda: None) for f in files if f not in masks]
    if home.is_relative_to(path) and top != home:  # It may hold copies from an earlier import.
        sources = [each for each in sources if home not in (each.path or path).parents]
    nothing = f"There is no ink and there are no pictures in {path}. Choose another folder."
    return sources or [bad_source(path, nothing)]


def _checked_bytes(source: Source[PictureLabels]) -> bytes:
    """Fail for a file that could never be opened, rather than copy it."""
    assert source.path is not None
    check_name(source.name)
    if not source.path.is_file():
        source.read()  # It raises a better reason, such as the label file that cites the picture.
    data = read_bytes(source.path)
    if is_picture(source.path):
        count_pages(source.path)
    else:
        parse_drawing(data, source.path)
    return data


def _place(folder: Path, held: set[str | None], source: Source[bytes], data: bytes) -> str:
    """Return the file's name in the project, after copying it there if it is not."""
    assert source.path is not None
    if source.path.is_relative_to(folder):
        return source.path.relative_to(folder).as_posix()
    digest = sha256(data).hexdigest()
    for name in _numbered(source.name):
        if digest_of(folder / name) == digest:
            break
        if name not in held and not (folder / name).exists():
            write_bytes(folder / name, data)
            break
    return name


def _numbered(name: PurePath) -> Iterator[str]:
    yield name.as_posix()
    for number in count(2):
        yield name.with_stem(f"{name.stem}-{number}").as_posix()


def _label(
    project: Project, targets: Mapping[Source[PictureLabels], int], progress: Progress
) -> tuple[Report, set[int]]:
    """Give each item its source's objects. Also return the items that gained any."""
    losses: Counter[str] = Counter()
    changed, sidecars, home = set(), SidecarReader(project), project.folder.resolve()

    def keep(source: Source[PictureLabels], labels: PictureLabels) -> None:
        assert source.path is not None
        item = targets[source]
        project.imports.subset(item, labels.subset)
        if project.imports.is_touched(item):
            losses["labels of pictures that you have worked on"] += 1
            return
        # Labels that lie beside their picture are recorded as such, so as to follow their file.
        was_due = source.path.is_relative_to(home) and sidecars.bring(item)
        if not labels.accepted and project.item(item).status is Status.ACCEPTED:
            losses["suggestions for pictures that are accepted"] += 1
            return
        height, width = shape = copy_picture(source.path).frame.shape
        check_size(source.path, shape, labels)
        project.imports.picture(item, width, height, digest_of(source.path) or "")
        if labels.accepted:  # A set of predictions brings no classes.
            project.imports.classes(labels.classes)
        objects, tags = objects_to_store(labels), labels.tags
        is_new = project.imports.objects(
            item, objects, tags, reviewed=labels.accepted, partial=labels.partial
        )
        project.imports.source_fields(item, labels.source)
        if is_new or was_due:
            changed.add(item)
            losses.update(labels.losses)

    report = run_batch(list(targets), keep, "Importing labels", progress)
    return replace(report, notes=describe_losses(losses)), changed
