from contextlib import ExitStack

import pytest
from toy_teams import copy_of, pictures

from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.teams.handing_out import hand_out


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def mine(tmp_path, keep):
    project = keep(pictures(tmp_path / "mine"))
    project.author = "Me"
    return project


@pytest.fixture(params=["copy", "handout"])
def share(request, keep, tmp_path):
    """Give a colleague the whole of a project, in one way or the other."""

    def share(project, name="Ann"):
        if request.param == "copy":
            theirs = keep(copy_of(project, name))
        else:
            (path,) = hand_out(project, tmp_path, [name], items=[i.id for i in project.items()])
            theirs = keep(open_project(path).project)
        theirs.author = name
        return theirs

    return share
