import cv2
import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.image.edges import fit_edges
from inkapp.tasks.fitting import fit_file


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("id;x;y\nstray;3;40\n" + "".join(f"p{k};{k};{2 * k}\n" for k in range(20)))
    return path


def test_each_row_gains_its_label(source, tmp_path):
    fit_file(source, "line", tmp_path / "out.csv")
    rows = [f"p{k},{k},{2 * k},1" for k in range(20)]
    assert (tmp_path / "out.csv").read_text().split() == ["id,x,y,label", "stray,3,40,0", *rows]


def test_the_input_is_never_overwritten(source):
    before = source.read_bytes()
    with pytest.raises(InkappError, match="is an input"):
        fit_file(source, "line", source.parent / "." / source.name)
    assert source.read_bytes() == before


@pytest.mark.parametrize("name", ["inkapp.sqlite", "notes.csv"])
def test_only_its_own_output_is_replaced(source, name):
    output = source.with_name(name)
    for shape in ("line", "circle"):
        fit_file(source, shape, output)
    output.write_text("mine")
    with pytest.raises(InkappError, match="was not written by inkapp fit"):
        fit_file(source, "line", output)
    assert output.read_text() == "mine"


def test_homographies_ask_for_four_columns(source, tmp_path):
    with pytest.raises(InkappError, match=r"points\.csv.*x1, y1, x2, y2"):
        fit_file(source, "homography", tmp_path / "out.csv")


@pytest.mark.parametrize("zoom", [1, 8])
@pytest.mark.parametrize("thickness", [-1, 2])
def test_edges_give_curves_in_the_pictures_coordinates(zoom, thickness):
    rgb = np.full((300 * zoom, 400 * zoom, 3), 240, np.uint8)
    cv2.rectangle(
        rgb, (30 * zoom, 40 * zoom), (180 * zoom, 250 * zoom), (200, 0, 0), thickness * zoom
    )
    cv2.circle(rgb, (300 * zoom, 150 * zoom), 60 * zoom, (0, 0, 0), thickness * zoom)
    curves = fit_edges(rgb)
    assert sorted(curve.kind for curve in curves) == ["circle"] + ["line"] * 4
    (circle,) = (curve for curve in curves if curve.kind == "circle")
    np.testing.assert_allclose(circle.points / zoom, [[300, 150], [360, 150]], atol=1.5)


@pytest.mark.parametrize("size", [(1, 1), (200, 300)])
def test_a_blank_picture_has_no_curves(size):
    assert fit_edges(np.zeros((*size, 3), np.uint8)) == []
