import pytest

from inkapp.tasks.teams.handing_out import deal


@pytest.mark.parametrize("people", [2, 3, 5])
@pytest.mark.parametrize("overlap", [0, 0.1, 0.5, 1])
@pytest.mark.parametrize("count", [10, 31, 100])
def test_shares_are_even(people, overlap, count):
    shares = [[i for (i,) in s] for s in deal([[i] for i in range(count)], people, overlap)]
    sizes = [len({*each}) for each in shares]
    assert sum(sizes) == sum(map(len, shares)) == count + round(overlap * count)
    assert {i for each in shares for i in each} == {*range(count)}
    assert max(sizes) - min(sizes) <= 1
