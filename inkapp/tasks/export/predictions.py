"""A model's output in any export format.

An export needs all its labels before it writes any. So each prediction first goes to a file of its
own in a hidden folder, which keeps it out of memory and lets a later run skip it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.formats.files import read_bytes
from inkapp.formats.ink.files import read_ink_labels
from inkapp.formats.table import Family, format_named
from inkapp.geometry import Bounds
from inkapp.progress import Progress, stage
from inkapp.project.attributes import Value
from inkapp.project.class_list import ClassList
from inkapp.project.objects import Origin, PictureObject, State, Traits
from inkapp.project.store.shapes import Encoded, decode_shape, encode_shape
from inkapp.tasks.batch.conversion import Conversion, Output
from inkapp.tasks.batch.running import Report, Source
from inkapp.tasks.datasets.dataset import Dataset
from inkapp.tasks.datasets.inputs import failing
from inkapp.tasks.datasets.photographs import masked_photograph
from inkapp.tasks.export.folder import ExportFolder
from inkapp.tasks.export.job import Export

PREDICTIONS = ".inkapp-predictions"

PACKED = ".msgpack"
"""The suffix of a picture's `packed` suggestions. Those of a drawing are kept as InkML."""

_PREDICTING = 0.9
"""Its share of the time."""


class _Packed(NamedTuple):
    """A picture's frame, each suggestion's class, confidence and shape, and their attributes."""

    frame: Bounds
    objects: list[tuple[str, float, Encoded]]
    attributes: Sequence[tuple[tuple[str, Value], ...]]


def packed(labels: PictureLabels) -> bytes:
    objects = [(o.class_name, float(o.confidence), encode_shape(o.shape)) for o in labels.objects]
    attributes = [each.traits.attributes for each in labels.objects]
    return msgspec.msgpack.encode(_Packed(labels.frame, objects, attributes))


@dataclass(frozen=True)
class PredictionExport:
    """A command that exports what it predicts, as suggestions.

    Attributes:
        conversion: Makes InkML of each source, or its `packed` suggestions.
        inputs: As the user gave them. A folder takes the export of only one list of inputs.
        classes: Those that the model can suggest in pictures.
        is_tracing: Whether the ink lies on the sources, which a format of pictures then gets.
    """

    conversion: Conversion[Any]
    format_name: str
    inputs: Sequence[Path]
    classes: Iterable[str] = ()
    is_tracing: bool = False

    def run(
        self,
        sources: Sequence[Source[Any]],
        searched: Sequence[Path],
        output: Path,
        progress: Progress,
    ) -> Report:
        """Do as `Conversion.run` does."""
        export = Export(self.format_name, output, unreviewed=True)
        file_format, command = format_named(self.format_name), self.conversion.command
        # First, so that a folder is refused before the model has done any work.
        folder = ExportFolder(output, file_format, self.inputs, sources, command)
        outputs: list[Output] = []
        conversion = replace(self.conversion, finish=lambda _, made: outputs.extend(made))
        predicting = stage(progress, 0, _PREDICTING)
        report = conversion.run(sources, searched, output / PREDICTIONS, predicting)
        files = {each.source: output / PREDICTIONS / each.name for each in outputs}
        dataset = self._dataset(sources, files, report.problems)
        exported = export.into(folder, dataset, stage(progress, _PREDICTING, 1))
        return replace(exported, noun=report.noun, fresh=min(report.fresh, exported.done))

    def _dataset(
        self,
        sources: Sequence[Source[Any]],
        files: dict[Source[Any], Path],
        problems: Sequence[str],
    ) -> Dataset:
        """A source with no file fails again for the same reason, so the export accounts for it."""
        reasons, is_ink = iter(problems), self.conversion.suffix != PACKED
        read = read_ink_labels if is_ink else _read_packed
        predicted: list[Source[Any]] = [
            each.reading(partial(read, files[each]) if each in files else failing(next(reasons)))
            for each in sources
        ]
        if self.is_tracing and format_named(self.format_name).family is Family.PICTURES:
            predicted, is_ink = [each.reading(partial(_masked, each)) for each in predicted], False
        drawings, pictures = (predicted, []) if is_ink else ([], predicted)
        classes = ClassList.of(self.classes)
        return Dataset(self.inputs[0], drawings, pictures, classes).with_subsets()


def _masked(tracing: Source[InkLabels]) -> PictureLabels | None:
    assert tracing.path is not None
    ink = tracing.read()
    return masked_photograph(tracing.path, tracing.page, ink) if ink else None


def _read_packed(path: Path) -> PictureLabels:
    frame, objects, attributes = msgspec.msgpack.decode(read_bytes(path), type=_Packed)
    suggestions = (
        PictureObject(
            name,
            decode_shape(*shape),
            origin=Origin.MODEL,
            traits=Traits(attributes=own),
            confidence=confidence,
            state=State.SUGGESTED,
        )
        for (name, confidence, shape), own in zip(objects, attributes, strict=True)
    )
    return PictureLabels(frame, tuple(suggestions), accepted=False)
