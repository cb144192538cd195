"""One drawing as a document, just as the window shows it."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import write_bytes
from inkapp.formats.table import format_named
from inkapp.formats.writer import Classes, Place
from inkapp.project.ink_page import InkPage
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.projects.storing import ink_labels


class Document(NamedTuple):
    """A file that is yet to be saved, and a phrase for each thing that its format lost."""

    name: str
    data: bytes
    losses: tuple[str, ...]

    def save(self, project: Project, path: Path) -> None:
        own = (project.folder / name for name in (PROJECT_FILE, *project.sources.paths()))
        if path.exists() and any(each.exists() and path.samefile(each) for each in own):
            raise InkappError(f"{path} is a file of the project, so it was kept. Choose another.")
        write_bytes(path, self.data)


def page_document(project: Project, page: InkPage, format_name: str) -> Document:
    """Encode a page in a diagram format, whatever the state of its review."""
    labels = (ink_labels(page, ()) or InkLabels(page.strokes)).without_paper()
    entry = project.tracings.entry(page.item)
    stem = entry.export_name.stem + f"-{entry.page + 1}" * bool(entry.path and entry.page)
    encoded = format_named(format_name).writer.write(
        labels, Place(PurePosixPath(stem), ""), Classes()
    )
    ((name, data),) = encoded.files.items()
    return Document(name, data, tuple(dict.fromkeys(encoded.losses)))
