"""A model's output as files, which say that nobody has reviewed it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.annotations.reading import text_of
from inkapp.formats.annotations.review_file import PictureName, read_reviews, review_files
from inkapp.formats.annotations.tree import REVIEW_FILE
from inkapp.formats.exchange import InkLabels
from inkapp.formats.files import read_bytes, write_bytes
from inkapp.formats.masks.folder import class_list, classes_file
from inkapp.formats.masks.legend import CLASSES, read_classes
from inkapp.formats.masks.objects import noted_review
from inkapp.formats.names import Folders
from inkapp.ink.diagram.links import find_links
from inkapp.ink.diagram.parts import Diagram, Role
from inkapp.ink.strokes import Drawing
from inkapp.tasks.batch.conversion import Output
from inkapp.tasks.batch.ledger import OutputFolder


def suggested_ink(drawing: Drawing, roles: Mapping[str, Role]) -> InkLabels:
    """Take a drawing's symbols as suggestions, with the links that are found between them."""
    drawing = InkLabels.suggested(drawing).without_paper().drawing
    links = (link for link in find_links(Diagram(drawing, roles)) if link.other is not None)
    return replace(InkLabels.suggested(drawing, links), roles=roles)


def mask_lists(
    folder: Path, classes: tuple[str, ...]
) -> Callable[[OutputFolder, Sequence[Output]], None]:
    """Return the `finish` of a conversion that makes a `suggested_mask` of each picture.

    Raises:
        InkappError: The folder's masks number their classes in another way.
    """
    path = class_list(folder.absolute(), Folders())
    listed = read_classes(path) if path else ()
    if listed != classes[: len(listed)]:
        raise InkappError(
            f"{path} lists other classes than the model's, and the masks beside it depend on that. "
            "Choose another folder."
        )
    is_listed = listed == classes and (folder / CLASSES).exists()
    return partial(_write_lists, () if is_listed else classes)


def _write_lists(classes: Sequence[str], folder: OutputFolder, masks: Sequence[Output]) -> None:
    """The entry of a mask that has not changed is kept, as a person may have edited it."""
    path = folder.path / REVIEW_FILE
    reviews = read_reviews(path)
    for name, source, digest in masks:
        if review := noted_review(folder.path / name):
            picture = PictureName(text_of(source.name.as_posix()), digest, source.page)
            entry = review.of_file(read_bytes(folder.path / name), picture)
            old = reviews.get(name.as_posix())
            if not old or (old.sha256, old.picture) != (entry.sha256, entry.picture):
                reviews[name.as_posix()] = entry
    for data in review_files(reviews.items()).values():
        if not path.exists() or read_bytes(path) != data:
            write_bytes(path, data)
    if classes:
        folder.write(CLASSES, classes_file(classes))
