import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from inkapp import read_ink
from inkapp.cli.arguments import parse_arguments
from inkapp.project.pieces import is_fully_labelled
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.suggesting import resources_of, suggest_ahead

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "datasets" / "sample"
TEA = "1-make-tea.inkml"


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """The sample's ink with its true symbols."""
    folder = tmp_path_factory.mktemp("labelled")
    subprocess.check_call([sys.executable, ROOT / "tools/make_sample.py", folder, "--labelled"])
    return folder


def test_label_keeps_the_ink_and_labels_all_of_it(inkapp):
    assert inkapp("label", SAMPLE, "-o", "out") == (0, "Labelled 3 drawings into out.\n", [])
    for source in SAMPLE.iterdir():
        result = read_ink(Path("out", source.name))
        assert is_fully_labelled(result)
        for ours, theirs in zip(result.strokes, read_ink(source).strokes, strict=True):
            assert np.array_equal(ours.points, theirs.points)


def test_label_ignores_labels_and_keeps_namesakes_apart(inkapp, labelled):
    inkapp("label", SAMPLE / TEA, labelled / TEA, SAMPLE / TEA, "-o", "out")
    first, second = Path("out").glob("*.inkml")
    assert {first.name, second.name} == {TEA, "1-make-tea-2.inkml"}
    assert first.read_bytes() == second.read_bytes()


def test_label_accepts_a_blank_page_and_a_dot(inkapp):
    Path("blank.inkml").write_text("<ink/>")
    Path("dot.inkml").write_text("<ink><trace>1 1</trace></ink>")
    assert inkapp("label", ".", "-o", "out") == (0, "Labelled 2 drawings into out.\n", [])
    Path("blank.inkml").write_text("<ink></ink>")
    again = "Labelled 2 drawings into out; 1 up to date already.\n"
    assert inkapp("label", ".", "-o", "out") == (0, again, [])
    assert len(read_ink("out/dot.inkml").symbols) == 1


def test_bad_inputs_are_named_and_the_batch_goes_on(inkapp):
    Path("bad.inkml").write_text("<ink>")
    Path("empty").mkdir()
    status, _, errors = inkapp("label", "bad.inkml", "gone", "empty", SAMPLE / TEA, "-o", "out")
    assert status == 1
    causes = ["bad.inkml: it is not well-formed", "gone: No such file", "no ink in empty"]
    assert all(cause in line for cause, line in zip(causes, errors, strict=True))
    assert [path.name for path in Path("out").glob("*.inkml")] == [TEA]


def test_label_does_not_replace_reviewed_labels(inkapp, labelled):
    assert inkapp("export", labelled, "--format", "inkml", "-o", "out")[0] == 0
    status, _, (error,) = inkapp("label", SAMPLE / TEA, "-o", "out")
    assert (status, "was kept" in error) == (1, True)
    assert read_ink(Path("out", TEA)).symbols == read_ink(labelled / TEA).symbols


def test_a_trained_model_is_evaluated_without_seeing_the_labels(inkapp, labelled):
    assert inkapp("train", labelled / TEA, "-o", "new.model")[0] == 0
    status, out, _ = inkapp("evaluate", labelled / TEA, SAMPLE, "--model", "new.model", "--json")
    result = json.loads(out)
    assert (status, result["counts"]["diagrams"]["total"], result["left_out"]) == (0, 1, 3)
    assert result["strokes"] > 0.9

    swapped = (labelled / TEA).read_text().replace(">text<", ">arrow<")
    Path("swapped.inkml").write_text(swapped)
    _, out, _ = inkapp("evaluate", "swapped.inkml", "--model", "new.model", "--json")
    assert json.loads(out)["strokes"] < 0.5


def test_suggestions_are_learned_and_scored_only_when_asked_for(inkapp):
    shutil.copytree(SAMPLE, "project")
    with open_project(Path("project")).project as project:
        suggest_ahead(resources_of(project, PictureCache(project)), 1)
    for words in ["evaluate", "project"], ["train", "project", "-o", "new.model"]:
        assert inkapp(*words)[0] == 1
        status, out, _ = inkapp(*words, "--unreviewed")
        assert (status, "1 drawing" in out) == (0, True)


def test_evaluate_prints_a_table(inkapp):
    inkapp("label", SAMPLE, "-o", "out")
    printed = inkapp("evaluate", "out", "--unreviewed")[1]
    assert printed.splitlines()[-1] == "diagrams  100.00%  3 of 3"


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["lable", "x"], 2, "lable is not a command, a file or a folder"),
        (["label", SAMPLE], 2, "required: -o"),
        (["export", SAMPLE, "--format", "docx", "-o", "out"], 2, "invalid choice"),
        (["label", SAMPLE, "-o", "notes"], 1, "Cannot write"),
        (["label", SAMPLE, "-o", "out", "--model", "circuit"], 1, "no model circuit"),
        (["evaluate", SAMPLE, "--model", "notes"], 1, "Cannot use notes"),
        (["evaluate", SAMPLE], 1, "no labelled ink"),
        (["train", SAMPLE, "-o", "new.model"], 1, "no labelled ink"),
        (["train", "gone", "-o", "new.model"], 1, "Cannot read gone"),
        (["train", SAMPLE, "-o", "notes"], 1, "is not a model"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(inkapp, words, status, cause):
    Path("notes").write_text("mine")
    found, out, (error,) = inkapp(*words)
    assert (found, out) == (status, "")
    assert cause in error
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_anything_but_a_command_is_a_path_for_the_window():
    assert vars(parse_arguments([])) == {"command": None, "path": None}
    assert vars(parse_arguments([str(SAMPLE)])) == {"command": None, "path": SAMPLE}


def test_the_module_runs_as_a_program():
    output = subprocess.check_output([sys.executable, "-m", "inkapp", "--version"], text=True)
    assert output.startswith("inkapp ")
