"""Which classes of some datasets' pictures are objects, and which are regions."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from inkapp.errors import InkappError
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.formats.masks.folder import is_mask_folder
from inkapp.progress import Progress
from inkapp.project.class_geometry import REGION, Geometries, geometries_of, role_of
from inkapp.project.class_list import ClassList
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject
from inkapp.project.project import PROJECT_FILE
from inkapp.tasks.batch.running import Source
from inkapp.tasks.datasets.dataset import Dataset


@dataclass(frozen=True)
class ClassRoles:
    """The geometries of the classes that some datasets' pictures have.

    Attributes:
        usual: Regions if there is a mask folder, or else the role that has most of the labels.
    """

    geometries: Geometries
    usual: ModelRole

    @classmethod
    def of(cls, datasets: Sequence[Dataset], progress: Progress) -> Self:
        """Read the labels, but for those of plain mask folders, which are all regions."""
        counts = Counter[str]()
        folders = [each for each in datasets if is_mask_folder(each.path)]
        plain = [each for each in folders if not (each.path / PROJECT_FILE).exists()]
        sources = [source for each in datasets if each not in plain for source in each.pictures]

        def labels() -> Iterator[PictureObject]:
            for each in _objects(sources, progress):
                counts[each.class_name] += 1
                yield each

        found = geometries_of(labels(), ClassList.united(o.classes for o in datasets).geometries)
        geometries = {name: REGION for each in plain for name in each.classes}
        geometries |= {name: found[name] for name in counts if name in found}
        roles = Counter(role_of(found.get(name)) for name in counts.elements())
        is_counted = not folders and roles[ModelRole.OBJECTS] > roles[ModelRole.REGIONS]
        return cls(geometries, ModelRole.OBJECTS if is_counted else ModelRole.REGIONS)

    def others(self, role: ModelRole, known: Collection[str] = ()) -> Geometries:
        """Return the classes that a model in this role leaves alone, unless they are `known` to it.

        If no class is of its role, the user can only mean it for them all.
        """
        others = {name: each for name, each in self.geometries.items() if role_of(each) is not role}
        if len(others) == len(self.geometries):
            return {}
        return {name: each for name, each in others.items() if name not in known}


def for_role(dataset: Dataset, role: ModelRole, others: Geometries) -> Dataset:
    """Leave out of a dataset's pictures the classes that are not a role's."""

    def read(source: Source[PictureLabels]) -> PictureLabels | None:
        labels = source.read()
        return labels and labels.for_role(role, others)

    return replace(
        dataset, pictures=[each.reading(partial(read, each)) for each in dataset.pictures]
    )


def _objects(
    sources: Sequence[Source[PictureLabels]], progress: Progress
) -> Iterator[PictureObject]:
    """A source that cannot be read is reported when it is used."""
    for index, source in enumerate(sources):
        progress(index / len(sources), "Reading")
        with suppress(InkappError):
            if labels := source.read():
                yield from (each for each in labels.objects if each.class_name != BACKGROUND)
