"""Edits by hand to the objects of a picture. Each returns a new page, for `Project.save`.

Objects are named by id, and a new one comes last. An edit that cannot apply raises `InkappError`,
with a message fit for the status line.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.geometry import Mask, Polygon, Shape, free_area, union
from inkapp.project.edits import hint_edits
from inkapp.project.objects import Origin, TraitsChange
from inkapp.project.picture_page import PictureObject, PicturePage

Ids = Collection[int]


def add(page: PicturePage, *objects: PictureObject) -> PicturePage:
    """Put objects on top. The model's labelling is confirmed first, and gives way to them."""
    if page.is_aided and page.suggested:
        page = hint_edits.confirm(page)
        return _with(page, (*_giving_way(page.confirmed, objects, page), *objects))
    return _with(page, (*page.confirmed, *objects))


def supersede(page: PicturePage, ids: Ids, objects: Iterable[PictureObject]) -> PicturePage:
    """Add objects in place of others."""
    return add(delete(page, ids) if ids else page, *objects)


def delete(page: PicturePage, ids: Ids) -> PicturePage:
    doomed = _editable(page, ids)
    return _with(page, (each for each in page.confirmed if each not in doomed))


def set_class(page: PicturePage, ids: Ids, class_name: str) -> PicturePage:
    return _change(page, ids, lambda each: replace(each, class_name=class_name))


def reshape(page: PicturePage, object_id: int, shape: Shape) -> PicturePage:
    return _change(page, [object_id], lambda each: replace(each, shape=shape))


def move(page: PicturePage, ids: Ids, dx: float, dy: float) -> PicturePage:
    return _change(page, ids, lambda each: _placed(each, page, dx, dy))


def set_traits(page: PicturePage, ids: Ids, change: TraitsChange) -> PicturePage:
    confirmed = (
        replace(each, traits=change(each.traits)) if each.id in ids else each
        for each in page.confirmed
    )
    return replace(page, confirmed=tuple(confirmed))


def paste(page: PicturePage, objects: Iterable[PictureObject], shift: float) -> PicturePage:
    copies = (replace(each, traits=each.traits.for_copy(), id=None) for each in objects)
    return add(page, *(_placed(each, page, shift, shift) for each in copies))


def group(page: PicturePage, ids: Ids) -> PicturePage:
    """Make the objects one mask, with the class and attributes of the oldest."""
    first, *others = objects = _editable(page, ids)
    if not others:
        raise InkappError("This is one object already. Shift+click others to group with it.")
    merged = union(*(each.shape.mask(page.frame) for each in objects))
    return add(delete(page, ids), replace(first, shape=merged, origin=Origin.USER, id=None))


def ungroup(page: PicturePage, ids: Ids) -> PicturePage:
    """Make an instance of each separate part of the objects."""
    objects = _editable(page, ids)
    parts = [
        replace(each, shape=part, id=None)
        for each in objects
        for part in (each.shape.parts() if isinstance(each.shape, Mask) else [each.shape])
    ]
    if len(parts) == len(objects):
        raise InkappError("This object is in one piece. Erase a line across it, then ungroup it.")
    return add(delete(page, ids), *parts)


def paint(page: PicturePage, ids: Ids, class_name: str, pixels: Mask) -> PicturePage:
    """Add pixels to the selected mask, or else the class's suggested one, or else a new one.

    A suggestion is confirmed first, since solving it again would undo the work.
    """
    if not pixels:
        raise InkappError("That is outside the picture. Paint on it.")
    selected = [each for each in _editable(page, ids) if isinstance(each.shape, Mask)]
    masks = (each for each in page.suggested if isinstance(each.shape, Mask))
    suggested = [each for each in masks if each.class_name == class_name]
    suggested.sort(key=lambda each: not each.shape.mask(page.frame).meets(pixels))
    target = next(iter(selected or suggested), None)
    if target is None:
        return add(page, PictureObject(class_name, pixels))
    page = page if selected else hint_edits.confirm(page)
    grown = replace(target, shape=union(target.shape.mask(page.frame), pixels), origin=Origin.USER)
    objects = [each for each in page.confirmed if each is not target]
    objects.insert(page.confirmed.index(target) if selected else len(objects), grown)
    return _with(page, _giving_way(objects, [PictureObject(target.class_name, pixels)], page))


def fill(page: PicturePage, ids: Ids, class_name: str, x: int, y: int) -> PicturePage:
    """Paint outwards from a pixel, as far as the masks and polygons that show."""
    walls = (
        each.shape.mask(page.frame)
        for each in page.shown
        if isinstance(each.shape, Mask | Polygon) and not each.traits.hidden
    )
    if not (area := free_area(walls, page.frame, x, y)):
        raise InkappError("An object is here already. Click in a hole or a gap to fill it.")
    return paint(page, ids, class_name, area)


def rub_out(page: PicturePage, ids: Ids, pixels: Mask) -> PicturePage:
    """Take pixels from the selected masks, or with no selection, from all that may be edited."""

    def rubbed(each: PictureObject) -> PictureObject:
        spared = each.traits.protection or (ids and each.id not in ids)
        if spared or not isinstance(each.shape, Mask) or not each.shape.meets(pixels):
            return each
        return replace(each, shape=each.shape.without([pixels]), origin=Origin.USER)

    _editable(page, ids)
    if any(rubbed(each) is not each for each in page.suggested):
        page = hint_edits.confirm(page)
    objects = tuple(map(rubbed, page.confirmed))
    if objects == page.confirmed:
        raise InkappError("No mask that can be edited is there. Rub over a mask or a scribble.")
    return _with(page, (each for each in objects if each.shape))


def _giving_way(
    objects: Iterable[PictureObject], over: Iterable[PictureObject], page: PicturePage
) -> Iterator[PictureObject]:
    """Take what is drawn by hand out of the regions that the picture model labelled."""
    drawn = [each.shape.mask(page.frame) for each in over if isinstance(each.shape, Mask | Polygon)]
    for each in objects:
        is_region = page.model is not None and each.origin is Origin.MODEL
        if not is_region or each.traits.protection or not isinstance(each.shape, Mask):
            yield each
        elif rest := each.shape.without(drawn):
            yield replace(each, shape=rest)


def _editable(page: PicturePage, ids: Ids) -> list[PictureObject]:
    objects = [each for each in page.confirmed if each.id in ids]
    for each in objects:
        each.traits.require_editable()
    return objects


def _change(
    page: PicturePage, ids: Ids, change: Callable[[PictureObject], PictureObject]
) -> PicturePage:
    changed = {each.id: replace(change(each), origin=Origin.USER) for each in _editable(page, ids)}
    return _with(page, (changed.get(each.id, each) for each in page.confirmed))


def _placed(each: PictureObject, page: PicturePage, dx: float, dy: float) -> PictureObject:
    """Shift an object. A mask loses whatever then lies outside the picture."""
    shape = each.shape.moved(dx, dy)
    if isinstance(shape, Mask):
        shape = shape.mask(page.frame)
    if (shape.bounds & page.frame).is_empty:
        raise InkappError("That would put an object outside the picture. Keep some of it inside.")
    return replace(each, shape=shape)


def _with(page: PicturePage, confirmed: Iterable[PictureObject]) -> PicturePage:
    count = page.correction_count + 1
    return replace(page, confirmed=tuple(confirmed), solved=False, correction_count=count)
