"""The file that says which pictures are unreviewed or partial, where their label files cannot."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePosixPath

import msgspec
import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import REVIEW_FILE
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.files import digest_of, read_start
from inkapp.formats.names import fold
from inkapp.formats.review import UNKNOWN_CONFIDENCE, awaits_review, score_of, scored
from inkapp.geometry import Bounds
from inkapp.project.objects import PictureObject

UNFINISHED = "INCOMPLETE.txt"
"""An export holds this until it is whole, and so while its review file may be missing."""
UNFINISHED_TEXT = b"This export has not finished. Run it again before using these files.\n"

_MEGABYTES = 512
_ABOUT = (
    "Nobody has accepted the files that are listed here as unreviewed. In those listed as partial, "
    "whatever is not marked is unknown, not background. Keep this file with them."
)


class _Object(msgspec.Struct, omit_defaults=True):
    """An object, known by its class and the bounds of its pixels. Formats keep no more of it."""

    class_name: str = msgspec.field(name="class")
    box: Bounds
    unreviewed: bool = False
    confidence: float | None = None

    @property
    def score(self) -> float | None:
        if not self.unreviewed:
            return None
        return UNKNOWN_CONFIDENCE if self.confidence is None else self.confidence


class PictureName(msgspec.Struct, omit_defaults=True):
    """The name and content of a picture that does not lie with its label file."""

    name: str
    sha256: str
    page: int = 0


class Review(msgspec.Struct, omit_defaults=True):
    """The state of one label file. `sha256` is that file's, to know it if it is renamed."""

    unreviewed: bool = False
    partial: bool = False
    sha256: str = ""
    picture: PictureName | None = None
    objects: list[_Object] = []

    @classmethod
    def of(cls, labels: PictureLabels) -> "Review | None":
        """Return None for a picture that is accepted as complete."""
        if not awaits_review(labels):
            return None if labels.is_complete else cls(partial=True)
        objects = [
            _Object(*_key(each, labels.frame), (score := score_of(each)) is not None, score)
            for each in labels.objects
        ]
        return cls(unreviewed=True, partial=not labels.is_complete, objects=objects)

    def of_file(self, data: bytes, picture: PictureName | None = None) -> "Review":
        return msgspec.structs.replace(self, sha256=sha256(data).hexdigest(), picture=picture)

    def applied(self, labels: PictureLabels) -> PictureLabels:
        """Mark what was read from the file. An object that has changed since is a suggestion."""
        labels = replace(labels, partial=labels.partial or self.partial)
        if not self.unreviewed:
            return labels
        listed = defaultdict[tuple[str, Bounds], deque[_Object]](deque)
        for each in self.objects:
            listed[reading.class_name_of(each.class_name), each.box].append(each)

        def marked(each: PictureObject) -> PictureObject:
            key = _key(each, labels.frame)
            return scored(each, listed[key].popleft().score if listed[key] else self._guess(*key))

        return replace(labels, objects=tuple(map(marked, labels.objects)), accepted=False)

    def _guess(self, class_name: str, box: Bounds) -> float | None:
        """Return the confidence of the suggestion of this class that overlaps a box most."""
        alike = [each for each in self.objects if each.unreviewed and each.class_name == class_name]
        overlaps = [each.box.iou(box) for each in alike]
        return alike[int(np.argmax(overlaps))].score if any(overlaps) else UNKNOWN_CONFIDENCE


class _Document(msgspec.Struct, kw_only=True):
    """The whole file. It names label files from its own folder, with "/"."""

    about: str = ""
    files: dict[str, Review]


Entry = tuple[str, Review] | None
"""A label file's name and review, or None if there is nothing to say of it."""


def entry_for(name: str, data: bytes, review: Review | None) -> Entry:
    return None if review is None else (name, review.of_file(data))


def review_files(reviews: Iterable[Entry]) -> dict[str, bytes]:
    """Return the file by its name, or nothing if it would list nothing."""
    files = {reading.text_of(name): review for name, review in filter(None, reviews)}
    if not files:
        return {}
    encode = msgspec.json.encode
    lines = b",\n".join(encode(name) + b": " + encode(each) for name, each in files.items())
    return {REVIEW_FILE: b'{"about": %b,\n"files": {\n%b\n}}\n' % (encode(_ABOUT), lines)}


def read_reviews(path: Path) -> dict[str, Review]:
    """A file that is not there lists nothing."""
    with reading.naming(path):
        return parse_reviews(reading.read_limited(path, _MEGABYTES)) if path.exists() else {}


def parse_reviews(data: bytes) -> dict[str, Review]:
    return msgspec.json.decode(data.decode("utf-8-sig"), type=_Document).files


class Reviews:
    """A look-up of label files in the review files above them, each of which is read once."""

    def __init__(self) -> None:
        self._above: dict[Path, list[_Listing]] = {}

    def of(self, file: Path) -> Review | None:
        """Raise if a review file is damaged or yet to come: any label below may be a suggestion."""
        found = (listing.find(file) for listing in self._listings(file.parent))
        return next(filter(None, found), None)

    def _listings(self, folder: Path) -> list["_Listing"]:
        if folder not in self._above:
            if read_start(folder / UNFINISHED, len(UNFINISHED_TEXT)) == UNFINISHED_TEXT:
                raise InkappError(f"The export in {folder} has not finished. Run it again.")
            outer = self._listings(folder.parent) if folder.parent != folder else []
            own = [_Listing(folder)] if (folder / REVIEW_FILE).is_file() else []
            self._above[folder] = own + outer
        return self._above[folder]


class _Listing:
    """The review file of one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, file: Path) -> Review | None:
        """A file that is not listed may be one that was moved or renamed, and is missed."""
        if listed := self._reviews.get(file.relative_to(self._folder).as_posix()):
            return listed
        if not self._missed:
            return None
        return self._missed.get(fold(file.name)) or self._missed.get(digest_of(file) or "")

    @cached_property
    def _reviews(self) -> Mapping[str, Review]:
        return read_reviews(self._folder / REVIEW_FILE)

    @cached_property
    def _missed(self) -> Mapping[str, Review]:
        """The entries whose files are gone, both by name and by content."""
        return {
            key: review
            for name, review in self._reviews.items()
            if not (self._folder / name).is_file()
            for key in (fold(PurePosixPath(name).name), review.sha256)
        }


def _key(each: PictureObject, frame: Bounds) -> tuple[str, Bounds]:
    return each.class_name, each.shape.mask(frame).bounds
