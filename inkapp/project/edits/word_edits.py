"""Suggesting what objects say, which is alike for drawings and pictures and confirms nothing."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from inkapp.project.ink_page import InkPage
from inkapp.project.objects import Object, SomeObject
from inkapp.project.page import Page, SomePage

Readings = Mapping[int, tuple[str, float]]
"""Some words and their confidence, by the id of their object."""


def is_unread(each: Object) -> bool:
    """A reading that found nothing, or was rejected, is not made again."""
    return not each.traits.transcription and each.traits.reading_confidence is None


def content_of(page: Page[Any], each: Any) -> Hashable:
    """Return what a reading depends on, which stays equal as long as the ink or the shape does."""
    if isinstance(page, InkPage):
        return tuple((page.strokes[stroke], start, stop) for stroke, start, stop in each.pieces)
    return each.id, each.shape


def with_readings(objects: Iterable[SomeObject], readings: Readings) -> tuple[SomeObject, ...]:
    """Words that an object has already are kept."""
    return tuple(
        each.but(traits=each.traits.with_reading(*readings[each.id]))
        if each.id in readings and is_unread(each)
        else each
        for each in objects
    )


def suggest(page: SomePage, readings: Readings) -> SomePage:
    page = page.hold(readings)
    return replace(page, objects=with_readings(page.objects, readings))
