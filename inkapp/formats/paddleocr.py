"""Lines of text as PaddleOCR trains recognisers on them: crops, and lists of what they say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PIL import Image

from inkapp.formats.exchange import LabelledPicture
from inkapp.formats.picture_copies import picture_file
from inkapp.formats.pictures import read_picture
from inkapp.formats.review import UNREVIEWED
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.image.words.crops import line_crops
from inkapp.image.words.patches import Patch

_BREAKS_A_LIST = re.compile(r"[\t\n\r%]")


class _Row(NamedTuple):
    """A line of one of the lists."""

    list_name: str
    crop: str
    text: str


def _encode(item: LabelledPicture, place: Place, _: Classes) -> Encoded:
    """A list has no room for a mark, so what nobody has reviewed goes in lists of its own."""
    objects = item.labels.objects
    texts = [each for each in objects if each.traits.transcription.strip()]
    losses = ["objects with no transcription"] * (len(objects) - len(texts))
    losses += [Feature.ATTRIBUTES.value for each in texts if each.traits.has_more_than_words]
    if not texts:
        return Encoded({}, [], tuple(losses))
    rgb = read_picture(Path(place.name(item.suffix)), data=item.data).rgb
    stem = _BREAKS_A_LIST.sub(lambda found: quote(found[0]), place.name("", "crops"))
    files: dict[str, bytes] = {}
    rows: list[_Row] = []
    for each in texts:
        is_reviewed = each.is_confirmed and not each.traits.has_reading
        name = "_".join(filter(None, ["rec_gt", place.subset, "" if is_reviewed else UNREVIEWED]))
        lines = [" ".join(line.split()) for line in each.traits.transcription.splitlines()]
        for text, crop in line_crops(Patch.of_shape(rgb, each.shape), [*filter(None, lines)]):
            rows.append(_Row(f"{name}.txt", f"{stem}_{len(rows) + 1}.png", text))
            files[rows[-1].crop] = picture_file(Image.fromarray(crop), ".png")
    return Encoded(files, rows, tuple(losses))


def _index(records: Sequence[Sequence[_Row]], _: Classes) -> dict[str, bytes]:
    """The dictionary has no space: trainers add that with `use_space_char`."""
    rows, files = [row for record in records for row in record], defaultdict(list)
    for row in rows:
        files[row.list_name].append(f"{row.crop}\t{row.text}")
    files["dict.txt"] = sorted({character for row in rows for character in row.text} - {" "})
    return {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in files.items()}


WRITER = Writer(_encode, _index, holds=(Feature.ATTRIBUTES, Feature.UNLABELLED), geometries=())
