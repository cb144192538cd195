"""Which reader is wanted, and whether the extra `words` is there. Asking loads nothing."""

import os

from inkapp.extras import Extra

VARIABLE, OFF = "INKAPP_READER", "off"
DEFAULT_MODEL = "PaddlePaddle/PP-OCRv6_small_rec_onnx"


def chosen() -> str:
    """Return a model's name on the Hugging Face hub, its folder, or its ONNX file."""
    return os.environ.get(VARIABLE) or DEFAULT_MODEL


def is_off() -> bool:
    return chosen() == OFF


def obstacle() -> str:
    """Say why there is no reader to load, if so."""
    if is_off():
        return f"Reading is turned off. To turn it on, unset {VARIABLE}."
    return "" if Extra.WORDS.is_installed else Extra.WORDS.offer
