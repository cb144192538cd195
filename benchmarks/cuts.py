"""Cuts and moves beside PyMaxflow and GCO. Needs `pip install bkgco scikit-image`."""

import sys
import threading
import time
import tracemalloc
from functools import partial

import bkgco
import maxflow
import numpy as np
from skimage import data, transform

import inkapp
from benchmarks.figures import seconds, show
from benchmarks.potts_instances import colour_unary, instances
from inkapp.inference.problems import Problem


def pymaxflow_expansion(unary, weight):
    return maxflow.fastmin.aexpansion_grid(1.0 * unary, weight * (1 - np.eye(unary.shape[-1])))


def pymaxflow_swap(unary, weight):
    return maxflow.fastmin.abswap_grid(1.0 * unary, weight * (1 - np.eye(unary.shape[-1])))


def gco_expansion(unary, weight, label_costs=0):
    height, width, count = unary.shape
    with bkgco.GCO.grid((height, width), count) as solver:
        solver.set_data_cost(unary.reshape(-1, count))
        solver.set_smooth_cost(weight * (1 - np.eye(count, dtype=np.int32)))
        if label_costs:
            solver.set_label_cost(label_costs)
        solver.expansion()
        return solver.get_labeling()


def pymaxflow_cut(unary, weight):
    graph = maxflow.GraphInt(unary.size // 2, unary.size)
    nodes = graph.add_grid_nodes(unary.shape[:2])
    graph.add_grid_edges(nodes, weight, [[0, 0, 0], [0, 0, 1], [0, 1, 0]], symmetric=True)
    graph.add_grid_tedges(nodes, unary[..., 1], unary[..., 0])
    graph.maxflow()
    return graph.get_grid_segments(nodes)


def ours(unary, weight, **options):
    return inkapp.solve_potts(unary, weight, **options).labels


def race(solver, unary, weight, **options):
    """Return the solver's time, and the energy of its labels."""
    start = time.perf_counter()
    labels = solver(unary, weight, **options)
    elapsed = time.perf_counter() - start
    problem = Problem.on_grid(unary, weight, options.get("label_costs"))
    return elapsed, problem.energy(labels.astype(int))


def picture_unary(picture, pixels, count):
    """Resize a picture, add a camera's noise, and label it by colours drawn from it."""
    random = np.random.default_rng(0)
    zoom = np.sqrt(pixels / picture[..., 0].size)
    resized = transform.rescale(picture.astype(np.float32), zoom, order=1, channel_axis=2)
    resized += 4 * random.standard_normal(resized.shape, np.float32)
    colours = picture.reshape(-1, 3)[::101]
    by_brightness = colours[np.argsort(colours.sum(axis=1))]
    return colour_unary(
        resized, np.array([c.mean(0) for c in np.array_split(by_brightness, count)])
    )


def expansion() -> None:
    solvers = {"inkapp": ours, "PyMaxflow": pymaxflow_expansion, "GCO": gco_expansion}
    results = {name: [] for name in solvers}
    for each in instances("photos/*"):
        ours(each.unary, each.weight)
        for name, solver in solvers.items():
            elapsed, energy = race(solver, each.unary, each.weight)
            results[name].append((elapsed, 100 * (energy / each.best_energy - 1)))
    means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
    for name, (elapsed, excess) in means.items():
        show(f"expansion on the photos, {name}: mean time", 1e3 * elapsed, "ms")
        show(f"expansion on the photos, {name}: above the optimum", excess, "%")
    show("speed-up over PyMaxflow", means["PyMaxflow"][0] / means["inkapp"][0], "x", least=8)
    show("speed-up over GCO", means["GCO"][0] / means["inkapp"][0], "x", least=8)


def binary() -> None:
    for megapixels, picture in (1, data.astronaut()), (4, data.coffee()), (12, data.chelsea()):
        unary = picture_unary(picture, megapixels * 1e6, 2)
        ours(unary[:9], 30)
        (own, energy), (peer, expected) = (race(s, unary, 30) for s in (ours, pymaxflow_cut))
        assert energy == expected
        show(f"one cut of {megapixels} MP ({own:.2f} s): speed-up", peer / own, "x", least=3)
    tracemalloc.start()
    ours(unary, 30)
    show("its peak memory a pixel", tracemalloc.get_traced_memory()[1] / 12e6, "B", most=48)
    tracemalloc.stop()


def stall() -> None:
    for name, count, costs in ("cut", 2, None), ("expansion", 4, None), ("label costs", 3, 10_000):
        unary = picture_unary(data.astronaut(), 2e6, count)
        ours(unary[:50], 30, label_costs=costs)
        worker = threading.Thread(target=partial(ours, unary, 30, label_costs=costs))
        worker.start()
        longest = 0
        while worker.is_alive():
            longest = max(longest, seconds(partial(time.sleep, 0.001)))
        show(f"longest stall beside a 2 MP solve, {name}", 1e3 * longest, "ms", most=50)


def other_pictures() -> None:
    cases = [(count, weight) for count in (2, 8, 64) for weight in (5, 40, 400)]
    for count, weight in cases:
        unary = picture_unary(data.hubble_deep_field() if count == 8 else data.cat(), 4e4, count)
        peers = [pymaxflow_cut] if count == 2 else [pymaxflow_expansion, gco_expansion]
        own = seconds(partial(ours, unary, weight), 2)
        peer = min(race(solver, unary, weight)[0] for solver in peers)
        show(f"{count} labels, weight {weight}: over the faster peer", peer / own, "x")
    unary = picture_unary(data.cat(), 4e4, 12)
    own = seconds(partial(ours, unary, 40, method="swap"), 2)
    show("swap: over PyMaxflow", race(pymaxflow_swap, unary, 40)[0] / own, "x")
    own = seconds(partial(ours, unary, 40, label_costs=20_000), 2)
    show("label costs: over GCO", race(gco_expansion, unary, 40, label_costs=20_000)[0] / own, "x")


if __name__ == "__main__":
    for part in expansion, binary, stall, other_pictures:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
