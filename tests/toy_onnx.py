"""Tiny ONNX detectors, with the metadata of an ultralytics export, that always answer alike."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

NAMES = {0: "cat", 1: "dog"}


def graph_of(*outputs, shape=(1, 3, 64, 64), dtype=np.float32, **metadata):
    """Make a model of constant outputs, given without a batch axis. None leaves an entry out."""
    batch = shape[0] if isinstance(shape[0], int) else 1
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    arrays = [np.array([each] * batch, dtype) for each in outputs]
    graph = helper.make_graph(
        [helper.make_node("Identity", [f"table{n}"], [f"output{n}"]) for n in range(len(arrays))],
        "toy",
        [helper.make_tensor_value_info("images", kind, shape)],
        [helper.make_tensor_value_info(f"output{n}", kind, a.shape) for n, a in enumerate(arrays)],
        [numpy_helper.from_array(each, f"table{n}") for n, each in enumerate(arrays)],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 17)])
    entries = {"task": "detect", "names": NAMES, "imgsz": [64, 64], "stride": 32} | metadata
    helper.set_model_props(model, {k: str(v) for k, v in entries.items() if v is not None})
    return model


def onnx_file(*outputs, **options):
    return graph_of(*outputs, **options).SerializeToString()


def dense(*rows):
    """Lay out rows of centre, size, scores and extras as YOLOv8 does, among empty anchors."""
    return np.pad(np.array(rows, float), ((0, 84 - len(rows)), (0, 0))).T


def sparse(*rows):
    """Lay out rows of corners, score, class and extras as an end-to-end head does."""
    return np.pad(np.array(rows, float), ((0, 300 - len(rows)), (0, 0)))


def colour_meter(channels=3):
    """Make a model whose score for each channel's class is the mean of that channel."""
    names = dict(enumerate(["red", "green", "blue"][:channels]))
    model = graph_of([[32], [32], [20], [20]], shape=(1, channels, 64, 64), names=names)
    graph = model.graph
    del graph.node[:], graph.output[:]
    graph.initializer.append(numpy_helper.from_array(np.array([1, channels, 1]), "column"))
    graph.node.extend(
        [
            helper.make_node("GlobalAveragePool", ["images"], ["means"]),
            helper.make_node("Reshape", ["means", "column"], ["scores"]),
            helper.make_node("Concat", ["table0", "scores"], ["output0"], axis=1),
        ]
    )
    graph.output.append(helper.make_tensor_value_info("output0", TensorProto.FLOAT, None))
    return model.SerializeToString()


PETS = dense([16, 24, 16, 8, 0.9, 0], [48, 32, 16, 16, 0, 0.3], [32, 40, 8, 8, 0.2, 0])
"""A sure cat, a dog between ultralytics' threshold and inkapp's own, and a cat under both."""
