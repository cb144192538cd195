"""Running an ONNX file that came from elsewhere. Nothing else imports onnxruntime."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.extras import Extra
from inkapp.learning.archive import MAX_BYTES

_NUMBER_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
_FATAL_ONLY = 4


class Network:
    """A self-contained ONNX graph that takes a batch of pictures. Any thread may run it.

    Attributes:
        data: Its file.
        remedy: What its errors tell the user to try.
        threads: How many one run may use, or 0 for all the cores.
        metadata: What its exporter noted.
        shape: The batch size, channels, height and width that it takes. Any that is free is None.
    """

    def __init__(self, data: bytes, remedy: str, threads: int = 0) -> None:
        Extra.ONNX.require()
        if len(data) > MAX_BYTES:
            raise InkappError(f"The model is larger than the limit of {MAX_BYTES >> 20} MB.")
        tensors = _tensors(_parse(data, remedy))
        if any(tensor.external_data or tensor.data_location for tensor in tensors):
            raise InkappError(
                "The model keeps its weights in other files, which inkapp does not read. "
                "Export it as one file, without external data."
            )
        self.data, self.remedy, self.threads = data, remedy, threads
        self._session = _session(data, remedy, threads)
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 4 or inputs[0].type not in _NUMBER_TYPES:
            raise InkappError(f"The model does not take pictures. {remedy}")
        self._input = inputs[0]
        self.shape = [each if isinstance(each, int) else None for each in self._input.shape]

    def __reduce__(self) -> tuple[type["Network"], tuple[bytes, str, int]]:
        return Network, (self.data, self.remedy, self.threads)

    def run(self, planes: Floats) -> list[Floats]:
        """Return its outputs for one (channels, height, width) picture, without a batch axis."""
        batch = np.zeros((self.shape[0] or 1, *planes.shape), _NUMBER_TYPES[self._input.type])
        batch[:] = planes
        with _explained("run", self.remedy):
            outputs = self._session.run(None, {self._input.name: batch})
            return [np.asarray(each[0], np.float32) for each in outputs]

    def with_metadata(self, changes: Mapping[str, str]) -> bytes:
        """Return its file with some of the metadata replaced."""
        from onnx.helper import set_model_props

        model = _parse(self.data, self.remedy)
        set_model_props(model, {**self.metadata, **changes})
        return bytes(model.SerializeToString())


def _parse(data: bytes, remedy: str) -> Any:
    from google.protobuf.message import DecodeError
    from onnx import load_model_from_string

    try:
        return load_model_from_string(data)
    except DecodeError as error:
        raise InkappError(f"The ONNX file is damaged or cut short. {remedy}") from error


def _tensors(message: Any) -> Iterator[Any]:
    """Yield every tensor of a model, whether in its graph, a node, a subgraph or a function."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in value if field.is_repeated else [value]:
                yield from _tensors(part)


def _session(data: bytes, remedy: str, threads: int) -> Any:
    # Importing it would otherwise start an uploader. Only Windows' own tracing needs the call.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _FATAL_ONLY  # The rest is raised.
    options.add_session_config_entry("session.load_model_format", "ONNX")  # What was checked.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    with _explained("load", remedy):
        return onnxruntime.InferenceSession(
            data, options, ["CPUExecutionProvider"], enable_fallback=False
        )


@contextmanager
def _explained(verb: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime's errors have no base of their own.
        reason = " ".join(str(error).split(" : ", 3)[-1].split()).rstrip(".")
        raise InkappError(f"onnxruntime cannot {verb} the model: {reason}. {remedy}") from error
