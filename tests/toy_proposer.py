"""A proposer that nothing knows of: it suggests a box around each selected object."""

from inkapp.geometry import Box
from inkapp.project.objects import Origin, PictureObject
from inkapp.proposers.proposer import Proposal, Proposer, earlier


class Frames(Proposer):
    def propose(self, page, request, progress):
        selected = (each for each in page.shown if each.id in request.arguments["selection"])
        frames = [
            PictureObject("frame", Box(each.shape.bounds.corners), origin=Origin.MODEL)
            for each in selected
        ]
        return Proposal(frames, replaces=earlier(page, "frames"))
