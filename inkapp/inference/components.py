"""Connected components, by union-find."""

import numpy as np

from inkapp.arrays import Ints
from inkapp.compiled import inlined, kernel


@inlined
def find_root(parent: Ints, node: int) -> int:
    """Follow `parent` to the node that is its own parent, halving the path on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def components(count: int, edges: Ints) -> Ints:
    """Number each node's component from 0, in order of the components' first nodes."""
    parent = np.arange(count)
    for edge in range(len(edges)):
        a, b = find_root(parent, edges[edge, 0]), find_root(parent, edges[edge, 1])
        parent[max(a, b)] = min(a, b)
    number = np.empty(count, np.int64)
    found = 0
    for node in range(count):
        root = find_root(parent, node)
        if root == node:
            number[node] = found
            found += 1
        else:
            number[node] = number[root]
    return number
