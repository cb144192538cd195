import numpy as np
import pytest
from PIL import Image

from inkapp.tasks.denoising import denoise


@pytest.fixture
def scans(tmp_path):
    page = np.full((60, 80), 200, np.uint8)
    page[28:32, 10:70] = 60
    (tmp_path / "scans/week").mkdir(parents=True)
    Image.fromarray(page).save(tmp_path / "scans/one.png")
    Image.fromarray(page).save(tmp_path / "scans/week/two.jpg")
    return tmp_path / "scans"


def test_ink_is_written_black_on_white_under_the_same_names(scans, tmp_path):
    shares = []
    report = denoise([scans], tmp_path / "out", lambda share, doing: shares.append(share))
    assert (report.done, report.problems) == (2, ())
    assert shares == sorted(shares)
    for name in "one.png", "week/two.png":
        grey = np.array(Image.open(tmp_path / "out" / name).convert("L"))
        assert (grey[28:32, 12:68] == 0).all()
        assert (grey[:26] == 255).all()


def test_a_bad_file_is_reported_and_the_rest_are_done(scans, tmp_path):
    (scans / "broken.png").write_bytes(b"not a picture")
    report = denoise([scans], tmp_path / "out")
    assert report.done == 2
    assert ["broken.png" in problem for problem in report.problems] == [True]


def test_only_its_own_results_are_replaced(scans, tmp_path):
    denoise([scans], tmp_path / "out")
    assert denoise([scans], tmp_path / "out").done == 2
    original = (scans / "one.png").read_bytes()
    assert "is an input" in denoise([scans / "one.png"], scans).problems[0]
    assert (scans / "one.png").read_bytes() == original
