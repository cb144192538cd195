import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from toy_pictures import write_mask

from inkapp.errors import InkappError
from inkapp.formats.masks.decoding import Decoder
from inkapp.formats.masks.objects import regions
from inkapp.formats.masks.png import read_ids
from inkapp.geometry import Mask


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mask.png"


def test_ids_are_written_as_palette_indices_and_read_back(path):
    ids = np.array([[0, 1, 254, -1]])
    write_mask(path, ids, colours=[(1, 2, 3)])
    with Image.open(path) as image:
        assert np.asarray(image).tolist() == [[0, 1, 254, 255]]
        assert image.getpalette()[:6] == [1, 2, 3, 128, 0, 0]
    assert np.array_equal(read_ids(path), ids)


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_white_is_the_object_in_a_mask_and_unmarked_in_scribbles(path, mode):
    Image.fromarray(np.array([[0, 255]], np.uint8)).convert(mode).save(path)
    assert Decoder([path], None).decode(path).ids.tolist() == [[0, 1]]
    assert read_ids(path).tolist() == [[0, -1]]


def test_a_written_mask_of_background_and_unlabelled_has_no_object(path):
    write_mask(path, np.array([[0, -1]]))
    assert Decoder([path], None).decode(path).ids.tolist() == [[0, -1]]


def test_transparent_pixels_are_unmarked(path):
    Image.fromarray(np.array([[[2, 2, 2, 255], [9, 0, 0, 0]]], np.uint8)).save(path)
    assert read_ids(path).tolist() == [[2, -1]]


def test_colours_are_refused(path):
    Image.new("RGB", (2, 2), "red").save(path)
    with pytest.raises(InkappError, match="colours, not class ids"):
        read_ids(path)


def test_an_id_that_does_not_fit_is_refused(path):
    with pytest.raises(InkappError, match="up to 254"):
        write_mask(path, np.array([[255]]))
    assert not path.exists()


@given(arrays(np.int16, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-1, 4)))
def test_each_id_above_the_background_is_one_region(ids):
    found = {number: (mask.bounds, mask.pixels.tolist()) for number, mask in regions(ids)}
    masks = {number: Mask.of(ids == number) for number in range(1, 5) if number in ids}
    assert found == {number: (mask.bounds, mask.pixels.tolist()) for number, mask in masks.items()}
