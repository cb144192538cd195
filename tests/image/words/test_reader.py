"""Loading a reader from each source, and reading with the real one."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from toy_hub import toy_hub
from toy_onnx import PETS, onnx_file
from toy_words import printed, toy_network, toy_repository

from inkapp.errors import InkappError
from inkapp.geometry import Box, RotatedBox
from inkapp.image.words import recogniser, source
from inkapp.image.words.patches import Patch
from inkapp.image.words.reader import read
from inkapp.ink.handwriting.patches import text_patches
from inkapp.ink.strokes import Piece, Stroke
from inkapp.ink.tracing import trace_mask


def said(rgb, shape):
    return read(recogniser.load(), [Patch.of_shape(rgb, shape)])[0].text


def said_of(*lines, angle=0):
    rgb, corners = printed(*lines, angle=angle)
    return said(rgb, Box(corners))


@pytest.mark.parametrize("angle", [0, 12, 90, -90])
@pytest.mark.parametrize("lines", [["Sales team"], ["check the", "credit", "request"]])
def test_lines_are_read_at_any_usual_angle(reader, lines, angle):
    assert said_of(*lines, angle=angle) == "\n".join(lines)


def test_rules_and_a_dark_ground_are_no_obstacle(reader):
    rgb, corners = printed("send", "invoice")
    rgb[::25] = rgb[:, ::25] = 120
    assert said(rgb, Box(corners)) == said(255 - rgb, Box(corners)) == "send\ninvoice"


def test_a_rotated_box_is_read_along_its_top(reader):
    rgb, _ = printed("Exit here", angle=180)
    _, corners = printed("Exit here")
    box = RotatedBox.about(420 - corners.mean(axis=0), corners[1] - corners[0], np.pi)
    assert said(rgb, box) == "Exit here"


@pytest.mark.parametrize("corners", [[0, 0, 60, 40], [5, 5, 5, 5], [0, 9, 420, 10], [-9, 0, -1, 9]])
def test_blank_paper_says_nothing(reader, corners):
    assert said(printed("a")[0], Box(np.reshape(corners, (2, 2)).astype(float))) == ""


def test_a_tracing_is_read_from_its_photograph_until_its_ink_moves(reader):
    rgb, _ = printed("Start")
    strokes = trace_mask(rgb[..., 0] < 128)
    pieces = [[Piece(n, 0, len(each.points)) for n, each in enumerate(strokes)]]
    wire = Stroke(np.linspace([100.0, 0], [200, 420]))
    cv2.line(rgb, (100, 0), (200, 420), (30, 30, 90), 2)
    moved = [Stroke(each.points + 100) for each in strokes]
    still, gone = (text_patches([*each, wire], pieces, rgb)[0] for each in (strokes, moved))
    assert still.foreign.any()
    assert gone.foreign is None
    assert [each.text for each in read(recogniser.load(), [still, gone])] == ["Start"] * 2


@pytest.mark.parametrize("points", [[[3, 3]], [[0, 0], [9e5, 0]], [[0, 0], [0, 1e-9]]])
def test_a_dot_or_a_dash_can_be_read(reader, points):
    patches = text_patches([Stroke(np.array(points, float))], [[Piece(0, 0, len(points))]])
    assert len(read(recogniser.load(), patches)[0].text) <= 3


def test_a_folder_is_laid_out_as_on_the_hub(tmp_path, monkeypatch):
    for name, data in toy_repository("a=1'").items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.setenv("INKAPP_READER", str(tmp_path))
    assert recogniser.load().frames(printed("x")[0]).transcript.text == "a=1'"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "No such file"),
        (b"<html>", "damaged"),
        (toy_network(listed=False), "does not list its characters"),
        (onnx_file(PETS, character="a"), "do not match its characters"),
    ],
    ids=range(4),
)
def test_a_wrong_file_is_refused_by_name(tmp_path, monkeypatch, data, cause):
    monkeypatch.setenv("INKAPP_READER", str(file := tmp_path / "wrong.onnx"))
    if data:
        file.write_bytes(data)
    with pytest.raises(InkappError, match=rf"wrong\.onnx.*{cause}"):
        recogniser.load()


def test_the_default_model_is_downloaded_once(tmp_path, monkeypatch):
    code = "from inkapp.image.words.recogniser import *; load(lambda _, doing: print(doing))"
    monkeypatch.delenv("INKAPP_READER")
    with toy_hub(monkeypatch, tmp_path, source.DEFAULT_MODEL, toy_repository()):
        first = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert f"Downloading {source.DEFAULT_MODEL}" in first
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True) == "Loading the reader\n"
    )
