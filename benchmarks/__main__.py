"""Print every figure beside its peer or target: python -m benchmarks [NAME...]

Each benchmark runs in a process of its own, so that none inherits another's memory or caches.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser

QUICK = (
    *("commands", "cuts", "proofs", "classic", "scenes", "shapes", "scans", "diagrams"),
    *("annotations", "imports", "large_pages", "projects", "window", "window_pictures"),
    *("gallery", "exports", "outlines", "dataset", "stats", "ink_journeys", "picture_journeys"),
    "sketch_journey",
    "merging",
    "handwriting",
)
SLOW = (
    "objects",
    "structured",
    "object_journeys",
    "neural",
    "ink",
    "ink_actions",
    "learning",
    "tracing",
    "words",
    "similar",
    "checking",
    "crashes",
)
"""These train models or repeat a job hundreds of times, and take most of an hour together."""

SETTINGS = {
    "INKAPP_READER": "off",
    "OPENBLAS_NUM_THREADS": "1",
    "QT_QPA_PLATFORM": "offscreen",
    "QT_LOGGING_RULES": "default.warning=false",
}


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(QUICK + SLOW))
    parser.add_argument("--quick", action="store_true", help=f"leave out {', '.join(SLOW)}")
    options = parser.parse_args()
    settings = SETTINGS | dict(os.environ)
    failed = []
    for name in options.names or (QUICK if options.quick else QUICK + SLOW):
        print(f"\n== {name}", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"], env=settings):
            failed.append(name)
    if failed:
        print(f"\nDid not finish: {', '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
