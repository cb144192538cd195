"""A geometry that no format knows of is exported through its outline or its pixels."""

import numpy as np
import pytest
from toy_annotations import export, labelled, only_labels, same_pixels, thing
from toy_geometry import Diamond


@pytest.mark.parametrize("format_name", ["coco", "yolo", "voc", "labelme", "masks"])
def test_it_keeps_its_pixels(tmp_path, format_name):
    diamond = Diamond(np.array([[15.0, 10], [22, 12]]))
    export(tmp_path, format_name, labelled(thing("cat", diamond)))
    (read,) = only_labels(tmp_path).objects
    assert same_pixels(read.shape, diamond)
