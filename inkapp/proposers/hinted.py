"""Making the masks that hints lead to into objects of their classes."""

from collections.abc import Sequence
from dataclasses import replace

from inkapp.geometry import NO_PIXELS
from inkapp.geometry.conversion import converted
from inkapp.project.class_geometry import OBJECT_GEOMETRIES
from inkapp.project.edits.duplicates import is_detected, is_duplicate
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import POINTED, SEGMENT, PicturePage
from inkapp.project.project import Project


def in_class_geometry(
    project: Project, page: PicturePage, answer: Sequence[PictureObject]
) -> list[PictureObject]:
    """Give what was segmented its class's shape, and withdraw the detections that it repeats."""
    geometries = project.geometries({each.class_name for each in answer})
    pointed = {hint.class_name for hint in page.hints if hint.is_pointing}

    def shaped(each: PictureObject) -> PictureObject:
        if each.proposer != SEGMENT:
            return each
        if (geometry := geometries.get(each.class_name, "")) in OBJECT_GEOMETRIES:
            each = replace(each, shape=converted(each.shape, geometry, page.frame))
        is_object = each.class_name in pointed or geometry in OBJECT_GEOMETRIES
        return replace(each, proposer=POINTED) if is_object else each

    objects = {each.id: shaped(each) for each in answer}
    found = [each for each in objects.values() if each.proposer == POINTED]
    withdrawn = (
        replace(each, shape=NO_PIXELS)
        for each in filter(is_detected, page.objects)
        if each.id not in objects and is_duplicate(each, found, page.frame)
    )
    return [*objects.values(), *withdrawn]
