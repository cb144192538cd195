"""The record of every fact that an item has had, which is what two projects merge.

It is a causal-length set: a fact's length counts the times that it came or
went, so it holds while that is odd. Joining takes the greater length of each. That is idempotent,
commutative and associative, which is why merges can be repeated and made in any order.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inkapp.project.items import Status
from inkapp.project.merging.facts import NO_DETAILS, Details, Fact, Facts, Ink, Label, Topic

_ACCEPTED = Fact(Topic.STATUS, "", Status.ACCEPTED.value)


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """What a ledger knows of one fact.

    Attributes:
        fact: None if it no longer holds, and was kept from a colleague.
        parents: The ids of the facts that it replaced, or was preferred to.
        is_own: Whether it was made or chosen here, and did not just come by a merge.
    """

    fact: Fact | None
    length: int
    details: Details = NO_DETAILS
    parents: tuple[str, ...] = ()
    is_own: bool = False

    @property
    def holds(self) -> bool:
        return self.length % 2 == 1


class Opinion(Struct, frozen=True, array_like=True, gc=False, order=True):
    """The ids of the ink and the labels of an accepted page, and when the last was `edited`."""

    edited: str
    facts: tuple[str, ...]


class Ledger(Struct, array_like=True):
    """The facts of one item, or of the classes, by their ids.

    Attributes:
        company: Sets of objects that were on one person's page, and so are distinct.
        shown: The facts of the page, each with those that it stands for.
        subjects: Those of the page's objects, by their lasting ids.
        blobs: The row of each digest in this project, with its geometry or its channels.
        checkpoints: The steps of this project's history after which the item has been looked at.
        opinions: The page as each person left it, to compare them by. No merge goes by these.
    """

    entries: dict[str, Entry] = {}
    company: set[frozenset[str]] = set()
    shown: dict[str, tuple[str, ...]] = {}
    subjects: dict[int, str] = {}
    blobs: dict[str, tuple[int, str]] = {}
    checkpoints: set[int] = set()
    opinions: dict[str, Opinion] = {}

    def encode(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)

    @staticmethod
    def decode(data: bytes) -> "Ledger":
        return _DECODER.decode(zlib.decompress(data))

    def shown_facts(self) -> Facts:
        entries = map(self.entries.__getitem__, self.shown)
        return {each.fact: each.details for each in entries if each.fact}

    def former(self, topic: Topic) -> Facts:
        """Return the facts of a topic that no longer hold."""
        gone = (each for each in self.entries.values() if not each.holds)
        return {each.fact: each.details for each in gone if each.fact and each.fact.topic is topic}

    def ancestors(self, fact_id: str) -> Iterator[str]:
        """Yield the facts that one descends from, nearest first."""
        found = [*self.entries[fact_id].parents]
        for each in found:
            yield each
            found += (parent for parent in self.entries[each].parents if parent not in found)

    def advance(self, facts: Facts) -> None:
        """Record what has been done to the page since it was last looked at."""
        now = {fact.id: fact for fact in facts}
        for fact_id in now.keys() & self.shown.keys():
            if _signs(details := facts[now[fact_id]], (entry := self.entries[fact_id]).details):
                self.entries[fact_id] = replace(entry, details=details)
        if now.keys() == self.shown.keys():
            return
        self._note_opinion(now, facts)
        gone = defaultdict[tuple[Topic, str], list[str]](list)
        for fact_id in [each for each in self.shown if each not in now]:
            if fact := self.entries[fact_id].fact:
                gone[fact.key] += dict.fromkeys((fact_id, *self.shown.pop(fact_id)))
        for ids in gone.values():
            self.retract(ids)
        is_first = not self.entries
        for fact_id, fact in now.items():
            if fact_id not in self.shown:
                if not (is_first or fact.key in gone):
                    self.retract([Fact(*fact.key, None).id])
                self.affirm(fact_id, fact, facts[fact], gone.pop(fact.key, ()))
                self.shown[fact_id] = (fact_id,)
        for ids in gone.values():
            self._note_deletion(ids)
        self._add_company([frozenset(f.subject for f in facts if f.topic is Topic.OBJECT)])

    def affirm(self, fact_id: str, fact: Fact, details: Details, parents: Iterable[str]) -> None:
        """Make a fact hold, as this project's own."""
        old = self.entries.get(fact_id)
        length, before = (old.length | 1, old.parents) if old else (1, ())
        lineage = tuple(each for each in dict.fromkeys((*parents, *before)) if each != fact_id)
        self.entries[fact_id] = Entry(fact, length, details, lineage, True)

    def retract(self, ids: Iterable[str]) -> None:
        for fact_id in ids:
            if (entry := self.entries.get(fact_id)) and entry.holds:
                self.entries[fact_id] = replace(entry, length=entry.length + 1)

    def show(self, fact: Fact, details: Details, covered: tuple[str, ...]) -> None:
        """Note that the page has a fact, which may be a blend of those that it covers."""
        fact_id = fact.id
        self.shown[fact_id] = covered
        entry = self.entries.get(fact_id)
        if entry is None or entry.fact is None:
            self.entries[fact_id] = Entry(fact, entry.length if entry else 0, details, covered)

    def join(self, other: "Ledger") -> bool:
        """Take in what another knows, and tell whether any of that was news."""
        opposed, is_news = {each: self.entries[each] for each in self._opposed(other)}, False
        for fact_id, theirs in other.entries.items():
            mine = self.entries.get(fact_id)
            joined = _joined(mine, theirs) if mine else replace(theirs, is_own=False)
            if joined is not mine:
                self.entries[fact_id] = joined
                is_news = is_news or not mine or mine.length != joined.length or joined.holds
        for fact_id, mine in opposed.items():
            entry, is_own = self.entries[fact_id], mine.holds and mine.is_own
            self.entries[fact_id] = replace(entry, length=entry.length | 1, is_own=is_own)
        return self._add_company(other.company) | self._add_opinions(other.opinions) or is_news

    def overtake(self, shared: "Ledger") -> None:
        """Come after an earlier state of this ledger, of which the history may have no trace.

        Undoing a merge, or reading a source file again, takes work back with no change to count.
        Colleagues have had that work, so what holds now must be the longer.
        """
        gone = defaultdict[tuple[Topic, str], list[str]](list)
        for fact_id, told in shared.entries.items():
            entry = self.entries.setdefault(fact_id, replace(told, length=0))
            if entry.length < told.length:
                length = told.length + (entry.holds != told.holds)
                self.entries[fact_id] = replace(entry, length=length)
                if told.fact and told.holds and not entry.holds:
                    gone[told.fact.key].append(fact_id)
        for fact_id in self.shown if gone else ():
            entry = self.entries[fact_id]
            if entry.fact and (ids := gone.pop(entry.fact.key, None)):
                parents = tuple(dict.fromkeys((*ids, *entry.parents)))
                self.entries[fact_id] = replace(entry, parents=parents)
        for ids in gone.values():
            self._note_deletion(ids)

    def lacks(self, other: "Ledger") -> set[tuple[Topic, str]]:
        """Return the keys of the facts of which another knows more."""
        return {
            theirs.fact.key
            for fact_id, theirs in other.entries.items()
            if theirs.fact and theirs.length > getattr(self.entries.get(fact_id), "length", 0)
        }

    def without(self, keys: Collection[tuple[Topic, str]]) -> "Ledger":
        """Keep only what is known of the other things."""
        known = {i: e for i, e in self.entries.items() if e.fact and e.fact.key not in keys}
        lines = {i: tuple(filter(known.__contains__, e.parents)) for i, e in known.items()}
        return Ledger({i: replace(e, parents=lines[i]) for i, e in known.items()}, blobs=self.blobs)

    def for_colleague(self) -> "Ledger":
        """Keep what the page shows, and of all else only the lengths."""
        shown = {each for covered in self.shown.values() for each in covered}.union(self.shown)

        def told(fact_id: str, entry: Entry) -> Entry:
            if fact_id not in shown:
                return Entry(None, entry.length)
            return replace(entry, details=replace(entry.details, source="{}"), parents=())

        entries = {
            fact_id: told(fact_id, entry)
            for fact_id, entry in self.entries.items()
            if fact_id in shown or not entry.holds
        }
        return Ledger(entries, {*self.company}, {**self.shown}, {**self.subjects})

    def _note_opinion(self, now: Mapping[str, Fact], facts: Facts) -> None:
        """An accepted page is the opinion of whoever made its latest label."""
        labels = {i: facts[f] for i, f in now.items() if getattr(f.value, "is_confirmed", False)}
        if not (labels and _ACCEPTED in facts):
            return
        latest = max(labels, key=lambda each: (labels[each].edited, each not in self.shown))
        edited, author = labels[latest].edited, labels[latest].author
        known = self.opinions.get(author)
        if author and (known is None or latest not in self.shown or edited > known.edited):
            ink = (each for each, fact in now.items() if fact.topic is Topic.INK)
            self.opinions[author] = Opinion(edited, (*ink, *labels))

    def _add_opinions(self, others: Mapping[str, Opinion]) -> bool:
        own = self.opinions
        later = {who: each for who, each in others.items() if who not in own or each > own[who]}
        own |= later
        return bool(later)

    def _note_deletion(self, ids: Collection[str]) -> None:
        """Leave a mark for labels and ink, against which another's edit is a conflict."""
        for fact_id in ids:
            fact = self.entries[fact_id].fact
            value = fact and fact.value
            if fact and (
                isinstance(value, Ink) or (isinstance(value, Label) and value.is_confirmed)
            ):
                mark = Fact(*fact.key, None)
                self.affirm(mark.id, mark, NO_DETAILS, ())

    def _opposed(self, other: "Ledger") -> set[str]:
        """Find the pairs of which each side has just dropped one for the other. Both must stay."""

        def is_dropped(fact_id: str, by: "Ledger", keeper: "Ledger") -> bool:
            lost, kept = by.entries.get(fact_id), keeper.entries.get(fact_id)
            return bool(lost and kept and kept.holds and lost.length == kept.length + 1)

        return {
            each
            for mine, entry in self.entries.items()
            for theirs in entry.parents
            if is_dropped(theirs, self, other)
            and is_dropped(mine, other, self)
            and mine in other.entries[theirs].parents
            for each in (mine, theirs)
        }

    def _add_company(self, sets: Iterable[frozenset[str]]) -> bool:
        new = {s for s in sets if len(s) > 1 and not any(map(s.issubset, self.company))}
        self.company = {s for s in self.company if not any(map(s.issubset, new))} | new
        return bool(new)


def _signs(later: Details, earlier: Details) -> bool:
    """Tell whether a name was put to an edit afterwards."""
    return bool(later.author) and not earlier.author and later.edited == earlier.edited


def _is_first(mine: Details, theirs: Details) -> bool:
    return _signs(mine, theirs) or (mine <= theirs and not _signs(theirs, mine))


def _joined(mine: Entry, theirs: Entry) -> Entry:
    """Of two people who said the same, the user gets the credit, or else the first."""
    if mine.length == theirs.length and mine.parents == theirs.parents and mine.is_own:
        return mine
    if mine.length != theirs.length:
        best = mine if mine.length > theirs.length else replace(theirs, is_own=False)
    elif mine.is_own or not theirs.fact or (mine.fact and _is_first(mine.details, theirs.details)):
        best = mine
    else:
        best = replace(theirs, is_own=False)
    parents = tuple(dict.fromkeys((*mine.parents, *theirs.parents)))
    joined = replace(best, parents=parents)
    if not best.fact:
        known = mine if mine.fact else theirs
        joined = replace(joined, fact=known.fact, details=known.details)
    return mine if joined == mine else joined


_DECODER = msgspec.msgpack.Decoder(Ledger)
