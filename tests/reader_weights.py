"""The copy of PP-OCRv6 small in the `rapidocr` wheel, which serves tests and benchmarks only."""

from importlib.util import find_spec
from pathlib import Path


def packaged_reader():
    """Return its ONNX file, or None if the wheel is not installed."""
    spec = find_spec("rapidocr")
    return spec and Path(spec.origin).parent / "models" / "PP-OCRv6_rec_small.onnx"
