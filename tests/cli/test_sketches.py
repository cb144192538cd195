"""Learning from boxes on photographs, and tracing with what was learned."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from inkapp.formats.ink.files import read_ink_labels
from inkapp.ink.diagram.parts import LinkKind, Role
from inkapp.ink.train import training
from inkapp.models.predictor import load_model

ROLES = {"step": "node", "state": "node", "hop": "connector"}


def sketch(path, shift):
    """Draw two rows of a box, an arrow and a circle on ruled paper. Return the labels."""
    rgb, labels = np.full((420, 600, 3), 235, np.uint8), []
    rgb[::30] = (225, 200, 180)
    for x, y in (60 + shift, 70), (110 - shift, 250):
        pen = (120, 40, 30), 2, cv2.LINE_AA
        cv2.rectangle(rgb, (x, y), (x + 130, y + 80), *pen)
        cv2.arrowedLine(rgb, (x + 136, y + 42), (x + 270, y + 42), *pen, tipLength=0.15)
        cv2.circle(rgb, (x + 320, y + 42), 42, *pen)
        labels += [[x, y, 130, 80], [x + 278, y, 84, 84], [x + 136, y + 27, 134, 30]]
    cv2.imwrite(str(path), rgb)
    return labels


@pytest.fixture
def photographs(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "STEPS_A_DRAWING", 50)
    folder, images, annotations = tmp_path / "set", [], []
    folder.mkdir()
    for image in range(3):
        images.append({"id": image, "file_name": f"{image}.png", "width": 600, "height": 420})
        for index, box in enumerate(sketch(folder / f"{image}.png", 15 * image)):
            own = len(annotations) + 1
            ends = {"source": own - 2, "target": own - 1} if index % 3 == 2 else {}
            entry = {"id": own, "image_id": image, "category_id": index % 3 + 1, "bbox": box}
            annotations.append(entry | ends)
    categories = [
        {"id": number, "name": name, "supercategory": role}
        for number, (name, role) in enumerate(ROLES.items(), 1)
    ]
    index = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(index))
    return folder


def test_boxes_teach_a_model_that_traces_a_new_photograph_to_a_diagram(inkapp, photographs):
    assert inkapp("train", photographs, "--task", "sketches", "-o", "model")[0] == 0
    assert load_model("model").suggestible.roles == {"hop": Role.CONNECTOR}

    figures = json.loads(inkapp("evaluate", photographs, "--model", "model", "--json")[1])
    assert (figures["found"], figures["precision"], figures["links"]) == (1, 1, 1)

    sketch("new.png", 22)
    assert inkapp("trace", "new.png", "--model", "model", "-o", "ink")[0] == 0
    labels = read_ink_labels(Path("ink/new.inkml"))
    names = [each.class_name for each in labels.objects]
    assert sorted(names) == sorted(2 * [*ROLES])
    assert labels.roles == {"hop": Role.CONNECTOR}
    assert {(link.kind, names[link.other]) for link in labels.links} == {
        (LinkKind.SOURCE, "step"),
        (LinkKind.TARGET, "state"),
    }

    inkapp("trace", "new.png", "--model", "model", "--format", "mermaid", "-o", "diagram")
    assert next(Path("diagram").rglob("new.*")).read_text().count("-->") == 2


def test_roles_suggest_the_task(inkapp, photographs, monkeypatch):
    monkeypatch.setattr(training, "STEPS_A_DRAWING", 1)
    inkapp("train", photographs, "-o", "model")
    assert load_model("model").model.is_for_tracings


def test_a_bad_route_is_named_and_the_other_photographs_still_teach(
    inkapp, photographs, monkeypatch
):
    monkeypatch.setattr(training, "STEPS_A_DRAWING", 1)
    index = json.loads((path := photographs / "annotations.json").read_text())
    index["annotations"][2]["waypoints"] = [[1, "two"]]
    path.write_text(json.dumps(index))
    _, out, errors = inkapp("train", photographs, "--task", "sketches", "-o", "model")
    assert "on 2 " in out
    assert any("Annotation 3 has waypoints" in line for line in errors)


def test_what_the_labels_cannot_tell_is_not_scored(inkapp, photographs, monkeypatch):
    monkeypatch.setattr(training, "STEPS_A_DRAWING", 1)
    inkapp("train", photographs, "-o", "model")
    index = json.loads((path := photographs / "annotations.json").read_text())
    for each in index["annotations"]:
        each.pop("source", None)
    for each in index["images"]:
        each["partial"] = True
    path.write_text(json.dumps(index))
    figures = json.loads(inkapp("evaluate", photographs, "--model", "model", "--json")[1])
    assert (figures["precision"], figures["links"]) == (None, None)
    assert "nan" not in inkapp("evaluate", photographs, "--model", "model")[1]
