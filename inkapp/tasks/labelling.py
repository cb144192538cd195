"""Labelling files of ink or pictures with a model alone.

Exporting and reading words are slow to import, so that waits until they are asked for.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.formats.archives import unzipped
from inkapp.formats.exchange import PictureLabels, mask_table
from inkapp.formats.masks.objects import suggested_mask
from inkapp.formats.masks.png import MOST_CLASSES
from inkapp.formats.table import Family, format_named
from inkapp.geometry import Bounds
from inkapp.image.labelled import Rgb
from inkapp.ink.diagram.parts import Role, default_role
from inkapp.ink.handwriting.style import NoteStyle, Unit
from inkapp.ink.strokes import Drawing
from inkapp.models.estimator import NO_OPTIONS, PredictOptions
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent
from inkapp.project.class_list import ClassList
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.tasks.batch.conversion import Conversion
from inkapp.tasks.batch.running import Content, Report
from inkapp.tasks.batch.suggestions import mask_lists, suggested_ink
from inkapp.tasks.datasets.inputs import input_pictures, input_sources


def label(
    inputs: Sequence[Path],
    folder: Path,
    predictor: Predictor,
    progress: Progress = silent,
    *,
    format_name: str | None = None,
    threshold: float | None = None,
    notes: str | None = None,
    words: bool = False,
) -> Report:
    """Write into the folder what the window would suggest for each input that the model labels.

    Without a format, that is InkML for a drawing and a mask of class ids for a picture.
    `notes` says that the ink is handwriting, to be grouped into "words" or "lines".
    With `words`, each text of a drawing is read, and each object of a picture.
    """
    if notes:
        predictor = _for_notes(predictor, Unit(notes))
    options = predictor.options_with(threshold)
    if predictor.kind.medium is Kind.INK:
        make = partial(labelled_inkml, predictor, words=words)
        conversion = _prepared(predictor, ".inkml", make, progress, words=words)
        run = conversion.run
        if format_name:
            from inkapp.tasks.export.predictions import PredictionExport

            run = PredictionExport(conversion, format_name, inputs).run
        with unzipped(inputs, progress) as paths:
            return run(input_sources(paths), paths, folder, progress)
    if format_name:
        return _export_pictures(inputs, folder, predictor, options, format_name, words, progress)
    if words:
        raise InkappError("Masks cannot hold words. Add --format coco, or leave out --words.")
    return _write_masks(inputs, folder, predictor, options, progress)


def labelled_inkml(
    predictor: Predictor, drawing: Drawing, photograph: Rgb | None = None, *, words: bool = False
) -> bytes:
    """`words` are read from the `photograph`, if the drawing was traced from one."""
    found = replace(drawing, symbols=tuple(predictor.predict(drawing.strokes)))
    labels = suggested_ink(found, ClassList.of(predictor.suggestible).roles)
    if words:
        from inkapp.tasks.reading import with_ink_read

        notes = predictor.model.notes
        labels = with_ink_read(labels, photograph, [notes.class_name] if notes else [])
    return inkml.serialise_labels(labels)


def _for_notes(predictor: Predictor, unit: Unit) -> Predictor:
    model = predictor.model
    if predictor.kind.medium is not Kind.INK:
        raise InkappError("The model labels pictures, and notes are ink. Leave out --notes.")
    texts = (name for name in model.classes if default_role(name) is Role.TEXT)
    style = NoteStyle(unit, model.notes.class_name if model.notes else next(texts, "text"), True)
    return replace(predictor, model=replace(model, notes=style))


def _export_pictures(
    inputs: Sequence[Path],
    folder: Path,
    predictor: Predictor,
    options: PredictOptions,
    format_name: str,
    words: bool,
    progress: Progress,
) -> Report:
    from inkapp.tasks.export.predictions import PACKED, PredictionExport

    if format_named(format_name).family is not Family.PICTURES:
        raise InkappError(
            f"The model labels pictures, and {format_name} holds ink. Choose a format for pictures."
        )
    make = partial(_packed, predictor, options, words)
    conversion = _prepared(predictor, PACKED, make, progress, options, words=words)
    export = PredictionExport(conversion, format_name, inputs, predictor.suggestible)
    with unzipped(inputs, progress) as paths:
        return export.run(input_pictures(paths), paths, folder, progress)


def _write_masks(
    inputs: Sequence[Path],
    folder: Path,
    predictor: Predictor,
    options: PredictOptions,
    progress: Progress,
) -> Report:
    table = _mask_classes(predictor)
    finish, make = mask_lists(folder, table), partial(_mask, predictor, options, table)
    conversion = replace(_prepared(predictor, ".png", make, progress, options), finish=finish)
    with unzipped(inputs, progress) as paths:
        report = conversion.run(input_pictures(paths), paths, folder, progress)
    if report.done:
        report = replace(report, notes=(*report.notes, _how_to_review(inputs, folder)))
    return report


def _mask_classes(predictor: Predictor) -> tuple[str, ...]:
    """A model of regions has a class for every pixel. A detector leaves a background."""
    classes: tuple[str, ...] = predictor.model.classes
    if predictor.kind.role is not ModelRole.OBJECTS:
        return classes
    if len(table := mask_table(classes)) > MOST_CLASSES:
        raise InkappError(
            f"Masks hold {MOST_CLASSES - 1} classes, but the model has {len(classes):,}. "
            "Add --format coco."
        )
    return table


def _how_to_review(inputs: Sequence[Path], folder: Path) -> str:
    """Unlike labelled ink, a folder of masks has nothing to show if it is opened by itself."""
    if len(inputs) == 1 and inputs[0].is_dir():
        return f"To review them, open {inputs[0]} and import {folder} into it."
    return f"To review them, open the pictures' folder and import {folder} into it."


def _predicted(predictor: Predictor, options: PredictOptions, rgb: Rgb) -> PictureLabels:
    height, width = rgb.shape[:2]
    return PictureLabels(Bounds(0, 0, width, height), tuple(predictor.predict(rgb, options)))


def _packed(predictor: Predictor, options: PredictOptions, words: bool, rgb: Rgb) -> bytes:
    from inkapp.tasks.export.predictions import packed
    from inkapp.tasks.reading import with_picture_read

    labels = _predicted(predictor, options, rgb)
    return packed(with_picture_read(labels, rgb) if words else labels)


def _mask(predictor: Predictor, options: PredictOptions, table: Sequence[str], rgb: Rgb) -> bytes:
    """Large objects go beneath small ones, so that none is hidden whole."""
    labels = _predicted(predictor, options, rgb)
    objects = sorted(labels.objects, key=lambda each: -math.prod(each.shape.bounds.shape))
    return suggested_mask(replace(labels, objects=tuple(objects)), table)


def _prepared(
    predictor: Predictor,
    suffix: str,
    make: Callable[[Content], bytes],
    progress: Progress,
    options: PredictOptions = NO_OPTIONS,
    *,
    words: bool = False,
) -> Conversion[Content]:
    predictor.prepare(progress)
    kind, settings = predictor.kind, predictor.digest() + repr(options.threshold).encode()
    if words:
        from inkapp.tasks.reading import prepare_reader

        settings += prepare_reader(progress)
    return Conversion(
        "label", "Labelling", kind.noun, suffix, make, settings, kind.estimator.holds_gil
    )
