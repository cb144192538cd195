import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path, PurePath

from inkapp.tasks.batch import parallel
from inkapp.tasks.batch.conversion import output_names
from inkapp.tasks.batch.running import Source


def names_for(*pages):
    sources = [Source(PurePath(name), Path(name), lambda: None, page) for name, page in pages]
    return [str(name) for name in output_names(sources, ".inkml")]


def test_pages_count_up_around_a_file_that_has_such_a_name():
    names = names_for(*(("a.ndjson", page) for page in range(10_000)), ("a-3.inkml", 0))
    assert names[:3] == ["a.inkml", "a-2.inkml", "a-4.inkml"]
    assert names[-2:] == ["a-10001.inkml", "a-3.inkml"]


def test_names_that_macos_takes_for_the_same_are_kept_apart():
    assert names_for(("\xc9.inkml", 0), ("e\u0301.inkml", 0))[1] == "e\u0301-2.inkml"


def test_reading_does_not_run_far_ahead_of_keeping():
    read = []
    reads = [lambda number=number: read.append(number) or number for number in range(1000)]
    with closing(parallel.spread(str, reads, holds_gil=False)) as results:
        for number, result in enumerate(results):
            assert result == str(number)
            assert len(read) <= number + parallel.LEAST_ROUND
    assert len(read) == len(reads)


def test_a_batch_that_turns_slow_moves_to_threads_and_keeps_its_order():
    def read(number):
        time.sleep(2 * parallel.WARM_UP_SECONDS if number == 3 else 0)
        return number, threading.current_thread()

    reads = [partial(read, number) for number in range(100)]
    numbers, threads = zip(*parallel.spread(tuple, reads, holds_gil=False), strict=True)
    assert numbers == tuple(range(100))
    assert threads[0] is threading.current_thread()
    assert threading.current_thread() not in threads[4:]
