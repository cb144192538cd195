"""Photographed sketches, from pixels to symbols, links and words.

python -m benchmarks.tracing [flowcharts] [bpmn] [speed]
"""

import json
import resource
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.figures import DATA, seconds, show
from benchmarks.words import letters_wrong, turn_reader_on
from inkapp.formats.ink.files import read_ink_labels
from inkapp.formats.pictures import read_picture
from inkapp.ink.diagram.parts import LinkKind, Role, default_role
from inkapp.ink.diagram.samples import runs_of
from inkapp.ink.strokes import Drawing
from inkapp.ink.tracing.boxes import BoxedSymbol
from inkapp.ink.tracing.measures import match_sketch
from inkapp.models.estimator import FitOptions
from inkapp.models.predictor import load_model
from inkapp.project.models import ModelRole
from inkapp.tasks.batch.suggestions import suggested_ink
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.datasets.sketches import sketches_of
from inkapp.tasks.reading import with_ink_read
from inkapp.tasks.tracing import trace, trace_picture
from inkapp.tasks.training import train_to_file
from tools.made_sketches import printed

BPMN = DATA / "sketches" / "bpmn"
PAPERS = "plain", "ruled", "squared"


def report(name, predictor, pages, targets):
    """Take pages of a photograph, its strokes, its true symbols, and the text of each."""
    right = true = suggested = 0
    linked, read = [], []
    for rgb, strokes, truth, texts in pages:
        drawing = Drawing(strokes, tuple(predictor.predict(strokes)))
        found = with_ink_read(suggested_ink(drawing, predictor.model.roles), rgb, ())
        matches = match_sketch(truth, found.diagram, max(rgb.shape))
        right, true = right + len(matches.pairs), true + len(truth)
        suggested += len(found.objects)
        linked += matches.linked
        said = {index: found.objects[own].traits for index, own in matches.pairs.items()}
        read += [(texts[n], each.transcription) for n, each in said.items() if texts[n]]
    figures = {"found": right / true, "precision": right / suggested, "links": np.mean(linked)}
    for (measure, share), least in zip(figures.items(), targets, strict=False):
        show(f"{name}: {measure}", 100 * share, "%", least=least)
    show(f"{name}: letters wrong", letters_wrong(read), "%", most=targets[-1])


def printed_flowcharts(split="val", step=1):
    random = np.random.default_rng(1)
    paths = sorted((DATA / "flowcharts" / split).glob("*.inkml"))[::step]
    for path, paper in zip(paths, cycle(PAPERS)):
        labels = read_ink_labels(path)
        rgb, drawing = printed(labels.drawing, random, paper)
        ends, truth = {(link.symbol, link.kind): link.other for link in labels.links}, []
        for index, symbol in enumerate(drawing.symbols):
            ink, role = np.concatenate(runs_of(drawing, index)), default_role(symbol.class_name)
            source, target = (ends.get((index, end)) for end in (LinkKind.SOURCE, LinkKind.TARGET))
            box = np.append(ink.min(axis=0), ink.max(axis=0))
            truth.append(BoxedSymbol(symbol.class_name, role, box, source=source, target=target))
        texts = [
            each.traits.transcription * (default_role(each.class_name) is Role.TEXT)
            for each in labels.objects
        ]
        yield rgb, trace_picture(rgb), truth, texts


def photographs(folder):
    index = json.loads((folder / "annotations.json").read_text())
    ids = {Path(each["file_name"]).name: each["id"] for each in index["images"]}
    with open_datasets([folder]) as (dataset,):
        for source in sketches_of(dataset):
            sketch, image = source.read(), ids[source.name.name]
            texts = [e.get("text") for e in index["annotations"] if e["image_id"] == image]
            yield read_picture(source.path).rgb, sketch.strokes, sketch.truth, texts


def flowcharts():
    """The built-in model's twin for tracings has not seen `val`."""
    report(
        "flowcharts val, printed", load_model("flowchart"), printed_flowcharts(), (90, 88, 82, 8)
    )


def bpmn():
    with TemporaryDirectory() as folder:
        path, start, spent = Path(folder, "model"), time.perf_counter(), time.process_time()
        train_to_file([BPMN / "train"], path, FitOptions(), role=ModelRole.SYMBOLS)
        show("training on bpmn train", (time.perf_counter() - start) / 60, "min", most=10)
        show("  CPU time", (time.process_time() - spent) / 60, "min")
        show("  memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, "GB", most=4)
        report("bpmn val", load_model(str(path)), photographs(BPMN / "val"), (80, 80, 65, 18))


def speed():
    """A flowchart and a crowded process diagram, enlarged to what a phone takes."""
    pictures = {
        "flowchart": next(printed_flowcharts())[0],
        "process diagram": read_picture(sorted((BPMN / "val/images").iterdir())[20]).rgb,
    }
    predictor = load_model("flowchart")
    for name, rgb in pictures.items():
        zoom = np.sqrt(12e6 / rgb[..., 0].size)
        with TemporaryDirectory() as folder:
            path = Path(folder, "photograph.jpg")
            cv2.imwrite(str(path), cv2.resize(rgb[..., ::-1], None, None, zoom, zoom))
            outputs = (Path(folder, str(run)) for run in range(3))

            def job(path=path, outputs=outputs):
                trace([path], next(outputs), predictor, format_name="drawio")

            show(f"a {name} of 12 megapixels to draw.io with words", seconds(job, 3), "s", most=3)


if __name__ == "__main__":
    turn_reader_on()
    for each in flowcharts, bpmn, speed:
        if each.__name__ in sys.argv[1:] or not sys.argv[1:]:
            each()
