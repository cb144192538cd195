"""Labelling a whole picture with the project's models."""

from inkapp.progress import Progress
from inkapp.project.models import ROLES
from inkapp.project.page import Request
from inkapp.project.picture_page import PicturePage
from inkapp.proposers.proposer import Proposal, Proposer


class Predict(Proposer[PicturePage]):
    """The proposer of whatever the models in use find in a picture."""

    def propose(self, page: PicturePage, request: Request, progress: Progress) -> Proposal:
        models = (self.session.resources.models[role] for role in ROLES[page.kind])
        return Proposal([o for model in models for o in model.predict(self.session.rgb, progress)])
