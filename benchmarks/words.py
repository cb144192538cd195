"""Reading texts whose ink or box is the true one.

python -m benchmarks.words [train]
"""

import json
import os
import sys
import time
from collections import defaultdict

import numpy as np

from benchmarks.figures import DATA, show
from inkapp.formats.ink.files import read_ink_labels
from inkapp.formats.pictures import read_picture
from inkapp.image.words import SURE, recogniser, source
from inkapp.image.words.patches import Patch
from inkapp.image.words.reader import read
from inkapp.ink.handwriting.patches import text_patches
from tests.reader_weights import packaged_reader
from tools.made_sketches import printed


def letters(text):
    return "".join(text.lower().split())


def edit_distance(first, second):
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        diagonal, row[0] = row[0], i
        for j, b in enumerate(second, 1):
            diagonal, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, diagonal + (a != b))
    return row[-1]


def letters_wrong(pairs):
    """Take pairs of a true text and what was read, and return a percentage."""
    wrong = sum(edit_distance(letters(true), letters(said)) for true, said in pairs)
    return 100 * wrong / sum(len(letters(true)) for true, _ in pairs)


def flowcharts(split, step, *, photographed=False):
    """Yield each page's true texts and their patches."""
    random = np.random.default_rng(0)
    paths = sorted((DATA / "flowcharts" / split).glob("*.inkml"))[::step]
    for path in paths:
        labels = read_ink_labels(path)
        texts = [each for each in labels.objects if each.traits.transcription]
        strokes, rgb = labels.strokes, None
        if photographed:
            rgb, drawing = printed(labels.drawing, random)
            strokes = drawing.strokes
        patches = text_patches(strokes, [each.pieces for each in texts], rgb)
        yield [each.traits.transcription for each in texts], patches


def bpmn(split, step):
    folder = DATA / "sketches" / "bpmn" / split
    index, texts = json.loads((folder / "annotations.json").read_text()), defaultdict(list)
    for each in index["annotations"]:
        if each.get("text"):
            texts[each["image_id"]].append(each)
    for image in index["images"][::step]:
        rgb, own = read_picture(folder / image["file_name"]).rgb, texts[image["id"]]
        boxes = np.array([each["bbox"] for each in own]).reshape(-1, 2, 2)
        patches = [Patch.cut(rgb, corner + size / 2, size)[0] for corner, size in boxes]
        yield [each["text"] for each in own], patches


def measure(name, pages, most, *, learning=False):
    """If `learning`, each page is read with the true words of those before it."""
    model, found, confirmed, spent = recogniser.load(), [], [], 0
    for texts, patches in pages:
        start = time.process_time()
        found += zip(texts, read(model, patches, confirmed), strict=True)
        spent += time.process_time() - start
        confirmed += texts * learning
    wrong = letters_wrong([(true, said.text) for true, said in found])
    sure = [letters(true) == letters(said.text) for true, said in found if said.confidence >= SURE]
    show(f"{name}: letters wrong", wrong, "%", most=most)
    plain = [(true, said.text) for true, said in found if "delta" not in true]
    if len(plain) < len(found):
        show("  without the texts whose Δ is given as delta", letters_wrong(plain), "%")
    show("  texts that are sure", 100 * len(sure) / len(found), "%")
    show("  of which wholly right", 100 * np.mean(sure), "%")
    show("  CPU time for 25 texts", 25 * spent / len(found), "s", most=2)


def turn_reader_on():
    if os.environ.get(source.VARIABLE) in (None, source.OFF):
        os.environ[source.VARIABLE] = str(packaged_reader() or source.DEFAULT_MODEL)


def main():
    turn_reader_on()
    split, step = ("train", 6) if "train" in sys.argv else ("val", 1)
    measure(f"flowcharts {split}, pen ink", flowcharts(split, step), 8)
    measure(f"flowcharts {split}, photographed", flowcharts(split, step, photographed=True), 8)
    measure(f"bpmn {split}", bpmn(split, step), 18)
    measure(f"bpmn {split}, earlier pages confirmed", bpmn(split, step), 18, learning=True)


if __name__ == "__main__":
    main()
