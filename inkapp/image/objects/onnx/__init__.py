"""Detectors that users bring, as ultralytics exports them to ONNX."""

EXPORT_AGAIN = "Export it again with `yolo export format=onnx`."
