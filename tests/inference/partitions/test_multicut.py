import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from inkapp.inference.graphs import components
from inkapp.inference.partitions.multicut import contract_greedily


def test_many_doubts_outweigh_one_edge():
    edges = np.array([[0, 1], [2, 3], [1, 2], [0, 2], [0, 3]])
    parts = contract_greedily(4, edges, np.array([5, 5, 2, -1.5, -1.5]))
    assert parts[0] == parts[1] != parts[2] == parts[3]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(-4, 4)), max_size=20))
def test_parts_hang_together_and_no_two_gain_by_joining(rows):
    table = np.array(rows, np.int64).reshape(-1, 3)
    edges, gains = table[:, :2], table[:, 2].astype(float)
    parts = contract_greedily(8, edges, gains)
    ends = np.sort(parts[edges], axis=1)
    inside = ends[:, 0] == ends[:, 1]
    assert components(8, edges[inside & (gains > 0)]).max() == parts.max()
    for pair in ends[~inside]:
        assert gains[(ends == pair).all(axis=1)].sum() <= 0
