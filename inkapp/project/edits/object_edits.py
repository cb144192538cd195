"""Edits by hand to the objects of a picture, which are named by id.

An edit confirms the suggestions that it changes, and no others. Regrouping confirms none. An edit
that cannot apply raises `InkappError`, with a message fit for the status line.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import Mask, Polygon, Scribble, Shape, carving, free_area, union
from inkapp.geometry.carving import Carvable, Convertible
from inkapp.geometry.conversion import converted, kind_of
from inkapp.geometry.crumbs import is_speck, without_crumbs
from inkapp.project import skeletons
from inkapp.project.edits import review, touch_ups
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
    if isinstance(shape, Convertible) and not shape.mask(page.frame):
        raise InkappError("That would leave nothing of the object. Delete it instead.")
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
    """Make an instance of each separate part of the objects. The largest keeps the id.

    Specks stay with the largest.
    """
    page = page.hold(ids)
    largest: dict[int, PictureObject] = {}
    others: list[PictureObject] = []
    for each in _editable(page, ids):
        areas = {part: part.mask(page.frame).area for part in each.shape.parts()}
        main = max(areas, key=areas.__getitem__)
        rest = [part for part in areas if part is not main]
        if isinstance(each.shape, Mask):
            rest = [part for part in rest if not is_speck(areas[part], areas[main])]
            main = each.shape.without(part.mask(page.frame) for part in rest)
        if rest:
            largest[each.id] = replace(each, shape=main)
            others += (replace(each, shape=part, id=new_id(), source={}) for part in rest)
    if not others:
        raise InkappError("This object is in one piece. Erase a line across it, then ungroup it.")
    return page.with_objects((*(largest.get(each.id, each) for each in page.objects), *others))


def convert(page: PicturePage, ids: Ids, name: str) -> PicturePage:
    """Give another geometry, by its `Shape.name`, to those of the objects that can take it."""
    others = {each.id for each in page.shown if each.id in ids and can_become(each.shape, name)}
    return _change(page, others, lambda o: o.edit(shape=converted(o.shape, name, page.frame)))


def can_become(shape: Shape, name: str) -> bool:
    """Keypoints and curves would lose what they are for."""
    return isinstance(shape, Convertible) and kind_of(shape) != name


def brush(page: PicturePage, ids: Ids, class_name: str, stroke: Scribble) -> PicturePage:
    """Paint a stroke into the object that it touches up, if any."""
    target = touch_ups.brushed(page, ids, class_name, stroke)
    return paint(page, [target.id] if target else (), class_name, stroke.mask(page.frame))


def outline(page: PicturePage, class_name: str, polygon: Polygon) -> PicturePage:
    """Add a polygon to the object that it touches up, or else as a new one."""
    target = touch_ups.outlined(page, class_name, polygon)
    return paint(page, [target.id] if target else (), class_name, polygon)


def paint(page: PicturePage, ids: Ids, class_name: str, area: Shape) -> PicturePage:
    """Add an area to the selected mask or polygon. With none, it is a new object."""
    if not area.mask(page.frame):
        raise InkappError("That is outside the picture. Paint on it.")
    target = next((each for each in _editable(page, ids) if isinstance(each.shape, Carvable)), None)
    if target is None:
        return add(page, PictureObject(class_name, area))
    page = page.begin().hold([target.id])
    grown = target.edit(shape=carving.joined(target.shape, area, page.frame))
    objects = (grown if each.id == target.id else each for each in page.objects)
    return page.with_objects(_giving_way(objects, [replace(grown, shape=area)], page))


def add_area(page: PicturePage, ids: Ids, area: Shape) -> PicturePage:
    """Add an area to the selected mask or polygon, or else to the one that it overlaps most."""
    target = _to_carve(page, ids, area)[0]
    return paint(page, [target.id], target.class_name, area)


def subtract_area(page: PicturePage, ids: Ids, area: Shape) -> PicturePage:
    """Take an area from the selected masks and polygons, or else from the one it overlaps most."""
    shapes = {each.id: each.shape for each in _to_carve(page, ids, area)}
    rests = {key: carving.trimmed(shape, area, page.frame) for key, shape in shapes.items()}
    if not (changed := {key: rest for key, rest in rests.items() if rest is not shapes[key]}):
        raise InkappError("That misses the selection. Draw over its edge, or inside it.")
    return _leave(page, changed)


def cut(page: PicturePage, ids: Ids, path: Floats) -> PicturePage:
    """Make an instance of each piece that a line cuts an object in. The largest keeps the id.

    It cuts the selected objects, or if it severs none of those, all that may be edited.
    """

    def severed(objects: Iterable[PictureObject]) -> dict[int, list[Shape]]:
        areas = (each for each in objects if isinstance(each.shape, Convertible))
        made = {each.id: carving.cut(each.shape, path, page.frame) for each in areas}
        return {key: shapes for key, shapes in made.items() if len(shapes) > 1}

    editable = (each for each in page.shown if not each.traits.protection)
    if not (pieces := severed(_editable(page, ids)) or severed(editable)):
        raise InkappError("That cuts nothing in two. Drag right across an object.")
    edited = _change(page, pieces, lambda each: each.edit(shape=pieces[each.id][0]))
    firsts = (each for each in edited.objects if each.id in pieces)
    others = [each.copy().but(shape=shape) for each in firsts for shape in pieces[each.id][1:]]
    return replace(edited, objects=(*edited.objects, *others))


def fill(page: PicturePage, ids: Ids, class_name: str, x: int, y: int) -> PicturePage:
    """Paint outwards from a pixel, as far as the masks and polygons that show."""
    walls = (
        each.shape.mask(page.frame)
        for each in page.shown
        if each.shape.is_solid and not each.traits.is_invisible
    )
    if not (area := free_area(walls, page.frame, x, y)):
        raise InkappError("An object is here already. Click in a hole or a gap to fill it.")
    target = touch_ups.filled(page, ids, class_name, area)
    return paint(page, [target.id] if target else (), class_name, area)


def rub_out(page: PicturePage, ids: Ids, pixels: Mask) -> PicturePage:
    """Take pixels from the selected masks, or with no selection, from all that may be edited."""
    chosen = _editable(page, ids) or [each for each in page.shown if not each.traits.protection]
    rests = {o.id: rest for o in chosen if (rest := _less(o.shape, [pixels])) is not o.shape}
    if not rests:
        raise InkappError("No mask that can be edited is there. Rub over a mask or a scribble.")
    return _leave(page, rests)


def _less(shape: Shape, others: Iterable[Mask]) -> Shape:
    return without_crumbs(shape, others) if isinstance(shape, Mask) else shape.without(others)


def _to_carve(page: PicturePage, ids: Ids, area: Shape) -> list[PictureObject]:
    if selected := [each for each in _editable(page, ids) if isinstance(each.shape, Carvable)]:
        return selected
    if overlap := next(touch_ups.overlapped(page, area.mask(page.frame)), None):
        return [overlap[0]]
    raise InkappError("No mask or polygon is there. Select one first, or convert a box to one.")


def _leave(page: PicturePage, rests: Mapping[int, Shape]) -> PicturePage:
    """Give objects what is left of their shapes. One with nothing left is rejected."""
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
        elif rest := _less(each.shape, drawn):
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
