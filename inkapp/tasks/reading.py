"""Reading the words of what a command has found."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.image.labelled import Rgb
from inkapp.image.words import recogniser, source
from inkapp.image.words.patches import Patch
from inkapp.image.words.reader import read
from inkapp.ink.diagram.parts import Role
from inkapp.ink.handwriting.patches import text_patches
from inkapp.progress import Progress
from inkapp.project.objects import SomeObject


def prepare_reader(progress: Progress) -> bytes:
    """Fetch and load the reader, and return what tells its results from another's."""
    return recogniser.load(progress).digest


def reader_if_any(progress: Progress) -> tuple[bytes, tuple[str, ...]]:
    """Do the same for a command that can do without. If it must, give a note that says why."""
    try:
        return prepare_reader(progress), ()
    except InkappError as error:
        return b"", () if source.is_off() else (f"No words were read. {error}",)


def with_ink_read(labels: InkLabels, photograph: Rgb | None, writing: Collection[str]) -> InkLabels:
    """Suggest what each text says, and each symbol of the classes that are `writing`.

    If the ink was traced from a `photograph`, its pixels are read.
    """
    texts = [
        each
        for index, each in enumerate(labels.objects)
        if labels.diagram.role_of(index) is Role.TEXT or each.class_name in writing
    ]
    patches = text_patches(labels.strokes, [each.pieces for each in texts], photograph)
    changed = {each.id: each for each in _read(texts, patches)}
    return replace(labels, objects=tuple(changed.get(each.id, each) for each in labels.objects))


def with_picture_read(labels: PictureLabels, rgb: Rgb) -> PictureLabels:
    """Suggest what each object says."""
    patches = [Patch.of_shape(rgb, each.shape) for each in labels.objects]
    return replace(labels, objects=tuple(_read(labels.objects, patches)))


def _read(objects: Sequence[SomeObject], patches: Sequence[Patch]) -> list[SomeObject]:
    """A batch may run in other processes, each of which loads the reader once."""
    return [
        each.but(traits=each.traits.with_reading(*said)) if said.text else each
        for each, said in zip(objects, read(recogniser.load(), patches), strict=True)
    ]
