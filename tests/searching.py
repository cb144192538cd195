"""Reading what a search has found."""

from collections import Counter


def by_class(found):
    return Counter(found.names[code] for code in found.records["class"].tolist())
