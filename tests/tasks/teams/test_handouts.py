from toy_teams import edit, pictures, state, stroke

from inkapp.project.edits import stroke_edits
from inkapp.project.models import Making, ModelRole
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.teams.handing_out import hand_out
from inkapp.tasks.teams.merging import merge


def test_the_model_in_use_goes_along_without_what_it_learned_from(tmp_path):
    role = ModelRole.OBJECTS
    with pictures(tmp_path / "mine") as mine:
        mine.models.add(
            role, Making.RETRAINED, b"weights", after=None, learned={2: 7}, classes=["cat"]
        )
        (path,) = hand_out(mine, tmp_path, ["Ann"], items=[1])
    with open_project(path).project as theirs:
        (model,) = theirs.models.history(role)
        assert (theirs.models.data(model.id), model.learned) == (b"weights", {})
        assert [each.name for each in theirs.picture_page(1).classes] == ["cat"]


def test_tracings_stay_with_their_pictures(tmp_path):
    with pictures(tmp_path / "mine") as mine:
        edit(mine, traced := mine.tracings.made_for(1), stroke_edits.add_stroke, stroke(1))
        ((path, items),) = hand_out(mine, tmp_path, ["Ann"], items=[traced, 2]).items()
        assert items == [1, 2, traced]
        with open_project(path).project as theirs:
            for item in traced, theirs.tracings.made_for(2):
                edit(theirs, item, stroke_edits.add_stroke, stroke(2))
            assert merge(mine, [theirs.folder]).added == (mine.tracings.of(2),)
            assert state(mine) == state(theirs)
