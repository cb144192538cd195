"""Small labelled pictures, and the way to the disk and back through an annotation format."""

import json
from pathlib import PurePosixPath

import numpy as np
from PIL import Image

from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.picture_copies import picture_file
from inkapp.formats.table import Family, format_named, writable
from inkapp.formats.writer import Place
from inkapp.geometry import Bounds, Mask
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject, Traits

ROUND_TRIPS = [name for name, each in writable(Family.PICTURES).items() if each.reads]
"""The formats for pictures that can be both written and read."""

FRAME = Bounds(0, 0, 30, 20)
CLASSES = ("cat", "dog", "owl")


def block(left, top, right, bottom):
    return Mask.of(np.ones((bottom - top, right - left), bool), left, top)


RING = block(2, 2, 12, 12).without([block(5, 5, 9, 9)])


def thing(class_name, shape, /, **attributes):
    traits = Traits(attributes=tuple(sorted(attributes.items())))
    return PictureObject(class_name, shape, traits=traits)


def labelled(*objects, frame=FRAME, suffix=".jpg", **rest):
    data = picture_file(Image.new("RGB", frame[2:], "grey"), suffix)
    return LabelledPicture(PictureLabels(frame, objects, **rest), data, suffix)


def put(path, content):
    """Write bytes or text as they are, and anything else as JSON."""
    content = content if isinstance(content, bytes | str) else json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def put_picture(path, size=FRAME[2:], orientation=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("RGB", size).save(path, exif=exif)
    return path


def export(folder, format_name, items, classes=CLASSES):
    """`items` is one item, or several by stem or by (stem, subset). Return the losses."""
    writer, records, losses, files = format_named(format_name).writer, [], set(), {}
    classes = ClassList.of(classes)
    for key, item in (items if isinstance(items, dict) else {"a": items}).items():
        stem, subset = key if isinstance(key, tuple) else (key, "")
        encoded = writer.write(item, Place(PurePosixPath(stem), subset), classes)
        assert not files.keys() & encoded.files.keys()
        files |= encoded.files
        records.append(encoded.record)
        losses.update(encoded.losses)
    listing = writer.index(records, classes)
    assert not files.keys() & listing.keys()
    for name, data in (files | listing).items():
        put(folder / name, data)
    return losses


def only_set(path):
    (found,) = find_annotations(path)
    return found


def only_labels(path):
    (read,) = only_set(path).pictures.values()
    return read()


def pixels(shape, frame=FRAME):
    return shape.mask(frame).over(frame)


def same_pixels(first, second, frame=FRAME):
    return np.array_equal(pixels(first, frame), pixels(second, frame))


def kinds(labels):
    return [(each.class_name, type(each.shape).__name__) for each in labels.objects]
