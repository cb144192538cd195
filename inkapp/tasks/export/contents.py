"""A dataset's items as an export format takes them: as ink, or as pictures with objects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import PurePath
from typing import Any

from PIL import Image

from inkapp.errors import InkappError
from inkapp.formats.annotations.writing import is_instance
from inkapp.formats.exchange import BACKGROUND, InkLabels, LabelledPicture, PictureLabels
from inkapp.formats.picture_copies import copy_picture
from inkapp.formats.table import Family
from inkapp.formats.writer import Classes
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.ink.rendering import render
from inkapp.project.class_list import Vacancy
from inkapp.project.objects import InkObject, PictureObject, SomeObject
from inkapp.project.organising.authors import signed_by_attributes, with_signature_as_attributes
from inkapp.project.skeletons import conformed
from inkapp.tasks.batch.running import Source
from inkapp.tasks.datasets.dataset import Dataset, drawings_of, nothing_in
from inkapp.tasks.datasets.inputs import distinct
from inkapp.tasks.datasets.photographs import Photograph, as_masks
from inkapp.tasks.datasets.pictures import check_size
from inkapp.tasks.datasets.screening import NOT_CLASSES, classed

_NO_CLASS = "symbols with no class"
_PICTURE_FOLDERS = ("images", "jpegimages")


@dataclass(frozen=True)
class Exported:
    """An item as a format's writer gets it, with what the card tells of it."""

    content: InkLabels | LabelledPicture
    objects: Sequence[InkObject | PictureObject]
    accepted: bool
    losses: Sequence[str] = ()


def sources_for(dataset: Dataset, family: Family) -> Sequence[Source[Any]]:
    """List what a format can take. One for pictures takes drawings too, and tracings as masks."""
    if family is not Family.PICTURES:
        return [*map(_without_paper, drawings_of([dataset], "Choose a format for pictures."))]
    drawings, traced = [], {}
    for each in dataset.drawings:
        if (photograph := dataset.photographs.get((each.path, each.page))) is None:
            drawings.append(_without_paper(each))
        elif photograph.is_labelled_by_tracing:
            traced[each.path, each.page] = _on_photograph(each, photograph)
    pictures = (traced.get((each.path, each.page), each) for each in dataset.pictures)
    named = (replace(each, name=_plain_name(each.name)) for each in pictures)
    sources: list[Source[Any]] = [*named, *drawings]
    return distinct(sources) or [nothing_in(dataset)]


def with_attributes(source: Source[Any], classes: Classes, *, authors: bool) -> Source[Any]:
    """Give attributes the types that their classes define. Authors go only if they are wanted."""

    def converted(each: SomeObject) -> SomeObject:
        each = signed_by_attributes(each)
        traits, values = each.traits, dict(each.traits.attributes)
        for defined in classes.attributes.get(each.class_name, ()) if values else ():
            if (
                defined.name in values
                and (value := defined.typed(values[defined.name])) is not None
            ):
                traits = traits.with_attribute(defined.name, value)
        each = each if traits is each.traits else each.but(traits=traits)
        return with_signature_as_attributes(each) if authors else each

    def read() -> InkLabels | PictureLabels | None:
        labels = source.read()
        return labels and replace(labels, objects=tuple(map(converted, labels.objects)))

    return source.reading(read)


def class_table(dataset: Dataset, of_pictures: Collection[str], of_ink: Collection[str]) -> Classes:
    """List the classes by their ids, given those in use. An id that was given up stays vacant."""
    listed = dict.fromkeys(dataset.classes)
    if UNCLASSED not in of_pictures:  # Only among pictures can it be a class of the user's own.
        listed.pop(UNCLASSED, None)
    listed |= dict.fromkeys(sorted({*of_ink} - NOT_CLASSES | {*of_pictures} - {BACKGROUND}))
    slots = [each for each in dataset.numbering if isinstance(each, Vacancy) or each in listed]
    numbered = {each for each in slots if isinstance(each, str)}
    return dataset.classes.with_slots([*slots, *(name for name in listed if name not in numbered)])


def prepare(
    source: Source[Any],
    labels: InkLabels | PictureLabels,
    family: Family,
    classes: Classes,
    keep_metadata: bool,
) -> Exported:
    """For a format of pictures, a drawing is rendered."""
    if isinstance(labels, InkLabels) and family is not Family.PICTURES:
        kept = classed(labels) if family is Family.INK else labels
        losses = [_NO_CLASS] * (len(labels.objects) - len(kept.objects))
        return Exported(kept, kept.objects, kept.accepted, losses)
    if isinstance(labels, InkLabels):
        item = _rendered(labels)
    else:
        assert source.path is not None
        copy = copy_picture(source.path, source.page, keep_metadata=keep_metadata)
        check_size(source.path, copy.frame.shape, labels)
        labels = _conformed(replace(labels, rejected=()), classes)
        picture = LabelledPicture(labels, copy.data, copy.suffix, copy.is_deep)
        objects = [each for each in labels.objects if is_instance(each, classes)]
        item = Exported(picture, objects, labels.accepted, labels.losses)
    if not all(name in classes for name in {each.class_name for each in item.objects}):
        raise InkappError("It gained a class during the export. Export again.")
    return item


def _on_photograph(source: Source[InkLabels], photograph: Photograph) -> Source[PictureLabels]:
    return source.reading(lambda: photograph.labelled(ink) if (ink := source.read()) else None)


def _without_paper(source: Source[InkLabels]) -> Source[InkLabels]:
    def read() -> InkLabels | None:
        labels = source.read()
        drawn = labels and labels.without_paper()
        return drawn if drawn and drawn.strokes else None

    return source.reading(read)


def _conformed(labels: PictureLabels, classes: Classes) -> PictureLabels:
    """Datasets that are exported together may list a class's keypoints in different orders."""
    given, known = labels.classes.skeletons, classes.skeletons
    if not known:
        return labels
    objects = (
        conformed(o, given.get(o.class_name), known.get(o.class_name)) for o in labels.objects
    )
    return replace(labels, objects=tuple(objects))


def _plain_name(name: PurePath) -> PurePath:
    """Leave out the folders that only say that they hold pictures."""
    *folders, file = name.parts or ("",)
    return PurePath(*(each for each in folders if each.lower() not in _PICTURE_FOLDERS), file)


def _rendered(ink: InkLabels) -> Exported:
    """The pixels of a symbol with no class are unlabelled, not background."""
    rendering, file = render(ink.drawing), BytesIO()
    Image.fromarray(rendering.rgb[..., 0]).save(file, "PNG")
    labels = as_masks(ink, rendering.frame, dict(enumerate(rendering.masks)))
    picture = LabelledPicture(labels, file.getvalue(), ".png")
    losses = [_NO_CLASS] * (len(ink.objects) - len(labels.objects))
    return Exported(picture, labels.objects, ink.accepted, losses)
