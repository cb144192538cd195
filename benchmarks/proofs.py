"""Proved pixels and proved optima, beside PyMaxflow's expansion."""

import sys
import time
from dataclasses import replace
from functools import partial

import maxflow
import numpy as np

import inkapp
from benchmarks.figures import seconds, show
from benchmarks.potts_instances import instances

HARD_SECONDS = 10


def timed(job, *arguments, **options):
    start = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - start


def proved(instance, **options):
    labels, took = timed(inkapp.persistent_labels, instance.unary, instance.weight, **options)
    return 100 * np.mean(labels >= 0), took


def solved(instance, **options):
    return timed(inkapp.solve_potts, instance.unary, instance.weight, "exact", **options)


def pymaxflow_seconds(instance):
    pairwise = instance.weight * (1 - np.eye(instance.unary.shape[-1]))
    return seconds(partial(maxflow.fastmin.aexpansion_grid, 1.0 * instance.unary, pairwise))


def photos():
    cases = list(instances("photos/*"))
    for case in cases:  # compiles
        solved(case)
    shares, times = np.transpose([proved(case) for case in cases])
    peer = np.mean([pymaxflow_seconds(case) for case in cases])
    show("photos: proved by Kovtun", np.mean([proved(c, method="kovtun")[0] for c in cases]), "%")
    show("photos: proved by pruning", shares.mean(), "%", least=98)
    show("photos: proved by pruning, worst", shares.min(), "%")
    show("photos: time to prove", times.mean(), "s")
    show("photos: time to prove, over PyMaxflow's expansion", times.mean() / peer, "x", most=4)
    results, times = zip(*map(solved, cases), strict=True)
    optima = sum(
        r.optimal and r.energy <= c.best_energy for r, c in zip(results, cases, strict=True)
    )
    show("photos: proved optimal", optima, "", least=len(cases))
    show("photos: time to the optimum, median", np.median(times), "s", most=2)
    show("photos: time to the optimum, worst", max(times), "s")


def published():
    (snail,), (brain,) = instances("opengm/snail"), instances("hard/brain-9mm")
    show("snail: proved", proved(snail)[0], "%", least=99.9)
    share, took = proved(brain)
    show("brain-9mm: proved", share, "%", least=99.5)
    show("brain-9mm: time to prove", took, "s", most=20)


def hard():
    for case in [*instances("opengm/triplepoint*"), *instances("hard/motorcycle_right")]:
        share, took = proved(case)
        show(f"{case.name}: proved", share, "%")
        show(f"{case.name}: time to prove", took, "s")
        result, took = solved(case, time_limit=HARD_SECONDS)
        show(f"{case.name}: exact, given {HARD_SECONDS} s", took, "s")
        show(f"{case.name}: gap left", 100 * (1 - result.lower_bound / result.energy), "%")


def busy():
    """Smooth the 12-label photographs so hard that Kovtun's method proves little."""
    cases = [replace(c, weight=365) for c in instances("photos/*") if c.unary.shape[-1] == 12]
    shares, times = np.transpose([proved(case) for case in cases])
    alone = np.mean([proved(case, method="kovtun")[0] for case in cases])
    show("weight 365: proved by Kovtun", alone, "%")
    show("weight 365: proved by pruning, worst", shares.min(), "%", least=90)
    show("weight 365: time to prove, worst", times.max(), "s")
    overrun = max(solved(case, time_limit=2)[1] / 2 for case in cases)
    show("weight 365: exact, time over a limit of 2 s, worst", overrun, "x", most=1.1)


if __name__ == "__main__":
    for part in photos, published, hard, busy:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
