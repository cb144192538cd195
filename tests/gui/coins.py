"""What the tests on pictures of coins share: gestures, a scripted model and a way to stall work."""

import threading
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from gui.driver import line
from toy_pictures import COINS, RADIUS, TRAY, coin

from inkapp.geometry import Mask, iou
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import Origin, PictureObject

EVERYTHING = Mask.of(np.ones(TRAY.shape, bool))


def around(number, margin=6):
    """Return the drag of a box around a coin."""
    return line(*np.add(COINS[number], np.multiply([[-1], [1]], RADIUS + margin)))


def across(number):
    return line(*np.add(COINS[number], [(-10, 0), (10, 0)]))


def numbers(objects):
    """Return which coin each object is, or None for one that is no coin."""

    def number(mask):
        return next((n for n in range(len(COINS)) if iou(mask, coin(n)) > 0.8), None)

    return [number(each.shape.mask(TRAY)) for each in objects]


def guess(shape, class_name="coin", confidence=0.9):
    return PictureObject(class_name, shape, origin=Origin.MODEL, confidence=confidence)


class ScriptedModel:
    """A stand-in for the project's model of pictures, which finds whatever it is told to."""

    def __init__(self, user):
        self._user, self._objects = user, ()

    def predict(self, *_):
        return [each.copy() for each in self._objects]

    def start_finding(self, *objects):
        """Become the project's new model, as if learning had just finished."""
        self._objects = objects
        self._user.project.models.add_base(ModelRole.REGIONS, Making.FILE, b"scripted")
        self._user.reload()

    def find(self, *objects):
        """Do that, and return the page once its suggestions show."""
        self.start_finding(*objects)
        return self._user.settle_picture()


@contextmanager
def stalled(owner, name):
    """Keep every call of a function waiting until the block ends."""
    function, released = getattr(owner, name), threading.Event()

    def wait_and_call(*arguments, **options):
        released.wait()
        return function(*arguments, **options)

    with patch.object(owner, name, wait_and_call):
        try:
            yield
        finally:
            released.set()
