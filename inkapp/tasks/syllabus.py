"""What one role has to learn from a project, where several share its items."""

from functools import cached_property
from zlib import crc32

from inkapp.project.class_geometry import Geometries, role_of
from inkapp.project.items import Kind
from inkapp.project.models import ROLES, Editions, ModelRole
from inkapp.project.project import Project


class Syllabus:
    """A role's share of a project's labels at one moment.

    A role has its own edition of an item that holds another's classes. So when a class changes
    roles, both models learn again the items that hold it, and no others.
    """

    def __init__(self, project: Project, role: ModelRole) -> None:
        self._records, self.role = project.records, role
        self._is_shared = role in ROLES[Kind.IMAGE]
        self.geometries: Geometries = project.geometries() if self._is_shared else {}
        self._own = {name for name, each in self.geometries.items() if role_of(each) is role}

    @property
    def others(self) -> set[str]:
        """The classes that it does not learn."""
        return self.geometries.keys() - self._own

    def editions(self, stored: Editions) -> Editions:
        """Turn the editions of items' labels into the role's own."""
        return {item: edition ^ self._salts.get(item, 0) for item, edition in stored.items()}

    def is_current(self, item: int, edition: int) -> bool:
        """Tell whether an item is still accepted, and in this edition of the role's."""
        return self._records.edition(item) == edition ^ self._salts.get(item, 0)

    def has_labels_in(self, item: int) -> bool:
        if not self._is_shared:
            return True
        return bool(self._own) and not self._own.isdisjoint(self._records.classes_in(item))

    @cached_property
    def _salts(self) -> dict[int, int]:
        held = self._records.holders(self.others) if self._own and self.others else {}
        return {item: crc32(str(sorted(ids)).encode()) for item, ids in held.items()}
