"""Labelling a whole picture with the project's models."""

from collections.abc import Sequence
from dataclasses import replace

from inkapp.errors import InkappError
from inkapp.geometry import NO_PIXELS
from inkapp.models.estimator import PredictOptions
from inkapp.progress import Progress
from inkapp.project.class_geometry import OBJECT_GEOMETRIES, REGION, Geometries
from inkapp.project.edits.duplicates import is_detected, is_duplicate
from inkapp.project.models import Basis, ModelRole
from inkapp.project.objects import VOID_CLASS, PictureObject, State
from inkapp.project.page import Request
from inkapp.project.picture_page import DETECT, PicturePage
from inkapp.proposers.proposer import Proposal, Proposer


class Predict(Proposer[PicturePage]):
    """The proposer of whatever the models in use find in a picture: objects, over regions.

    Once the user has begun, the suggestions that are held stay put. It then only adds the objects
    that are missing, and withdraws those that are under the threshold or have been drawn again.
    """

    _failed_with: Basis | None = None

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        if page.has_work and page.models == self._failed_with:  # The user has heard why.
            return Proposal([])
        geometries = self.session.project.geometries()
        try:
            objects = self._objects(page, geometries, progress)
            regions = [] if page.has_work else self._regions(page, objects, geometries, progress)
        except InkappError:
            self._failed_with = page.models
            raise
        return Proposal([*regions, *objects])

    def _objects(
        self, page: PicturePage, geometries: Geometries, progress: Progress
    ) -> list[PictureObject]:
        if (threshold := page.threshold) is None:
            return []

        def is_countable(each: PictureObject) -> bool:
            return each.class_name != VOID_CLASS and geometries.get(each.class_name) != REGION

        present = [*filter(is_countable, page.objects)]
        rivals = [each for each in present if each.proposer != DETECT]
        withdrawn = {
            each.id: replace(each, shape=NO_PIXELS)
            for each in filter(is_detected, present)
            if each.confidence < threshold or is_duplicate(each, rivals, page.frame)
        }
        # A rejection holds its place too, lest the runner-up there be suggested instead.
        fixed = [each for each in present if each.id not in withdrawn]
        fixed += filter(is_countable, page.rejected)
        shapes = {name: each for name, each in geometries.items() if each in OBJECT_GEOMETRIES}
        model = self.session.resources.models[ModelRole.OBJECTS]
        found = model.predict(self.session.rgb, progress, PredictOptions(threshold, fixed, shapes))
        new = (
            replace(each, state=State.SUGGESTED, proposer=DETECT)
            for each in found
            if is_countable(each) and not is_duplicate(each, fixed, page.frame)
        )
        return [*withdrawn.values(), *new]

    def _regions(
        self,
        page: PicturePage,
        objects: Sequence[PictureObject],
        geometries: Geometries,
        progress: Progress,
    ) -> list[PictureObject]:
        if self.session.project.models.current_id(ModelRole.REGIONS) is None:
            return []
        found = self.session.resources.models[ModelRole.REGIONS].predict(self.session.rgb, progress)
        taken = [each.shape.mask(page.frame) for each in objects if each.shape.is_solid]
        return [
            replace(each, shape=rest)
            for each in found
            if geometries.get(each.class_name, REGION) == REGION
            and (rest := each.shape.without(taken))
        ]
