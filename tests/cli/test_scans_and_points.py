import csv
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inkapp import read_ink
from inkapp.ink.rendering import render

SAMPLE = files("inkapp.datasets") / "sample"


def test_a_picture_becomes_a_clean_page_then_ink_then_a_diagram(inkapp):
    Image.fromarray(render(read_ink(SAMPLE / "1-make-tea.inkml"), 1000).rgb).save("tea.jpg")
    assert inkapp("denoise", "tea.jpg", "-o", "clean") == (0, "Cleaned 1 picture into clean.\n", [])
    assert 0.005 < np.mean(np.asarray(Image.open("clean/tea.png")) == 0) < 0.1
    assert inkapp("trace", "clean", "-o", "ink") == (0, "Traced 1 picture into ink.\n", [])
    assert inkapp("export", "ink", "--format", "mermaid", "-o", "out")[0] == 0
    assert Path("out/tea.mmd").read_text().count("-->") >= 3


def test_fit_labels_each_row(inkapp):
    along = np.linspace(0, 1, 40)
    points = np.vstack([np.c_[along, along], np.c_[along + 2, 1 - along]])
    np.savetxt("in.csv", points, delimiter=",", header="x,y", comments="")
    status, out, _ = inkapp("fit", "in.csv", "--shape", "line", "-o", "out.csv")
    assert (status, out) == (0, "Wrote out.csv: 2 shapes and 0 outliers.\n")
    labels = [row["label"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())]
    assert labels == [labels[0]] * 40 + [labels[-1]] * 40


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_files(inkapp):
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, host="127.0.0.1", **options) as cluster:
        address = cluster.scheduler_address
        assert inkapp("label", SAMPLE, "-o", "there", "--scheduler", address)[0] == 0
        assert cluster.scheduler.n_tasks
    inkapp("label", SAMPLE, "-o", "here")
    for path in Path("here").glob("*.inkml"):
        assert path.read_bytes() == Path("there", path.name).read_bytes()


def test_processes_give_the_same_measures_and_report_bad_files(inkapp, monkeypatch):
    inkapp("label", SAMPLE, "-o", "out")
    Path("out/bad.inkml").write_text("<ink>")
    in_threads = inkapp("evaluate", "out", "--unreviewed")
    monkeypatch.setattr("inkapp.tasks.batch.parallel.WORTH_PROCESSES", 1)
    assert inkapp("evaluate", "out", "--unreviewed") == in_threads
    assert "bad.inkml" in in_threads[2][0]
