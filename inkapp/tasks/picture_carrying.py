"""Carrying the confirmed objects of one picture of a project to a later one."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from inkapp.errors import InkappError
from inkapp.geometry import Box, Mask, Point, Shape
from inkapp.image.carrying import carry
from inkapp.image.resizing import Pixels
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.objects import Origin
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.project.project import Project
from inkapp.tasks.projects.loading import load_picture


def carry_to(
    project: Project, item: int, rgb: Pixels, progress: Progress
) -> tuple[list[PictureObject], int]:
    """Find in `rgb` the objects of the nearest earlier picture that has any. Count the lost."""
    source = _source(project, item, progress)
    masks = [each.shape.mask(source.frame) for each in source.confirmed]
    moved = carry(load_picture(project, source.item).rgb, rgb, masks, progress)
    objects = [
        PictureObject(each.class_name, _like(each.shape, mask), Origin.MODEL)
        for each, mask in zip(source.confirmed, moved, strict=True)
        if mask
    ]
    if not objects:
        name = project.item(source.item).name
        raise InkappError(f"No object of {name} was found in this picture. Label it afresh.")
    return objects, len(masks) - len(objects)


def _source(project: Project, item: int, progress: Progress) -> PicturePage:
    for each in map(project.item, _earlier(project, item)):
        progress(0, "Finding the previous picture")
        was_read = each.kind is Kind.IMAGE and each.fingerprint
        if was_read and (page := project.picture_page(each.id)).confirmed:
            return page
    raise InkappError("No earlier picture has confirmed objects to carry. Label one first.")


def _earlier(project: Project, item: int) -> Iterator[int]:
    """Yield the items before one, nearest first. Only a long search reads the whole listing."""
    for near in item, None:
        ids = project.listing(near).ids
        yield from reversed(ids[: bisect_left(ids, item)])
        item = min([item, *ids[:1]])


def _like(shape: Shape, mask: Mask) -> Shape:
    """A box stays a box and a point a point. Any other shape becomes its pixels."""
    corners = np.reshape(mask.bounds, (2, 2)).astype(float)
    if isinstance(shape, Box):
        return Box(corners)
    return Point(corners.mean(axis=0, keepdims=True)) if isinstance(shape, Point) else mask
