import numpy as np

from inkapp.geometry import Keypoints, Skeleton
from inkapp.project.edits import hint_edits
from inkapp.project.objects import PictureObject, State
from inkapp.project.page import Request


def test_points_imported_after_a_change_of_skeleton_follow_its_undo_and_redo(project):
    def places(item):
        (each,) = project.picture_page(item).confirmed
        (known,) = project.classes()
        return dict(zip(known.skeleton.names, each.shape.points[:, 0].tolist(), strict=True))

    def bring(item, *xs):
        project.imports.picture(item, 32, 32, f"fingerprint {item}")
        points = Keypoints.of(np.array([[x, 5, 2] for x in xs], float))
        project.imports.objects(item, [PictureObject("bird", points)], ())

    project.add_files(["a.png", "b.png"], {"a.png": 1, "b.png": 1})
    bird = project.add_class("bird").id
    project.set_skeleton(bird, Skeleton(("beak", "tail", "foot")), [None] * 3)
    bring(1, 1, 2, 3)
    project.set_skeleton(bird, Skeleton(("tail", "beak", "claw")), [1, 0, 2])
    bring(2, 2, 1, 3)
    project.undo()
    assert places(1) == places(2) == {"beak": 1, "tail": 2, "foot": 3}
    project.redo()
    assert places(1) == places(2) == {"beak": 1, "tail": 2, "claw": 3}


def test_an_answer_that_was_worked_out_for_an_earlier_skeleton_is_not_stored(project):
    project.add_files(["a.png"], {"a.png": 1})
    project.imports.picture(1, 32, 32, "fingerprint")
    bird = project.add_class("bird").id
    project.set_skeleton(bird, Skeleton(("beak", "tail")), [None] * 2)
    page = project.save("Ask", hint_edits.ask(project.picture_page(1), Request("poses")))
    points = Keypoints.of(np.array([[1, 5, 2], [9, 5, 2.0]]))
    found = [PictureObject("bird", points, state=State.SUGGESTED)]
    assert project.store_answer(page, found)
    project.set_skeleton(bird, Skeleton(("tail", "beak")), [1, 0])
    assert project.store_answer(page, found) is None
