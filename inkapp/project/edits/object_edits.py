"""Edits by hand to the objects of a picture, which are named by id.

An edit confirms the suggestions that it changes, and no others. Regrouping confirms none. An edit
that cannot apply raises `InkappError`, with a message fit for the status line.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from inkapp.errors import InkappError
from inkapp.geometry import Mask, Shape, free_area, union
from inkapp.project import skeletons
from inkapp.project.edits import review
from inkapp.project.edits.duplicates import is_detected, is_duplicate
from inkapp.project.objects import Origin, PictureObject, TraitsChange, new_id
from inkapp.project.page import PREDICT
from inkapp.project.picture_page import PicturePage

Ids = Collection[int]


def add(page: PicturePage, *objects: PictureObject) -> PicturePage:
    """Put objects on top. The regions that a model labelled give way to them."""
    page = page.begin()
    return page.with_objects((*_giving_way(page.objects, objects, page), *objects))


def set_class(page: PicturePage, ids: Ids, class_name: str) -> PicturePage:
    def reclass(each: PictureObject) -> PictureObject:
        old, new = (skeletons.of_class(page.classes, n) for n in (each.class_name, class_name))
        shape = skeletons.refitted(each.shape, old, new, class_name)
        return each.edit(class_name=class_name, shape=shape)

    return _change(page, ids, reclass)


def reshape(page: PicturePage, object_id: int, shape: Shape) -> PicturePage:
    return _change(page, [object_id], lambda each: each.edit(shape=shape))


def move(page: PicturePage, ids: Ids, dx: float, dy: float) -> PicturePage:
    return _change(page, ids, lambda each: each.edit(shape=_placed(each.shape, page, dx, dy)))


def set_traits(page: PicturePage, ids: Ids, change: TraitsChange) -> PicturePage:
    page = review.confirm(page, ids)
    objects = (
        replace(each, traits=change(each.traits)) if each.id in ids else each
        for each in page.objects
    )
    return replace(page, objects=tuple(objects))


def paste(page: PicturePage, objects: Iterable[PictureObject], shift: float) -> PicturePage:
    """The copy of a suggestion is a suggestion."""
    copies = (replace(o.copy(), shape=_placed(o.shape, page, shift, shift)) for o in objects)
    return add(page, *copies)


def group(page: PicturePage, ids: Ids) -> PicturePage:
    """Make the objects one mask, which stands for the oldest label, or else suggestion."""
    page = page.hold(ids)
    if len(objects := _editable(page, ids)) < 2:
        raise InkappError("This is one object already. Shift+click others to group with it.")
    main = max(objects, key=attrgetter("is_confirmed"))
    merged = union(*(each.shape.mask(page.frame) for each in objects))
    grouped = main.edit(shape=merged) if main.is_confirmed else replace(main, shape=merged)
    kept = (each for each in page.objects if each is main or each.id not in ids)
    placed = (grouped if each is main else each for each in kept)
    return page.with_objects(_giving_way(placed, [grouped], page))


def ungroup(page: PicturePage, ids: Ids) -> PicturePage:
    """Make an instance of each separate part of the objects. The largest keeps the id."""
    page = page.hold(ids)
    largest: dict[int, PictureObject] = {}
    others: list[PictureObject] = []
    for each in _editable(page, ids):
        if len(parts := list(each.shape.parts())) > 1:
            main = max(parts, key=lambda part: int(part.mask(page.frame).pixels.sum()))
            largest[each.id] = replace(each, shape=main)
            rest = (part for part in parts if part is not main)
            others += (replace(each, shape=part, id=new_id(), source={}) for part in rest)
    if not others:
        raise InkappError("This object is in one piece. Erase a line across it, then ungroup it.")
    return page.with_objects((*(largest.get(each.id, each) for each in page.objects), *others))


def paint(page: PicturePage, ids: Ids, class_name: str, pixels: Mask) -> PicturePage:
    """Add pixels to the selected mask, or else to a suggested one of the class that they touch.

    With neither, they make a new mask.
    """
    if not pixels:
        raise InkappError("That is outside the picture. Paint on it.")
    around = pixels.grown(1)
    selected = (each for each in _editable(page, ids) if isinstance(each.shape, Mask))
    touched = (
        each
        for each in page.suggested
        if each.class_name == class_name
        and not each.traits.protection
        and isinstance(each.shape, Mask)
        and each.shape.meets(around)
    )
    if (target := next(chain(selected, touched), None)) is None:
        return add(page, PictureObject(class_name, pixels))
    page = page.begin().hold([target.id])
    grown = target.edit(shape=union(target.shape.mask(page.frame), pixels))
    objects = (grown if each.id == target.id else each for each in page.objects)
    return page.with_objects(_giving_way(objects, [replace(grown, shape=pixels)], page))


def fill(page: PicturePage, ids: Ids, class_name: str, x: int, y: int) -> PicturePage:
    """Paint outwards from a pixel, as far as the masks and polygons that show."""
    walls = (
        each.shape.mask(page.frame)
        for each in page.shown
        if each.shape.is_solid and not each.traits.hidden
    )
    if not (area := free_area(walls, page.frame, x, y)):
        raise InkappError("An object is here already. Click in a hole or a gap to fill it.")
    return paint(page, ids, class_name, area)


def rub_out(page: PicturePage, ids: Ids, pixels: Mask) -> PicturePage:
    """Take pixels from the selected masks, or with no selection, from all that may be edited."""
    chosen = _editable(page, ids) or [each for each in page.shown if not each.traits.protection]
    rests = {o.id: rest for o in chosen if (rest := o.shape.without([pixels])) is not o.shape}
    if not rests:
        raise InkappError("No mask that can be edited is there. Rub over a mask or a scribble.")
    page = _change(
        page.hold(rests), {*filter(rests.get, rests)}, lambda o: o.edit(shape=rests[o.id])
    )
    emptied = {key for key, rest in rests.items() if not rest}
    return replace(review.reject(page, emptied), correction_count=page.correction_count)


def _giving_way(
    objects: Iterable[PictureObject], over: Iterable[PictureObject], page: PicturePage
) -> Iterator[PictureObject]:
    """Take what is drawn by hand out of the regions that a model labelled.

    A detector's suggestion stays whole, unless it has been drawn again and so goes altogether.
    """
    labels = [each for each in over if each.is_confirmed]
    drawn = [each.shape.mask(page.frame) for each in labels if each.shape.is_solid]
    for each in objects:
        if is_detected(each) and is_duplicate(each, labels, page.frame):
            continue
        if each.proposer != PREDICT or each.origin is not Origin.MODEL or each.traits.protection:
            yield each
        elif rest := each.shape.without(drawn):
            yield each if rest is each.shape else replace(each, shape=rest)


def _editable(page: PicturePage, ids: Ids) -> list[PictureObject]:
    objects = [each for each in page.shown if each.id in ids]
    for each in objects:
        each.traits.require_editable()
    return objects


def _change(
    page: PicturePage, ids: Ids, change: Callable[[PictureObject], PictureObject]
) -> PicturePage:
    page = page.hold(ids)
    changed = {each.id: change(each) for each in _editable(page, ids)}
    return page.with_objects(changed.get(each.id, each) for each in page.objects)


def _placed(shape: Shape, page: PicturePage, dx: float, dy: float) -> Shape:
    """Shift a shape. A mask loses whatever then lies outside the picture."""
    shape = shape.moved(dx, dy).clipped(page.frame)
    if (shape.bounds & page.frame).is_empty:
        raise InkappError("That would put an object outside the picture. Keep some of it inside.")
    return shape
