"""Finding the other objects of a picture that are like the marked ones."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Box, Mask, Shape
from inkapp.geometry.conversion import converted
from inkapp.image.objects import boxes
from inkapp.image.objects.features import features_for
from inkapp.image.objects.similar.finder import Finder, Match
from inkapp.image.objects.similar.outlines import Outliner
from inkapp.progress import Progress
from inkapp.project.class_geometry import OBJECT_GEOMETRIES
from inkapp.project.edits import similar_edits
from inkapp.project.objects import Origin, PictureObject, id_of
from inkapp.project.page import Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.comparison import RELATED
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.session import Session

STEADY = 0.7
"""A suggestion stays as it was shown if its new box has this IoU with the old one."""


class FindSimilar(Proposer[PicturePage]):
    """The proposer of the objects that are like a request's examples.

    What was rejected, and the labels of other classes, are examples of what not to find.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._finder: Finder | None = None
        self._sources: dict[int, Floats] = {}  # The box that each suggestion's shape came from.

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        if not (examples := similar_edits.examples(page, request)):
            return Proposal([], remark="No example is left. Mark another to find the others.")
        name = examples[0].class_name
        own = [each for each in page.objects if each.class_name == name]
        unlike = [each for each in page.confirmed if each.class_name != name]
        unlike += (each for each in page.rejected if each.class_name == name)
        self._finder = self._finder or Finder(self.session.rgb, features_for("auto", progress))
        matches = self._finder.find(
            _boxes(page, examples),
            _boxes(page, unlike),
            _boxes(page, own),
            progress,
            request.arguments["threshold"],
        )
        steady, moved = _followed(page, name, matches, self._sources)
        progress(0.95, "Outlining")
        found = _boxes(page, moved)
        shapes = self._shapes(page, examples, found, [*own, *steady])
        self._sources.update(zip(map(id_of, moved), found, strict=True))
        pairs = zip(moved, shapes, strict=True)
        return Proposal([*steady, *(each.but(shape=shape) for each, shape in pairs if shape)])

    def _shapes(
        self,
        page: PicturePage,
        examples: Sequence[PictureObject],
        found: Floats,
        neighbours: Sequence[PictureObject],
    ) -> list[Shape]:
        """Give boxes their class's geometry. Masks and polygons give way to their neighbours."""
        name, frame = examples[0].class_name, page.frame
        geometry = self.session.project.geometries([name]).get(name, "")
        if geometry not in OBJECT_GEOMETRIES:
            geometry = Mask.name if examples[0].shape.is_solid else Box.name
        if geometry == Box.name:
            return [Box(box.reshape(2, 2)) for box in found]
        outlined = [each.shape.mask(frame) for each in examples if not isinstance(each.shape, Box)]
        taken = [each.shape.mask(frame) for each in neighbours if each.shape.is_solid]
        masks = Outliner(self.session.rgb, outlined).masks(found)
        return [converted(each.without(taken), geometry, frame) for each in masks]


def _followed(
    page: PicturePage, name: str, matches: Sequence[Match], sources: Mapping[int, Floats]
) -> tuple[list[PictureObject], list[PictureObject]]:
    """Return the suggestions that still stand, and boxes for those that move or are new."""
    held = {each.id for each in page.objects}
    shown = [o for o in page.proposed if o.id not in held and similar_edits.has_extent(o, page)]
    before = list(map(sources.get, map(id_of, shown), _boxes(page, shown)))
    now = [each.box for each in matches]
    overlaps = boxes.ious(np.reshape(now, (-1, 4)), np.reshape(np.array(before), (-1, 4)))
    steady, moved = [], []
    for match, row in zip(matches, overlaps, strict=True):
        box, overlap = Box(np.reshape(match.box, (2, 2))), row.max(initial=0)
        new = PictureObject(name, box, origin=Origin.MODEL, confidence=match.confidence)
        old = shown[row.argmax()] if overlap > RELATED else new
        if old is not new:
            overlaps[:, row.argmax()] = 0
        if overlap >= STEADY:
            steady.append(old.but(confidence=match.confidence))
        else:
            moved.append(new.but(id=old.id, changed=bool(page.proposed)))
    return steady, moved


def _boxes(page: PicturePage, objects: Iterable[PictureObject]) -> Floats:
    shapes = (each.shape for each in objects if similar_edits.has_extent(each, page))
    corners = [converted(each, Box.name, page.frame).exact_box(page.frame) for each in shapes]
    return np.array(corners, float).reshape(-1, 4)
