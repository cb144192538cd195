"""A dataset's classes on their way between files and a project."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

from inkapp.geometry import Skeleton
from inkapp.ink.diagram.parts import Role
from inkapp.project.attributes import Attribute
from inkapp.project.objects import SourceFields


class Vacancy(NamedTuple):
    """The place of a class that is gone. Its `source` may hold an id that is not free either."""

    source: SourceFields


Slot = str | Vacancy


class ClassList(tuple[str, ...]):
    """The names of a dataset's classes in order, with what else its files say of them and of it.

    Attributes:
        skeletons: By class name, for the classes that have one.
        sources: Likewise.
        geometries: Likewise, where the files state one. See `class_geometry`.
        attributes: Likewise, for the classes that define any.
        roles: Likewise, for those whose part in a diagram was chosen.
        fixed: Names whose places are ids that the user fixed, in spite of any in their `sources`.
        dataset_source: Each format's value is a mapping, so that several datasets can be united.
        vacant: Names that only fill the places of classes that are gone, so that no id shifts.
        unlisted: Names that only objects have, and no table of the dataset's own.
    """

    skeletons: Mapping[str, Skeleton]
    sources: Mapping[str, SourceFields]
    geometries: Mapping[str, str]
    dataset_source: Mapping[str, Mapping[str, Any]]
    attributes: Mapping[str, Sequence[Attribute]]
    roles: Mapping[str, Role]
    fixed: frozenset[str]
    vacant: frozenset[str]
    unlisted: frozenset[str]

    def __new__(
        cls,
        names: Iterable[str] = (),
        *,
        skeletons: Mapping[str, Skeleton] | None = None,
        sources: Mapping[str, SourceFields] | None = None,
        geometries: Mapping[str, str] | None = None,
        dataset_source: Mapping[str, Mapping[str, Any]] | None = None,
        attributes: Mapping[str, Sequence[Attribute]] | None = None,
        roles: Mapping[str, Role] | None = None,
        fixed: Iterable[str] = (),
        vacant: Iterable[str] = (),
        unlisted: Iterable[str] = (),
    ) -> Self:
        made = super().__new__(cls, names)
        made.skeletons, made.sources = skeletons or {}, sources or {}
        made.dataset_source, made.vacant = dataset_source or {}, frozenset(vacant)
        made.unlisted, made.geometries = frozenset(unlisted), geometries or {}
        made.attributes, made.roles, made.fixed = attributes or {}, roles or {}, frozenset(fixed)
        return made

    @classmethod
    def of(cls, names: Iterable[str]) -> "ClassList":
        """Take plain names, or a list as it is."""
        return names if isinstance(names, ClassList) else cls(names)

    @classmethod
    def united(cls, lists: Iterable[Iterable[str]]) -> Self:
        """List each name once. Skeletons are joined, and in all else the first list wins."""
        given = [*map(cls.of, lists)]
        return cls(
            dict.fromkeys(name for each in given for name in each),
            skeletons=_joined(pair for each in given for pair in each.skeletons.items()),
            sources=_united(pair for each in given for pair in each.sources.items()),
            geometries=dict(pair for each in reversed(given) for pair in each.geometries.items()),
            attributes=dict(pair for each in reversed(given) for pair in each.attributes.items()),
            roles=dict(pair for each in reversed(given) for pair in each.roles.items()),
            fixed=(name for each in given for name in each.fixed),
            dataset_source=_united(pair for each in given for pair in each.dataset_source.items()),
        )

    def with_names(self, names: Iterable[str]) -> Self:
        """List other classes, and keep what is known of them and of the dataset."""
        return type(self)(names, **vars(self))

    def brought(self, *, accepted: bool) -> Self:
        """Return what a picture adds to a project. Suggestions add only their dataset's table."""
        if accepted or not self.unlisted:
            return self
        return self.with_names(name for name in self if name not in self.unlisted)

    def with_slots(self, slots: Sequence[Slot]) -> Self:
        """Do likewise, and fill each vacancy that comes before a class with a name of its own."""
        taken = {each: index for index, each in enumerate(slots) if isinstance(each, str)}
        fillers = (name for n in count(1) if (name := f"unused-{n}") not in taken)
        kept = slots[: max(taken.values(), default=-1) + 1]
        named = {each if isinstance(each, str) else next(fillers): each for each in kept}
        vacant = {name: each.source for name, each in named.items() if isinstance(each, Vacancy)}
        made = self.with_names(named)
        made.vacant, made.sources = frozenset(vacant), {**self.sources, **vacant}
        return made

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Give each class its new name. Of several that get one name, the first stands for all."""
        skeletons, sources, stated = self.skeletons, self.sources, self.geometries
        return type(self)(
            dict.fromkeys(names[name] for name in self),
            skeletons=_joined((names[name], skeletons[name]) for name in self if name in skeletons),
            sources=_united((names[name], sources[name]) for name in self if name in sources),
            geometries={names[name]: stated[name] for name in reversed(self) if name in stated},
            attributes={
                names[n]: self.attributes[n] for n in reversed(self) if n in self.attributes
            },
            roles={names[name]: self.roles[name] for name in reversed(self) if name in self.roles},
            dataset_source=self.dataset_source,
        )


def _joined(pairs: Iterable[tuple[str, Skeleton]]) -> dict[str, Skeleton]:
    joined: dict[str, Skeleton] = {}
    for name, skeleton in pairs:
        joined[name] = joined.get(name, skeleton) | skeleton
    return joined


def _united(pairs: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, dict[str, Any]]:
    united: dict[str, dict[str, Any]] = {}
    for name, fields in pairs:
        for key, value in fields.items():
            united.setdefault(name, {}).setdefault(key, value)
    return united
