"""What all benchmarks share: the data's place, a stopwatch and the printed row."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from inkapp.arrays import Bools, Floats

DATA = Path(__file__).parents[2] / "shared" / "data"


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """Return the shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def calibration_error(said: Floats, right: Bools) -> float:
    """Return the mean gap between confidence and the share that is right, over ten bins."""
    return float(abs(np.bincount((10 * said).astype(int), said - right)).sum() / len(said))


def show(
    name: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
) -> None:
    """Print a figure, and whether it meets the target of at `least` or at `most`."""
    target = ""
    if least is not None:
        target = f"at least {least:g}: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        target = f"at most {most:g}: {'met' if value <= most else 'MISSED'}"
    print(f"{name:<62}{value:>10.4g} {unit:<6}{target}", flush=True)
