"""Dealing groups of items into subsets of given shares.

A lot drawn from its key sends each group to a subset, whatever other groups there are. Then as few
as possible are moved, those whose lot was closest first, until the subsets have their shares and
each has every class. So more groups change little. Those of a later wave move an earlier one only
if that is needed to come near the shares, or to bring a class to a subset.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate, chain, groupby, islice
from typing import NamedTuple

_ALL = None
"""Stands among the classes for all items."""

_MOST_TRIED = 8
"""Groups that are tried, to bring a class to a subset that lacks it."""

Class = str | None


class _Slack(NamedTuple):
    """A distance from a share that a subset must stay below: in items, or as a part of them all."""

    items: float
    part: float


_CLOSE, _LOOSE, _OF_A_CLASS = _Slack(1, 0.005), _Slack(2, 0.02), _Slack(2, 0.05)


@dataclass(frozen=True, eq=False)
class Group:
    """Items that go to one subset.

    Attributes:
        classes: How many of its items have each class.
        wave: Groups are dealt in the order of their waves.
        home: A subset to start from, instead of the one that its lot gives.
    """

    key: str
    size: int
    classes: Mapping[str, int]
    wave: int = 0
    home: str = ""


def deal(
    groups: Sequence[Group],
    shares: Mapping[str, float],
    seed: int = 0,
    settled: Iterable[tuple[Group, str]] = (),
) -> list[str]:
    """Give each group a subset. The `settled` ones count towards the shares, and stay.

    A class that cannot be in every subset is in the first. Subsets must have a share above 0.
    """
    table = _Table(shares, seed)
    for group, subset in settled:
        table.put(group, subset)
    ordered = sorted(groups, key=lambda group: group.wave)
    for _, wave in groupby(ordered, lambda group: group.wave):
        table.add([*wave])
    table.balance(groups, _ALL, _LOOSE)
    table.cover(groups)
    return [table.places[group] for group in groups]


class _Table:
    """The subsets of the groups dealt so far, with their counts of items by class."""

    def __init__(self, shares: Mapping[str, float], seed: int) -> None:
        self.places: dict[Group, str] = {}
        self._shares = {name: share / sum(shares.values()) for name, share in shares.items()}
        self._ends = list(accumulate(self._shares.values()))
        self._seed = seed
        self._lots: dict[Group, float] = {}
        self._counts = defaultdict[Class, Counter[str]](Counter)

    def put(self, group: Group, subset: str) -> None:
        old, self.places[group] = self.places.get(group), subset
        for name, count in _contents(group):
            self._counts[name][subset] += count
            if old:
                self._counts[name][old] -= count

    def add(self, wave: Sequence[Group]) -> None:
        for group in wave:
            digest = sha256(ascii((self._seed, group.key)).encode()).digest()
            self._lots[group] = lot = int.from_bytes(digest[:6]) / 2**48
            drawn = [*self._shares][bisect(self._ends[:-1], lot)]
            self.put(group, group.home if group.home in self._shares else drawn)
        strata = defaultdict(list)
        for group in wave:
            if group.classes and not group.home:
                strata[min(group.classes, key=self._rarity)].append(group)
        for name in sorted(strata, key=self._rarity):
            self.balance(strata[name], name, _OF_A_CLASS)
        self.balance(wave, _ALL, _CLOSE)
        self.cover(wave)

    def balance(self, groups: Sequence[Group], name: Class, slack: _Slack) -> None:
        """Move groups from the fullest subset to the emptiest, while that brings them closer."""
        queues: dict[tuple[str, str], Iterator[Group]] = {}
        while self._error(name) >= self._allowed(name, slack):
            excess = self._excess(name)
            under, *_, over = sorted(excess, key=excess.__getitem__)
            if (over, under) not in queues:
                queues[over, under] = iter(self._nearest(groups, under))
            gap = excess[over] - excess[under]
            fitting = (
                group
                for group in queues[over, under]
                if self.places[group] == over
                and (group.size if name is _ALL else group.classes[name]) < gap
            )
            if (group := next(fitting, None)) is None:
                return
            self.put(group, under)

    def cover(self, groups: Sequence[Group]) -> None:
        """Bring each class to each subset that lacks it, as far as the shares allow."""
        if all(self.places[group] == group.home for group in groups):
            return  # A split that met its shares as it came is left alone.
        having = defaultdict[Class, list[Group]](list)
        for group in groups:
            for name, _ in _contents(group):
                having[name].append(group)
        for name in sorted(having, key=lambda name: (name is not _ALL, self._rarity(name))):
            for subset in self._shares:
                if not self._counts[name][subset]:
                    self._bring(name, subset, having[name], groups)

    def _bring(
        self, name: Class, subset: str, having: Sequence[Group], groups: Sequence[Group]
    ) -> None:
        """Move in a group with the class, and in its place move out another if need be."""
        is_first = subset == next(iter(self._shares))
        error = self._error(_ALL)
        ranked = sorted(self._nearest(having, subset), key=lambda group: group.size)
        spare = (each for each in ranked if self._is_spare(each, [name] * is_first))
        # Rather than leave a subset empty, let another lose a class.
        needed = (each for each in ranked if name is _ALL and self._is_spare(each, [*each.classes]))
        for group in islice(chain(spare, needed), _MOST_TRIED):
            origin = self.places[group]
            self.put(group, subset)
            if self._error(_ALL) <= error or self._error(_ALL) < self._allowed(_ALL, _CLOSE):
                return
            others = (each for each in groups if self.places[each] == subset)
            fitting = (each for each in others if each.size < 2 * group.size)
            if returning := self._nearest(filter(self._is_spare, fitting), origin):
                self.put(returning[0], origin)
            is_close = self._error(_ALL) <= error or self._error(_ALL) < self._allowed(_ALL, _LOOSE)
            if is_close or is_first or name is _ALL:
                return
            for each in returning[:1]:
                self.put(each, subset)
            self.put(group, origin)

    def _is_spare(self, group: Group, but: Sequence[Class] = ()) -> bool:
        """Tell whether its subset would still have each of its classes without it."""
        subset = self.places[group]
        return all(
            self._counts[name][subset] > n for name, n in _contents(group) if name not in but
        )

    def _nearest(self, groups: Iterable[Group], subset: str) -> list[Group]:
        """Sort groups by how narrowly their lots missed a subset, around a circle."""
        middle = self._ends[[*self._shares].index(subset)] - self._shares[subset] / 2
        return sorted(groups, key=lambda group: abs((self._lots[group] - middle + 0.5) % 1 - 0.5))

    def _rarity(self, name: Class) -> tuple[int, str]:
        return self._counts[name].total(), name or ""

    def _excess(self, name: Class) -> dict[str, float]:
        counts = self._counts[name]
        total = sum(counts[subset] for subset in self._shares)
        return {each: round(counts[each] - total * part, 6) for each, part in self._shares.items()}

    def _error(self, name: Class) -> float:
        return max(map(abs, self._excess(name).values()))

    def _allowed(self, name: Class, slack: _Slack) -> float:
        return max(slack.items, slack.part * self._counts[name].total())


def _contents(group: Group) -> list[tuple[Class, int]]:
    return [(_ALL, group.size), *group.classes.items()]
