"""Converting a COCO set to YOLO boxes, beside Datumaro if its `datum` is on the PATH.

Install that in an environment of its own: pip install 'datumaro[cli]'

python -m benchmarks.exports
"""

import json
import resource
import shutil
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import DATA, seconds, show

PICTURES, OBJECTS, REPEATS = 2000, 15_000, 3


def make_set(folder):
    """Repeat COCO's own photographs and polygons. A byte in a comment makes each file unique."""
    source = json.loads((DATA / "coco/annotations/instances_val2017.json").read_bytes())
    pictures, images, annotations = folder / "images/val", [], []
    pictures.mkdir(parents=True)
    for number, image in enumerate(islice(cycle(source["images"]), PICTURES), 1):
        data = (DATA / "coco/val2017" / image["file_name"]).read_bytes()
        unique = b"\xff\xfe\x00\x06" + number.to_bytes(4)
        (pictures / f"{number}.jpg").write_bytes(data[:2] + unique + data[2:])
        images.append(image | {"id": number, "file_name": f"{number}.jpg"})
        own = [each for each in source["annotations"] if each["image_id"] == image["id"]]
        annotations += [each | {"image_id": number} for each in own if not each["iscrowd"]]
    kept = islice(cycle(annotations), OBJECTS)
    document = {"images": images, "annotations": [e | {"id": n} for n, e in enumerate(kept, 1)]}
    (folder / "annotations").mkdir()
    (folder / "annotations/instances_val.json").write_text(json.dumps(source | document))


def measure(title, command, output):
    """Return the time of the whole process, each time into a fresh folder."""
    times, before = [], resource.getrusage(resource.RUSAGE_CHILDREN)
    for _ in range(REPEATS):
        times.append(seconds(lambda: subprocess.run(command, check=True, capture_output=True)))
        shutil.rmtree(output)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    show(title, min(times), "s")
    show("  processor time", (sum(after[:2]) - sum(before[:2])) / REPEATS, "s")
    return min(times)


def main():
    with TemporaryDirectory() as scratch:
        coco, out = Path(scratch, "coco"), Path(scratch, "out")
        make_set(coco)
        export = ["export", coco, "--format", "yolo-boxes", "-o", out]
        title = f"COCO to YOLO boxes, {PICTURES:,} photographs, {OBJECTS:,} objects"
        ours = measure(title, [sys.executable, "-m", "inkapp", *export], out)
        if datum := shutil.which("datum"):
            convert = ["convert", "-if", "coco_instances", "-i", coco, "-f", "yolo", "-o", out]
            theirs = measure("Datumaro", [datum, *convert, "--", "--save-media"], out)
            show("Our time over Datumaro's", ours / theirs, "", most=0.5)


if __name__ == "__main__":
    main()
