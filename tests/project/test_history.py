"""Any sequence of edits is undone and redone exactly, through reopening and restoring."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from project.toy_pages import answered, blank_page, random_edit, random_picture_edit, work_on

from inkapp.project.items import Kind, Status
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store import backups


class History(RuleBasedStateMachine):
    """The model is a list of states and a place in it. A state has each item's work and status."""

    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.project = Project(Path(self.folder.name))
        self.picture = blank_page(self.project, Kind.IMAGE).item
        self.drawing = blank_page(self.project, Kind.INK).item
        self.states, self.place = [self.stored()], 0

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def stored(self):
        items = self.project.items()
        return {each.id: (work_on(self.project.any_page(each.id)), each.status) for each in items}

    def step(self, item, work, status):
        self.states[self.place + 1 :] = [self.states[self.place] | {item: (work, status)}]
        self.place += 1

    def save(self, edited):
        work = work_on(edited)
        if self.project.save("Edit", edited).revision != edited.revision:
            self.step(edited.item, work, Status.IN_PROGRESS)
        else:
            assert work == self.states[self.place][edited.item][0]

    @rule(data=st.data())
    def edit_drawing(self, data):
        page = self.project.page(self.drawing)
        self.save(random_edit(data, answered(self.project, page)))

    @rule(data=st.data())
    def edit_picture(self, data):
        page = self.project.picture_page(self.picture)
        self.save(random_picture_edit(data, answered(self.project, page)))

    @rule(item=st.sampled_from([1, 2]))
    def skip(self, item):
        work, status = self.states[self.place][item]
        self.project.skip(item)
        if status is not Status.SKIPPED:
            self.step(item, work, Status.SKIPPED)

    @rule()
    def undo(self):
        assert (self.project.undo() is not None) == (self.place > 0)
        self.place = max(self.place - 1, 0)

    @rule()
    def redo(self):
        assert (self.project.redo() is not None) == (self.place < len(self.states) - 1)
        self.place = min(self.place + 1, len(self.states) - 1)

    @rule(from_backup=st.booleans())
    def reopen(self, from_backup):
        self.project.close()
        if from_backup:
            backups.restore(self.project.folder / PROJECT_FILE)
        self.project = Project(self.project.folder)

    @invariant()
    def agrees_with_the_model(self):
        assert self.stored() == self.states[self.place]


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=25, stateful_step_count=40)
