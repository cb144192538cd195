"""Each kind of export is read as its maker reads it, and any other file is refused in words."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from onnx import TensorProto, helper
from toy_onnx import PETS, colour_meter, dense, graph_of, onnx_file, sparse

from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Box, Polygon, Skeleton
from inkapp.image.objects.onnx.detector import OnnxDetector
from inkapp.image.objects.onnx.letterbox import Letterbox
from inkapp.image.objects.onnx.metadata import PERSON

WIDE = np.zeros((64, 128, 3), np.uint8)
"""An input of 64 by 64 holds it at half its size, under a bar of 16."""

CAT, DOG = ("cat", (16, 8, 48, 24), 0.9), ("dog", (80, 16, 112, 48), 0.3)
FREE = ("batch", 3, "height", "width")


def found(data, rgb=WIDE, **choices):
    return OnnxDetector.from_bytes(data).candidates(rgb).chosen(**choices)


def listed(detections):
    return [(o.class_name, tuple(np.round(o.box, 3)), round(o.confidence, 2)) for o in detections]


CHOSEN = sparse([40, 24, 56, 40, 0.3, 1], [8, 20, 24, 28, 0.9, 0], [0, 0, 9, 30, 0.2, 0])
SHARES = [[0.25, 0.25, 0.25, 0.25], [0.75, 0.5, 0.25, 0.5]]
EXPORTS = {
    "yolov8": onnx_file(PETS),
    "half": onnx_file(PETS, dtype=np.float16),
    "batch": onnx_file(PETS, shape=(4, 3, 64, 64)),
    "grey": onnx_file(PETS, shape=(1, 1, 64, 64)),
    "oblong": onnx_file(
        dense([48, 16, 32, 16, 0.9, 0], [112, 32, 32, 32, 0, 0.3]), shape=(1, 3, 64, 160)
    ),
    "dynamic": onnx_file(dense([16, 8, 16, 8, 0.9, 0], [48, 16, 16, 16, 0, 0.3]), shape=FREE),
    "yolov10": onnx_file(CHOSEN),
    "yolo26": onnx_file(CHOSEN[:6], end2end=True),
    "nms": onnx_file(CHOSEN[:6], args={"batch": 1, "nms": True}),
    "rt-detr": onnx_file(np.hstack([SHARES, [[0.9, 0], [0.3, 1]]]), head="RTDETRDecoder"),
    "old rt-detr": onnx_file(
        np.hstack([SHARES, [[0.9, 0.1], [0.1, 0.3]]]), description="Ultralytics rt-detr-l model"
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_boxes(export):
    assert listed(found(EXPORTS[export])) == [CAT, DOG]


def test_the_threshold_can_be_changed():
    assert [len(found(onnx_file(PETS), threshold=each)) for each in (0.1, 0.5, 1)] == [3, 1, 0]


@pytest.mark.parametrize(
    ("channels", "expected"), [(3, ("blue", (204 + 114) / 510)), (1, ("red", (23 + 114) / 510))]
)
def test_the_input_is_rgb_or_grey_from_0_to_1_between_grey_bars(channels, expected):
    (one,) = found(colour_meter(channels), WIDE + np.uint8([0, 0, 204]))
    assert (one.class_name, one.confidence) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("shape", "picture", "inner", "whole"),
    [
        ((1, 3, 64, 64), (43, 64), (0, 10, 64, 53), (64, 64)),
        ((1, 3, 64, 64), (5000, 1), (31, 0, 32, 64), (64, 64)),
        (FREE, (10, 32), (0, 6, 64, 26), (32, 64)),
    ],
)
def test_a_picture_is_centred_in_the_input(shape, picture, inner, whole):
    metadata = OnnxDetector.from_bytes(onnx_file(PETS, shape=shape)).metadata
    letterbox = Letterbox.of(np.zeros((*picture, 3), np.uint8), metadata)
    assert (letterbox.inner, letterbox.shape) == (inner, whole)


def test_a_box_gives_way_to_a_kept_one_of_its_class():
    cats = ([20 + 2.5 * n, 32, 20, 20, 0.9 - n / 10, 0] for n in range(3))
    chosen = found(onnx_file(dense(*cats, [20, 32, 20, 20, 0, 0.5])))
    assert [o.confidence for o in chosen] == pytest.approx([0.9, 0.7, 0.5])


def test_a_rotated_box_gives_way_to_any_surer_one_of_its_class():
    cats = ([20 + 4 * n, 32, 20, 20, 0.9 - n / 10, 0, 0] for n in range(3))
    crossed = ([50, 32, 20, 4, 0, 0.5, angle] for angle in (0.8, 0.85, -0.8))
    chosen = found(onnx_file(dense(*cats, *crossed), task="obb"))
    assert [o.shape.angle for o in chosen] == pytest.approx([0, 0.8, -0.8])
    assert [*chosen[1].shape.centre, *chosen[1].shape.size] == pytest.approx([100, 32, 40, 8])


def test_an_end_to_end_head_is_not_suppressed_again():
    assert len(found(onnx_file(sparse(*[[8, 20, 24, 28, 0.9, 0]] * 2)))) == 2


def test_there_are_at_most_300_objects():
    rows = [[1 + n % 40, 17 + n // 40, 1, 1, 0.9, 0] for n in range(400)]
    assert len(found(onnx_file(np.transpose(rows)))) == 300


def test_boxes_are_clipped_and_those_of_no_pixels_or_no_number_dropped():
    rows = [0, 16, 16, 16, 0.9, 0], [32, 4, 8, 8, 0.9, 0], [np.nan, 32, 8, 8, 0.9, 0]
    assert listed(found(onnx_file(dense(*rows)))) == [("cat", (0, 0, 16, 16), 0.9)]


def test_a_known_object_is_not_found_again():
    cat, _ = found(onnx_file(PETS))
    assert listed(found(onnx_file(PETS), fixed=[cat])) == [DOG]


def segmenter():
    """The first prototype is positive left of 24 in the input, and the second nowhere."""
    prototypes = np.broadcast_to([[5.5 - np.arange(16)], [[-1] * 16]], (2, 16, 16))
    rows = [24, 32, 32, 16, 0.9, 0, 1, 0], [48, 32, 16, 16, 0, 0.9, 0, 1]
    return onnx_file(dense(*rows), prototypes, task="segment")


def test_a_mask_is_at_the_pictures_size_and_inside_its_box():
    (cat,) = found(segmenter())
    assert cat.shape.bounds == Bounds(16, 16, 48, 48)
    assert cat.shape.pixels.all()


def test_a_mask_can_be_a_polygon_but_a_box_cannot():
    assert isinstance(found(segmenter(), geometries={"cat": "polygon"})[0].shape, Polygon)
    assert isinstance(found(onnx_file(PETS), geometries={"cat": "polygon"})[0].shape, Box)


@pytest.mark.parametrize(
    ("points", "rows"),
    [
        ([[10, 20], [70, 24]], [[20, 8, 2], [128, 16, 2]]),
        ([[10, 20, 0.9], [12, 24, 0.4]], [[20, 8, 2], [0, 0, 0]]),
    ],
)
def test_a_pose_has_the_points_that_the_model_is_sure_of(points, rows):
    table = dense([16, 24, 16, 8, 0.9, 0, *np.ravel(points)])
    (cat,) = found(onnx_file(table, task="pose", kpt_shape=list(np.shape(points))))
    assert cat.shape.rows.tolist() == rows
    assert cat.shape.box.points.tolist() == [[16, 8], [48, 24]]


@pytest.mark.parametrize(
    ("name", "count", "named", "skeleton"),
    [
        ("person", 17, None, PERSON),
        ("skier", 17, {0: list(PERSON.names)}, PERSON),
        ("cow", 17, None, Skeleton.numbered(17)),
        ("cow", 2, {0: ["0", "1"]}, Skeleton.numbered(2)),
        ("cow", 2, ["head", "tail"], Skeleton(("head", "tail"))),
    ],
)
def test_a_skeleton_is_named_by_the_metadata(name, count, named, skeleton):
    data = onnx_file(PETS, task="pose", names=[name], kpt_shape=[count, 3], kpt_names=named)
    assert OnnxDetector.from_bytes(data).skeletons == {name: skeleton}


@pytest.mark.parametrize(
    "text",
    [
        """{1: '猫🐈', 0: 'it\\'s "a", {b}: c'}""",
        r'{"0": "it' + "'" + r's \"a\", {b}: c", "1": "猫\ud83d\udc08"}',
    ],
)
def test_names_are_python_or_json(text):
    model = OnnxDetector.from_bytes(onnx_file(PETS, names=text))
    assert model.classes == ('it\'s "a", {b}: c', "猫🐈")


def test_it_can_be_sent_to_another_process():
    model = pickle.loads(pickle.dumps(OnnxDetector.from_bytes(onnx_file(PETS))))
    assert listed(model.candidates(WIDE).chosen()) == [CAT, DOG]


def unknown_operator():
    model = graph_of(PETS)
    model.graph.node[0].op_type = "Conjure"
    return model.SerializeToString()


REFUSED = {
    "is a classifier": onnx_file([0.5, 0.5], task="classify"),
    "has the task 'depth'": onnx_file(PETS, task="depth"),
    "has no metadata": onnx_file(PETS, task=None, names=None),
    "has no names": onnx_file(PETS, names=None),
    "bad names": onnx_file(PETS, names="dict(enumerate('ab'))"),
    "bad names.": onnx_file(PETS, names={0: "cat", 5: "dog"}),
    "bad imgsz": onnx_file(PETS, shape=FREE, imgsz=[0, 64]),
    "bad kpt_shape": onnx_file(PETS, task="pose", kpt_shape=[2, 4]),
    "smaller imgsz": onnx_file(PETS, shape=FREE, imgsz=[10**5, 10**5]),
    "5 channels": onnx_file(PETS, shape=(1, 5, 64, 64)),
    "does not take pictures": onnx_file(PETS, shape=(1, 64)),
    "damaged or cut short": onnx_file(PETS)[:999],
    "cannot load the model: .*Conjure": unknown_operator(),
    "output is not what": onnx_file(PETS, names=["cat", "dog", "hen"]),
    "output is not what its": onnx_file(PETS, task="segment"),
    "output is not what its metadata": onnx_file(sparse([0, 0, 9, 9, 0.9, 2])),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_used_is_refused_in_one_line(reason, capfd):
    with pytest.raises(InkappError, match=reason) as caught:
        OnnxDetector.from_bytes(REFUSED[reason]).prepare()
    assert "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("place", ["graph", "node", "subgraph"])
def test_weights_in_another_file_are_never_read(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights").write_bytes(bytes(4))
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[1], data_location="EXTERNAL")
    tensor.external_data.add(key="location", value="weights")
    model, constant = graph_of(PETS), helper.make_node("Constant", [], ["w"], value=tensor)
    if place == "graph":
        model.graph.initializer.append(tensor)
    else:
        branch = helper.make_graph([constant], "branch", [], [])
        choice = helper.make_node("If", ["c"], [], then_branch=branch, else_branch=branch)
        model.graph.node.append(constant if place == "node" else choice)
    with pytest.raises(InkappError, match="weights in other files"):
        OnnxDetector.from_bytes(model.SerializeToString())


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InkappError, match="the extra 'onnx'"):
        OnnxDetector.from_bytes(onnx_file(PETS))


def test_telemetry_is_off_before_onnxruntime_is_imported():
    script = """if True:
        import os, sys
        from inkapp.image.objects.onnx.detector import OnnxDetector

        def stop_at_import(event, details):
            if event == "import" and details[0] == "onnxruntime":
                os._exit(7 if os.environ["ORT_DISABLE_TELEMETRY"] == "1" else 1)

        assert "onnxruntime" not in sys.modules
        os.environ["ORT_DISABLE_TELEMETRY"] = "0"
        sys.addaudithook(stop_at_import)
        OnnxDetector.from_bytes(sys.stdin.buffer.read())"""
    quiet = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    done = subprocess.run([sys.executable, "-c", script], input=onnx_file(PETS), env=quiet)
    assert done.returncode == 7
