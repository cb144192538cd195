"""Printed words to read, and a tiny recognition network that always answers alike."""

import cv2
import numpy as np
import yaml
from toy_onnx import onnx_file

CHARACTERS = ["=", "1", "a", "n", "o", "\u3000", "'"]
"""YAML would take some of these for other things than text."""


def printed(*lines, angle=0):
    """Return a picture of some lines, and their box. `angle` is in degrees, anticlockwise."""
    rgb = np.full((420, 420, 3), 235, np.uint8)
    for row, text in enumerate(lines):
        cv2.putText(rgb, text, (110, 190 + 38 * row), cv2.FONT_HERSHEY_SIMPLEX, 1, (30, 30, 90), 2)
    turn = cv2.getRotationMatrix2D((210, 210), angle, 1)
    rgb = cv2.warpAffine(rgb, turn, (420, 420), borderValue=(235,) * 3)
    ink = np.argwhere(rgb[..., 0] < 128)[:, ::-1]
    return rgb, np.array([ink.min(axis=0) - 3, ink.max(axis=0) + 4], float)


def toy_network(text="no", sureness=0.9, *, listed=True):
    """Make the file of a network that reads this in any picture."""
    alphabet = ["", *CHARACTERS, " "]
    steps = np.eye(len(alphabet))[[alphabet.index(c) for letter in text for c in (letter, "")]]
    steps = steps * sureness + (1 - sureness) * np.eye(len(alphabet))[0]
    character = "\n".join(CHARACTERS) if listed else None
    return onnx_file(steps, shape=("n", 3, 48, "width"), character=character)


def toy_repository(text="no"):
    """The files of a PaddlePaddle model on the hub."""
    config = {"PostProcess": {"name": "CTCLabelDecode", "character_dict": CHARACTERS}}
    return {
        "inference.onnx": toy_network(text, listed=False),
        "inference.yml": yaml.dump(config, allow_unicode=True).encode(),
    }


def use_toy_reader(monkeypatch, folder, text="no", sureness=0.9):
    (file := folder / f"reader-{len(text)}-{sureness}.onnx").write_bytes(
        toy_network(text, sureness)
    )
    monkeypatch.setenv("INKAPP_READER", str(file))
