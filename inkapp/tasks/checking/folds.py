"""Dealing items into folds, so that each class is both learned and tested."""

from collections import Counter
from collections.abc import Collection, Mapping

Holdings = Mapping[int, Collection[str]]
"""The classes of each item."""

FEWEST_HOLDERS = 5


def deal(holdings: Holdings, count: int) -> list[list[int]]:
    """Give each item to the fold that most lacks its classes, the rarest classes first."""
    holders = _holders(holdings)
    folds: dict[int, int] = {}
    held, sizes = [Counter[str]() for _ in range(count)], [0] * count

    def place(item: int) -> None:
        names = sorted(holdings[item], key=lambda name: (holders[name], name))

        def crowding(fold: int) -> tuple[float, int, int]:
            lack = sum(1 / holders[name] for name in names if not held[fold][name])
            return -lack, held[fold][names[0]] if names else 0, sizes[fold]

        folds[item] = fold = min(range(count), key=crowding)
        held[fold].update(names)
        sizes[fold] += 1

    for item in _rarest_first(holdings):
        place(item)
    return [sorted(item for item in folds if folds[item] == fold) for fold in range(count)]


def sample(holdings: Holdings, most: int) -> list[int]:
    """Choose about `most` items, evenly, or more if it takes more to have a few of every class."""
    items, held, chosen = sorted(holdings), Counter[str](), set()
    for item in _rarest_first(holdings):
        if any(held[name] < FEWEST_HOLDERS for name in holdings[item]):
            chosen.add(item)
            held.update(holdings[item])
    rest = [item for item in items if item not in chosen]
    wanted = min(most - len(chosen), len(rest))
    return sorted(chosen | {rest[n * len(rest) // wanted] for n in range(wanted)})


def _holders(holdings: Holdings) -> Counter[str]:
    return Counter(name for names in holdings.values() for name in names)


def _rarest_first(holdings: Holdings) -> list[int]:
    """Items with no class come last."""
    holders, last = _holders(holdings), [len(holdings) + 1]
    return sorted(holdings, key=lambda item: sorted(holders[n] for n in holdings[item]) + last)
