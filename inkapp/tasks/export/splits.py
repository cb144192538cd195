"""Which subset each item of an export goes to, and which items stay together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePath

from inkapp.formats.subsets import SUBSETS, TRAIN, VAL
from inkapp.tasks.export.dealing import Group, deal

HOLD_OUT = {TRAIN: 9, VAL: 1}
"""The shares of the training items, where a format needs a `val` and there is none."""

_COLLECTIONS = (".ndjson", ".jsonl")
"""Unlike a notebook's pages, the lines of these have nothing to do with each other."""

_MOST_OF_A_CLASS = 0.8
"""A folder that has this much of the items of its usual class is that class's folder."""


@dataclass(frozen=True)
class Split:
    """A division into train, val and perhaps test, whose sizes are in proportion to `shares`.

    Attributes:
        seed: With 0, items that have a subset stay in it as far as the shares allow.
        by_item: Whether to part the items of a writer, a subfolder or a file.
    """

    shares: tuple[float, ...]
    seed: int = 0
    by_item: bool = False

    @property
    def subsets(self) -> dict[str, float]:
        return {name: share for name, share in zip(SUBSETS, self.shares, strict=False) if share}


@dataclass(frozen=True)
class Member:
    """An item, as far as a split is concerned.

    Attributes:
        name: Without the folder of its `subset`.
        subset: The one that it came with, if any.
        arrival: Its place in the order in which items joined the dataset. 0 if that is unknown.
    """

    name: PurePath
    page: int = 0
    classes: frozenset[str] = frozenset()
    writer: str | None = None
    subset: str = ""
    arrival: int = 0

    @property
    def key(self) -> str:
        return sha256(ascii((self.subset, self.name.parts, self.page)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Assignment:
    """The subset of each member, in order.

    Attributes:
        dealt: Those that did not come with the items, by each one's key and by its content.
        new: How many items were added to the dataset's own subsets.
        held_out: How many were taken out of training, to make a `val`.
    """

    subsets: Sequence[str]
    dealt: Mapping[str, str] = field(default_factory=dict)
    new: int = 0
    held_out: int = 0


def assign(
    members: Sequence[Member],
    contents: Callable[[], Sequence[str]],
    split: Split | None = None,
    earlier: Mapping[str, str] | None = None,
    *,
    needs_val: bool = False,
) -> Assignment:
    """Keep the members' subsets, or else follow `split`.

    Args:
        contents: Digests each member's pixels or strokes. It is called only if any must be dealt.
        earlier: What was `dealt` last time. That stands.
    """
    subsets = ["" if split else each.subset for each in members]
    own = Counter(subsets)
    shares = split.subsets if split else {name: own[name] for name in SUBSETS if own[name]}
    must_deal = bool(shares and own[""])
    if not (must_deal or (needs_val and not own[VAL])):
        return Assignment(subsets)
    dealer = _Dealer(members, contents(), split or Split(()), earlier or {})
    if must_deal:
        subsets = dealer.fill(subsets, shares, by_item=dealer.split.by_item)
    held_out = 0
    if needs_val and VAL not in subsets:
        subsets = dealer.hold_out(subsets)
        held_out = subsets.count(VAL)
    dealt = {
        key: subset
        for each, content, subset in zip(members, dealer.contents, subsets, strict=True)
        for key in (each.key, content)
    }
    return Assignment(subsets, dealt, own[""] if must_deal and not split else 0, held_out)


@dataclass(frozen=True)
class _Dealer:
    """The members of one export, with what decides their subsets."""

    members: Sequence[Member]
    contents: Sequence[str]
    split: Split
    earlier: Mapping[str, str]

    def hold_out(self, subsets: Sequence[str]) -> list[str]:
        """Part a writer's items only if nothing else gives a `val`."""
        training = ["" if each == TRAIN else each for each in subsets]
        held = self.fill(training, HOLD_OUT, by_item=self.split.by_item)
        return held if VAL in held else self.fill(training, HOLD_OUT, by_item=True)

    def fill(self, given: Sequence[str], shares: Mapping[str, float], by_item: bool) -> list[str]:
        """Give a subset to each member that has none. One that is tied to another follows it."""
        subsets = [each or self._recalled(index, shares) for index, each in enumerate(given)]
        ties = self._ties(given, shares, by_item)
        places = defaultdict[Hashable, set[str]](set)
        for own, subset in zip(ties, subsets, strict=True):
            for tie in own if subset in shares else ():
                places[tie].add(subset)
        # A writer or folder that already spans subsets has nothing left to keep together.
        free = {
            index: [tie for tie in ties[index] if len(places[tie]) < 2]
            for index, subset in enumerate(subsets)
            if not subset
        }
        loose = []
        for tied in _connected(free):
            if taken := {each for index in tied for tie in free[index] for each in places[tie]}:
                _put(subsets, tied, min(taken, key=SUBSETS.index))
            else:
                loose.append(tied)
        settled = [(self._group([n]), each) for n, each in enumerate(subsets) if each in shares]
        dealt = deal([*map(self._group, loose)], shares, self.split.seed, settled)
        for tied, subset in zip(loose, dealt, strict=True):
            _put(subsets, tied, subset)
        return subsets

    def _ties(
        self, given: Sequence[str], shares: Mapping[str, float], by_item: bool
    ) -> list[list[Hashable]]:
        """List for each member what it shares with those that must stay with it."""
        ties: list[list[Hashable]] = [[content] for content in self.contents]
        if by_item:
            return ties
        pairs = zip(self.members, given, strict=True)
        folders = _folders_to_keep(
            [each for each, own in pairs if not (own or each.writer)], shares
        )
        for own, each in zip(ties, self.members, strict=True):
            if each.writer:
                own.append(("writer", each.writer))
            elif each.name.parent in folders:
                own.append(each.name.parent)
            elif each.name.suffix.lower() not in _COLLECTIONS:
                own.append((each.subset, each.name))
        return ties

    def _recalled(self, index: int, shares: Mapping[str, float]) -> str:
        subset = self.earlier.get(self.contents[index]) or self.earlier.get(self.members[index].key)
        if subset == VAL and VAL not in shares:  # It was held out.
            subset = TRAIN
        return subset if subset and subset in shares else ""

    def _group(self, indices: Sequence[int]) -> Group:
        members = [self.members[index] for index in indices]
        first = members[0]
        home = first.subset if self.split.shares and not self.split.seed else ""
        classes = Counter(name for each in members for name in sorted(each.classes))
        wave = 0 if home else min(each.arrival for each in members)
        return Group(first.writer or first.key, len(members), classes, wave, home)


def _put(subsets: list[str], indices: Iterable[int], subset: str) -> None:
    for index in indices:
        subsets[index] = subset


def _connected(ties: Mapping[int, Sequence[Hashable]]) -> Iterator[list[int]]:
    """Yield the members that ties join, directly or through others."""
    having = defaultdict(list)
    for index, own in ties.items():
        for tie in own:
            having[tie].append(index)
    seen: set[int] = set()
    for start in ties:
        tied, waiting = [], [start]
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                tied.append(index)
                waiting += (other for tie in ties[index] for other in having.pop(tie, ()))
        if tied:
            yield sorted(tied)


def _folders_to_keep(members: Sequence[Member], shares: Mapping[str, float]) -> set[PurePath]:
    """Find the folders that stand for an occasion, such as a video, and that a subset can take."""
    contents = defaultdict(list)
    for each in members:
        contents[each.name.parent].append(each)
    totals = Counter(name for each in members for name in each.classes)
    room = len(members) * max(shares.values()) / sum(shares.values())
    kept = {
        folder
        for folder, own in contents.items()
        if folder.name and len(own) <= room and not _is_of_a_class(folder, own, totals)
    }
    return kept if len(contents) >= len(shares) else set()


def _is_of_a_class(folder: PurePath, members: Sequence[Member], totals: Counter[str]) -> bool:
    counts = Counter(name for each in members for name in each.classes)
    return any(
        count >= _MOST_OF_A_CLASS * totals[name] or name.casefold() == folder.name.casefold()
        for name, count in counts.items()
        if 2 * count > len(members)
    )
