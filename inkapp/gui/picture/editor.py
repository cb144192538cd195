"""The editor of pictures, which puts their layers and tools on the canvas."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, QRectF, QSignalBlocker, Signal

from inkapp.geometry import Keypoints
from inkapp.gui.app.settings import Settings
from inkapp.gui.canvas.badge_layer import BadgeLayer
from inkapp.gui.canvas.parts import Layer, Tool
from inkapp.gui.canvas.toolbox import Toolbox
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.editor import ObjectListing
from inkapp.gui.picture import advice, brushes, figure_tools, layers, pose_tools, tools
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.encoder import Encoder
from inkapp.gui.picture.jobs import PictureJobs
from inkapp.gui.picture.listing import ObjectList, listed
from inkapp.gui.picture.panel import PicturePanel
from inkapp.gui.picture.placing import Placing
from inkapp.gui.picture.point_card import PointCard
from inkapp.gui.picture.scan_overlays import ScanOverlays
from inkapp.gui.picture.scene import PictureScene, Preview, rectangle
from inkapp.gui.picture.selection import SelectionCommands
from inkapp.gui.picture.threshold import ThresholdControl
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.words.captions import PictureCaptions
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Object, Traits, TraitsChange
from inkapp.project.page import Request
from inkapp.project.picture_page import SEGMENT, PicturePage
from inkapp.proposers.table import CLEAN
from inkapp.tasks.projects.loading import Levels, LoadedPicture, halvings

TOOLS = {
    Command.PEN: brushes.ScribbleTool,
    Command.ENCLOSE: tools.BoxHintTool,
    Command.CLICK: tools.ClickHintTool,
    Command.BRUSH: brushes.BrushTool,
    Command.ERASER: brushes.EraserTool,
    Command.FILL: tools.FillTool,
    Command.POLYGON: figure_tools.PolygonTool,
    Command.ADD_POLYGON: figure_tools.AddPolygonTool,
    Command.SUBTRACT_POLYGON: figure_tools.SubtractPolygonTool,
    Command.KNIFE: figure_tools.KnifeTool,
    Command.BOX: figure_tools.BoxTool,
    Command.ROTATED_BOX: pose_tools.RotatedBoxTool,
    Command.POINT: figure_tools.PointTool,
    Command.SELECT: tools.SelectTool,
    Command.REJECT: tools.RejectTool,
}
NEURAL_TOOLS = (Command.ENCLOSE, Command.CLICK)
CROWDED = 200
"""A picture with more objects is redrawn in tiles, over several frames."""
FIRST_OPACITY = 0.4
SMOOTHNESS_SPAN = 64
"""The ratio between the ends of the slider, whose middle is a smoothness of 1."""


class PictureEditor(QObject):
    """The `Editor` of pictures. `changed` follows the selection and the tool."""

    changed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        suggestions: Suggestions,
        canvas: Canvas,
        actions: Actions,
        settings: Settings,
    ) -> None:
        super().__init__(canvas)
        self.scene = PictureScene(self)
        self.edits = PictureEdits(workspace, self.scene, canvas)
        self.encoder = Encoder(workspace, items, suggestions)
        self.panel = PicturePanel(actions, settings.opacity(FIRST_OPACITY))
        self.jobs = PictureJobs(suggestions, self.scene, self.edits, self.panel)
        self.scan_overlays = ScanOverlays(self.scene, suggestions, self.panel.scan)
        self._threshold = ThresholdControl(workspace, suggestions, self.panel)
        self.placing = Placing(workspace, self.scene, self.edits)
        self.point_card = PointCard(actions)
        parts = canvas, self.scene, self.edits
        made: dict[Command, Tool] = {command: tool(*parts) for command, tool in TOOLS.items()}
        made[Command.KEYPOINTS] = pose_tools.KeypointTool(*parts, self.placing)
        self.toolbox = Toolbox(made, Command.PEN, canvas, actions, settings)
        self.selection = SelectionCommands(*parts, self.toolbox, actions)
        self._tools = made
        self._workspace, self._canvas = workspace, canvas
        self._actions, self._settings = actions, settings
        self._suggestions = suggestions
        self._captions = PictureCaptions()
        self._list = ObjectList(self.scene)
        self._loaded: LoadedPicture | None = None
        self._stretcher = Worker("contrast", self)
        self._connect()
        self._show_crosshairs()

    @property
    def is_placing(self) -> bool:
        return self.toolbox.current is Command.KEYPOINTS

    def handlers(self) -> Handlers:
        page = self.scene.page
        if page is None:
            return {}
        handlers: Handlers = {
            **self.edits.handlers(page),
            **self.jobs.handlers(page),
            **self.toolbox.handlers(),
            **self._threshold.handlers(),
            **self.selection.handlers(),
            Command.CROSSHAIRS: self._show_crosshairs,
            Command.HIDE_OVERLAYS: self._stack_layers,
            Command.OUTLINES_ONLY: self._stack_layers,
            Command.SELECT_ALL: lambda: self.scene.select(each.id for each in page.shown),
            Command.DESELECT: self._let_go,
            Command.FIND_SIMILAR: self._find_similar,
            Command.FIT: self._fit,
        }
        if self.is_placing:
            handlers |= self.placing.handlers()
        if len(self.scene.draft):
            handlers[Command.ACCEPT] = self._close_draft
            handlers[Command.UNDO] = lambda: self.scene.set_draft(self.scene.draft[:-1])
        return handlers

    def advice(self, page: PicturePage, verdict: str) -> str:
        if waiting := advice.on_waiting(page, self._suggestions):
            return waiting
        if self.is_placing:
            return advice.on_keypoints(self.placing)
        tool, name = self.toolbox.current, self.edits.class_name
        return (
            advice.on_selection(self.scene, tool, self.selection.takes_class)
            or verdict
            or advice.on_sketch(page, self._loaded, self.toolbox.chosen)
            or advice.on_page(page, tool, name)
        )

    def active_class(self) -> str:
        return self.edits.class_name

    def choose_class(self, chosen: ObjectClass) -> None:
        """Reclass the selection if a class would be meant for it, or else turn to a new object."""
        if self.selection.takes_class:
            self.edits.set_class(chosen)
        else:
            self.edits.take_class(chosen.id)

    def takes_class(self) -> bool:
        return True

    def selected_objects(self) -> Sequence[Object]:
        return self.scene.selected

    def selected_traits(self) -> list[Traits]:
        return [each.traits for each in self.scene.selected]

    def set_traits(self, label: str, change: TraitsChange) -> None:
        self.edits.set_traits(label, change)

    def listing(self) -> ObjectListing:
        return self._list.listing()

    def doubts(self) -> Sequence[int]:
        """The suggestions head the list, in this order."""
        return range(len(self.scene.page.suggested) if self.scene.page else 0)

    def go_to(self, row: int) -> None:
        chosen = listed(self.scene)[row]
        self.scene.select([chosen.id])
        self._canvas.reveal(rectangle(chosen.shape.bounds))

    def show_object(self, object_id: int) -> None:
        ids = [each.id for each in listed(self.scene)]
        if object_id in ids:
            self.toolbox.take(Command.SELECT)
            self.go_to(ids.index(object_id))

    def show_cards(self) -> None:
        """While keypoints are in hand, their list takes the room of the picture's panel."""
        has_points = [isinstance(each.shape, Keypoints) for each in self.scene.selected] == [True]
        is_listed = self._loaded is not None and (self.is_placing or has_points)
        self.point_card.setVisible(is_listed)
        self.panel.setVisible(self._loaded is not None and not is_listed)
        self._show_engine()
        if is_listed:
            colour = self.scene.colour(self.placing.class_name)
            self.point_card.show_points(self.placing, colour, self.is_placing)
            self._canvas.refresh_hover()

    def close(self) -> None:
        self.panel.proof.shut()
        self.panel.scan.shut()
        for part in (self.encoder, self.edits, self.scan_overlays, self._stretcher):
            part.close()

    def _close_draft(self) -> None:
        tool = self._tools[self.toolbox.current]
        if isinstance(tool, figure_tools.PolygonTool) and not tool.close():
            self._workspace.remarked.emit("A polygon needs three corners. Click the next.")

    def _show_crosshairs(self) -> None:
        for tool in self._tools.values():
            if isinstance(tool, tools.AimedTool):
                tool.shows_crosshairs = self._actions[Command.CROSSHAIRS].isChecked()
        self._canvas.refresh_hover()

    def _choose_point(self, index: int) -> None:
        self.toolbox.take(Command.KEYPOINTS)
        self.placing.choose(index)

    def _connect(self) -> None:
        panel = self.panel
        self._workspace.changed.connect(self._follow)
        self.scene.damaged.connect(self._repaint)
        self.scene.selection_changed.connect(self.placing.follow)
        self.edits.class_taken.connect(self.placing.follow)
        self.placing.changed.connect(self.changed)
        self.selection.changed.connect(self.changed)
        self.point_card.points.table.chosen.connect(self._choose_point)
        self.scene.selection_changed.connect(self.changed)
        self.scene.draft_changed.connect(self._canvas.refresh_hover)
        self.scene.draft_changed.connect(self.changed)
        self.edits.class_taken.connect(self.changed)
        self.toolbox.taken.connect(self.scene.drop_draft)
        self.toolbox.taken.connect(self.changed)
        self.toolbox.resized.connect(self._workspace.announced)
        self.jobs.tool_wanted.connect(self.toolbox.take)
        self.scan_overlays.failed.connect(self._suggestions.failed)
        self.encoder.changed.connect(self._show_engine)
        self.toolbox.taken.connect(self._wake_encoder)
        panel.opacity.valueChanged.connect(self._set_opacity)
        panel.smoothness.valueChanged.connect(self._set_smoothness)
        panel.black.valueChanged.connect(self._set_contrast)
        panel.white.valueChanged.connect(self._set_contrast)

    def _follow(self) -> None:
        loaded, was_crowded = self._workspace.picture, self._is_crowded()
        previews = [each for each in self._workspace.previews if isinstance(each, Preview)]
        self.scene.show(self._workspace.page_of(PicturePage), previews)
        if self._captions.follow(self.scene.page):
            self._canvas.invalidate()
        if loaded is not self._loaded:
            self._loaded = None  # So that resetting the levels stretches nothing.
            self._stretcher.cancel()
            self.panel.offer_contrast(loaded is not None and loaded.picture.deep is not None)
            self._loaded = loaded
            self.scene.drop_draft()
            if loaded is None:
                self.scene.levels = ()
                self._canvas.clear()
            else:
                self.scene.levels = loaded.levels
                self._stack_layers()
                self._fit()
                with QSignalBlocker(self):  # The window is about to follow the page in any case.
                    self.toolbox.take(self._first_tool())
                    self.edits.join_search()
        elif was_crowded != self._is_crowded():
            self._stack_layers()
        self.panel.offer_tracing(loaded is not None and loaded.is_page)
        self.panel.show_scan(bool(self.scene.page and self.scene.page.class_asked_of(CLEAN)))
        self._threshold.follow(self.scene.page)
        self._wake_encoder()
        self.placing.follow()
        self.jobs.show_progress()
        self.scan_overlays.follow()

    def _first_tool(self) -> Command:
        """Until the user picks a tool, a click on an object that came with a picture selects it."""
        if self.toolbox.chosen:
            return self.toolbox.current
        page = self.scene.page
        return (
            Command.SELECT
            if page and page.objects and not (page.hints or page.request)
            else Command.PEN
        )

    def _set_smoothness(self) -> None:
        self._suggestions.resources.smoothness = SMOOTHNESS_SPAN ** (
            self.panel.smoothness.share - 0.5
        )
        if self.scene.page and self.scene.page.question == Request(SEGMENT):
            self._suggestions.ask_again()

    def _wake_encoder(self) -> None:
        if self.toolbox.current in NEURAL_TOOLS or (self.scene.page and self.scene.page.hints):
            self.encoder.wake()

    def _show_engine(self) -> None:
        """The neural engine is advertised only beside the tools that gain most from it."""
        encoder, page, tool = self.encoder, self.scene.page, self.toolbox.current
        is_segmenting = bool(page and page.question == Request(SEGMENT))
        is_named = not encoder.is_resting and (is_segmenting or tool in NEURAL_TOOLS)
        name = "Neural engine" if encoder.is_ready else "Classic engine"
        self.panel.show_engine(name if is_named else "", encoder.state, encoder.share)
        self.panel.offer_smoothness(is_segmenting)
        self.panel.neural.setVisible(encoder.is_missing and tool in NEURAL_TOOLS)

    def _stack_layers(self) -> None:
        scene, pixels = self.scene, layers.PixelLayer(self.scene)
        outlines = self._actions[Command.OUTLINES_ONLY].isChecked()
        above: list[Layer] = [
            layers.OverlayLayer(scene, self.panel.opacity.share),
            layers.ObjectLayer(
                scene, 0 if outlines else self.panel.opacity.share, self._is_crowded()
            ),
            layers.ProofLayer(scene),
            layers.HintLayer(scene),
            self._captions,
            layers.HandleLayer(scene),
        ]
        hidden = self._actions[Command.HIDE_OVERLAYS].isChecked()
        badges = None if hidden else BadgeLayer(layers.ObjectBadges(scene))
        self._canvas.set_layers(
            [] if hidden else above, pixels, badges=badges, crowded=self._is_crowded()
        )

    def _is_crowded(self) -> bool:
        return len(self.scene.shown) > CROWDED

    def _repaint(self, area: QRectF) -> None:
        self._canvas.invalidate(self._canvas.view.padded(area, layers.REACH))

    def _fit(self) -> None:
        self._canvas.fit(rectangle(self.scene.frame))

    def _find_similar(self) -> None:
        self.edits.find_similar(is_selecting=self.toolbox.current is Command.SELECT)

    def _let_go(self) -> None:
        self._canvas.abandon_gesture()
        self.scene.drop_draft()
        self.scene.select(())
        self._suggestions.stop()

    def _set_opacity(self) -> None:
        self._settings.save_opacity(self.panel.opacity.share)
        self._stack_layers()

    def _set_contrast(self) -> None:
        if self._loaded is None:
            return
        picture, shares = self._loaded.picture, (self.panel.black.share, self.panel.white.share)

        def stretch() -> Levels:
            low, high = np.interp(shares, (0, 1), picture.limits)
            return halvings(picture.with_contrast(low, high))

        self._stretcher.cancel()
        self._stretcher.submit(lambda _: stretch(), self._show_levels)

    def _show_levels(self, levels: Levels) -> None:
        self.scene.levels = levels
        self._canvas.invalidate()
