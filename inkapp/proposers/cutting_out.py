"""Fitting a segmented mask in among a picture's objects.

It takes the place of a suggestion that is the same object, is cut out of one that held more, and
keeps clear of labels and of what earlier hints found.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from inkapp.geometry import NO_PIXELS, Box, Mask, RotatedBox, Scribble, Shape, crumbs, iou
from inkapp.geometry.conversion import converted, kind_of
from inkapp.image.resizing import Pixels
from inkapp.project.objects import PictureObject, new_id
from inkapp.project.picture_page import HINTED, PicturePage
from inkapp.proposers.revision import is_revisable

SAME_OBJECT = 0.6
"""A mask may be the same object as a suggestion if their IoU is more than this."""

WITHIN = 0.8
"""A mask that has this share of its pixels in a suggestion may have been merged into that."""

NIBBLE = 0.2
"""A suggestion that loses under this share of its pixels is only a neighbour."""


class Cutter:
    """The cutter of new masks out of a page's suggestions.

    Args:
        segment: As `Segmenter.segment`. It finds what else a suggested box holds.
    """

    def __init__(self, page: PicturePage, segment: Callable[..., Pixels]) -> None:
        self._page, self._frame, self._segment = page, page.frame, segment
        self._revised: dict[int, PictureObject] = {}
        self._replaced: set[int] = set()

    def placed(self, new: PictureObject) -> PictureObject | None:
        """Return a mask as it is to be suggested, if any of it is left, and make room for it."""
        mask, marks = new.shape.mask(self._frame), self._marks(new.class_name)
        near = [o for o in self._current() if not (o.shape.bounds & mask.bounds).is_empty]
        held = [each for each in near if is_revisable(each)]
        twin = self._twin(mask, held)
        obstacles = [o for o in near if o is not twin and self._is_obstacle(o, mask, marks)]
        if (clear := mask.without(self._mask(o.shape) for o in obstacles)) is not mask:
            mask = crumbs.main_parts(clear, marks)
        if not mask:
            return None
        for each in held:
            if each is not twin:
                self._cut(each, mask, each.class_name == new.class_name)
        for each in filter(_is_suggested_box, near):
            if each.class_name == new.class_name and self._split(each, mask):
                continue
            outline = self._enclosing(mask, each.shape)
            least = WITHIN if each.proposer in HINTED else SAME_OBJECT
            if twin is None and iou(outline, self._mask(each.shape)) > least:
                twin = each
        if twin is None:
            return replace(new, shape=mask)
        self._replaced.add(twin.id)
        return replace(new, shape=mask, id=twin.id, traits=twin.traits)

    def revised(self) -> list[PictureObject]:
        """List the suggestions that have made room, or have lost pixels to background scribbles."""
        hints = (hint for hint in self._page.hints if not hint.class_name)
        for stroke in (self._mask(h.shape) for h in hints if isinstance(h.shape, Scribble)):
            for each in filter(is_revisable, self._current()):
                self._cut(each, stroke, is_alike=False)
        return [each for each in self._revised.values() if each.id not in self._replaced]

    def _current(self) -> list[PictureObject]:
        objects = {each.id: each for each in self._page.objects} | self._revised
        return [each for each in objects.values() if each.id not in self._replaced]

    def _twin(self, mask: Mask, held: Sequence[PictureObject]) -> PictureObject | None:
        """Two objects overlap well with the larger of them, so what differs must also be thin."""
        for each in held:
            own = self._mask(each.shape)
            if (
                iou(mask, own) > SAME_OBJECT
                and crumbs.is_thin(own.without([mask]), mask)
                and (each.proposer not in HINTED or crumbs.is_thin(mask.without([own]), own))
            ):
                return each
        return None

    def _is_obstacle(self, each: PictureObject, mask: Mask, marks: Sequence[Mask]) -> bool:
        if not (each.shape.is_solid and (each.is_confirmed or each.proposer in HINTED)):
            return False
        own = self._mask(each.shape)
        is_split = is_revisable(each) and mask.share_in(own) >= WITHIN
        return not (is_split or any(map(own.meets, marks)))

    def _cut(self, each: PictureObject, mask: Mask, is_alike: bool) -> None:
        """Take pixels from a mask or a polygon. Of the mask's own class, no fringe is left."""
        own = self._mask(each.shape)
        if (rest := own.without([mask])) is own:
            return
        others: list[Mask] = []
        if crumbs.is_crumbs(rest, own) and crumbs.is_thin(rest, mask):
            rest = NO_PIXELS
        elif is_alike and max(own.share_in(mask), mask.share_in(own)) > NIBBLE:
            rest = crumbs.swept(rest, mask)
            if each.proposer not in HINTED and self._is_boxed_scrap(rest, mask):
                rest = NO_PIXELS
            if rest and own.is_connected():
                others = _instances(rest, mask)[1:]
        self._reshape(each, rest.without(others))
        for other in others:
            self._reshape(replace(each, id=new_id(), source={}), other)

    def _is_boxed_scrap(self, rest: Mask, mask: Mask) -> bool:
        """A box is around one object, so a little more of its class in there is no other."""
        boxes = (self._mask(h.shape) for h in self._page.hints if isinstance(h.shape, Box))
        is_small = 3 * rest.area < mask.area
        return is_small and any(rest.share_in(box) >= WITHIN for box in boxes)

    def _split(self, each: PictureObject, mask: Mask) -> bool:
        """Shrink a box to the other object in it, if it was around that and the mask."""
        own = self._mask(each.shape)
        outline = self._enclosing(mask, each.shape)
        spare = own.without([outline])
        if mask.share_in(own) < WITHIN or crumbs.is_thin(spare, outline):
            return False
        clicks = [(*crumbs.deepest(spare), 1), (*crumbs.deepest(mask), 0)]
        found = Mask.of(self._segment(None, tuple(own.bounds), clicks) > 0).without([mask])
        rest = crumbs.main_parts(crumbs.swept(found, mask), [])
        if not rest or own.bounds.iou(rest.bounds | mask.bounds) < SAME_OBJECT:
            return False
        if own.bounds.iou(rest.bounds) < WITHIN:
            self._reshape(each, rest)
        else:  # It is behind the mask. To answer with it as it is says that it is no duplicate.
            self._revised[each.id] = each
        return True

    def _reshape(self, each: PictureObject, mask: Mask) -> None:
        shape = converted(mask, kind_of(each.shape), self._frame)
        self._revised[each.id] = replace(each, shape=shape)

    def _marks(self, class_name: str) -> list[Mask]:
        hints = (hint for hint in self._page.hints if hint.class_name == class_name)
        return [self._mask(hint.shape) for hint in hints if not isinstance(hint.shape, Box)]

    def _mask(self, shape: Shape) -> Mask:
        return shape.mask(self._frame)

    def _enclosing(self, mask: Mask, like: Shape) -> Mask:
        """Return the pixels of a mask's box or rotated box."""
        return self._mask(converted(mask, like.name, self._frame))


def _is_suggested_box(each: PictureObject) -> bool:
    is_free = not (each.is_confirmed or each.traits.protection)
    return is_free and isinstance(each.shape, Box | RotatedBox)


def _instances(rest: Mask, like: Mask) -> list[Mask]:
    """List the parts that are about as large as an object, from the largest."""
    parts = sorted(rest.parts(), key=lambda part: part.area, reverse=True)
    return [part for part in parts if 2 * part.area >= like.area]
