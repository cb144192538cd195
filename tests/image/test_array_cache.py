import os

import numpy as np

from inkapp.image.array_cache import ArrayCache


def fetch(cache, source, fresh, maker="model"):
    """Return `fresh` if the cache had to compute, or else what it kept."""
    return cache.fetch(maker, np.array(source), lambda: [np.full(1000, fresh, np.uint8)])[0][0]


def test_an_entry_belongs_to_its_maker_and_source(tmp_path):
    cache = ArrayCache(tmp_path / "new")
    assert fetch(cache, [1, 2], 1) == fetch(cache, [1, 2], 2) == 1
    assert fetch(cache, [[1], [2]], 3) == 3
    assert fetch(cache, [1, 2], 4, maker="other") == 4


def test_the_entry_used_longest_ago_goes_first(tmp_path):
    cache = ArrayCache(tmp_path, limit=3000)
    for source in (1, 2, 1, 3):
        fetch(cache, source, source)
        for path in tmp_path.iterdir():
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 3000
    assert [fetch(cache, source, 9) for source in (1, 3, 2)] == [1, 3, 9]


def test_a_damaged_entry_is_replaced(tmp_path):
    cache = ArrayCache(tmp_path)
    fetch(cache, 1, 1)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:500])
    assert fetch(cache, 1, 2) == fetch(cache, 1, 3) == 2


def test_a_folder_that_cannot_be_written_is_only_a_warning(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert fetch(ArrayCache(tmp_path / "file"), 1, 5) == 5
    assert "Cannot cache" in caplog.text
