"""Detectors that users bring, as ultralytics exports them to ONNX."""
