"""Puts a drawing's layers and tools on the canvas, and answers the commands about drawings."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from inkapp.gui.app.settings import Settings
from inkapp.gui.canvas.badge_layer import BadgeLayer
from inkapp.gui.canvas.parts import WOBBLE, Layer, Tool
from inkapp.gui.canvas.toolbox import Toolbox
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.editor import ObjectListing
from inkapp.gui.ink import diagram_layers, layers, wording
from inkapp.gui.ink.badges import SymbolBadges
from inkapp.gui.ink.edits import InkEdits
from inkapp.gui.ink.fragments import Fragments
from inkapp.gui.ink.links import ShownLinks
from inkapp.gui.ink.listing import SymbolList
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.second_thoughts import SecondThoughts
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.ink.tidied import ShownTidy
from inkapp.gui.ink.tools.eraser import Eraser
from inkapp.gui.ink.tools.knife import Knife
from inkapp.gui.ink.tools.linker import Linker
from inkapp.gui.ink.tools.pen import Pen
from inkapp.gui.ink.tools.selector import Selector
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.ink.strokes import Stroke, merge_pieces, overlaps
from inkapp.project.classes import ObjectClass
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import Object, Traits, TraitsChange
from inkapp.project.pieces import Pieces

CROWDED = 600
"""A page with more strokes has hairline ink, which Qt paints many times faster, in tiles."""


class InkEditor(QObject):
    """The `Editor` of drawings. `changed` follows the selection, the tool and the pen's class."""

    changed = Signal()

    def __init__(
        self,
        workspace: Workspace,
        suggestions: Suggestions,
        canvas: Canvas,
        actions: Actions,
        settings: Settings,
    ) -> None:
        super().__init__(canvas)
        self.scene = InkScene(self)
        self.links = ShownLinks(self)
        self.tidied = ShownTidy(self.scene)
        self._workspace, self._canvas = workspace, canvas
        self._actions, self._suggestions = actions, suggestions
        Fragments(workspace, suggestions, self.scene, canvas, actions[Command.SHOW_GRAPH])
        self._pen_class: int | None = None
        self._shown_item: int | None = None
        self._links_are_stacked = False
        self._badges: BadgeLayer[ShownSymbol] | None = None
        self._list = SymbolList(self.scene)
        self.edits = InkEdits(workspace, self.scene, canvas)
        self._second_thoughts = SecondThoughts(workspace, suggestions, self.scene)
        self._pen = Pen(canvas, self._draw)
        self._weight = layers.Weight(self._pen.size)
        tools: dict[Command, Tool] = {
            Command.PEN: self._pen,
            Command.ERASER: Eraser(canvas, self.scene, self.edits.erase),
            Command.SELECT: Selector(canvas, self.scene, self.edits.move, self._badged),
            Command.CUT: Knife(canvas, self.scene, self.edits.cut),
            Command.LINK: Linker(canvas, self.scene, self.links, self.edits.link),
        }
        self.toolbox = Toolbox(tools, Command.SELECT, canvas, actions, settings)
        self.toolbox.taken.connect(self._take_tool)
        self.toolbox.resized.connect(workspace.announced)
        self.toolbox.resized.connect(self._stack_layers)
        self.scene.damaged.connect(self._repaint)
        self.scene.stroke_added.connect(self._paint_on_top)
        self.scene.all_damaged.connect(canvas.invalidate)
        self.links.changed.connect(canvas.invalidate)
        self.tidied.changed.connect(canvas.invalidate)
        self.scene.selection_changed.connect(self.changed)
        workspace.changed.connect(self._follow)

    @property
    def tool(self) -> Command:
        return self.toolbox.current

    @property
    def shows_links(self) -> bool:
        wanted = self.tool is Command.LINK or self._actions[Command.SHOW_LINKS].isChecked()
        return wanted and not self.scene.scatter

    @property
    def pen_class(self) -> ObjectClass | None:
        """The class given to new strokes, or None to leave that to the model."""
        return next((each for each in self._workspace.classes if each.id == self._pen_class), None)

    def handlers(self) -> Handlers:
        if (page := self._workspace.page_of(InkPage)) is None:
            return {}
        return {
            **self.edits.handlers(),
            **self._second_thoughts.handlers(),
            **self._step_handlers(),
            **self.toolbox.handlers(),
            Command.HIDE_OVERLAYS: self._toggle,
            Command.SHOW_GRAPH: self._toggle,
            Command.SHOW_LINKS: self._toggle,
            Command.SELECT_ALL: lambda: self.scene.select(page.drawn_ink),
            Command.DESELECT: self._let_go,
            Command.FIT: self._fit,
        }

    def advice(self, page: InkPage, verdict: str) -> str:
        delay = self._suggestions.doing
        if self._suggestions.has_failed and page.needs_suggestion:
            delay = (
                "The model failed on this page. An edit makes it try again. "
                f"To label by hand, turn off Model > {Command.KEEP_SUGGESTING.title}."
            )
        spread = wording.spread_advice(self._second_thoughts.latest_spread())
        return spread or wording.advice(self.scene, self.tool, self.pen_class, page, verdict, delay)

    def active_class(self) -> str | None:
        """That is the selection's, if it has just one, or else the pen's."""
        if self.scene.selection:
            names = {each.class_name for each in self.selected_objects()}
            return names.pop() if len(names) == 1 else None
        return self.pen_class.name if self.pen_class and self.tool is Command.PEN else None

    def choose_class(self, chosen: ObjectClass) -> None:
        """Give a class to the selection, or else to the pen. Choosing it again frees the pen."""
        if self.scene.selection:
            self._second_thoughts.begin_spread()
            self.edits.set_class(chosen.name)
        elif self.tool is Command.PEN:
            self._pen_class = None if self._pen_class == chosen.id else chosen.id
            self.changed.emit()
        else:
            self._workspace.remarked.emit(
                "Nothing is selected. Click a symbol, then set its class."
            )

    def takes_class(self) -> bool:
        return bool(self.scene.selection)

    def selected_objects(self) -> Sequence[Object]:
        return self.scene.symbols_holding(self.scene.selection)

    def selected_traits(self) -> list[Traits]:
        traits = [each.traits for each in self.selected_objects()]
        return (traits or [Traits()]) if self.scene.selection else []

    def set_traits(self, label: str, change: TraitsChange) -> None:
        self.edits.set_traits(label, self.scene.selection, change)

    def listing(self) -> ObjectListing:
        return self._list.listing()

    def doubts(self) -> Sequence[int]:
        return self._list.doubts()

    def go_to(self, row: int) -> None:
        self._show_ink(self._list.rows[row].ink)

    def show_object(self, object_id: int) -> None:
        page = self._workspace.page_of(InkPage)
        for symbol in page.shown if page else ():
            if symbol.id == object_id:
                self._show_ink(merge_pieces(symbol.pieces))

    def _step_handlers(self) -> Handlers:
        """With no selection Shift+Tab moves the focus, so that keys can still leave the canvas."""
        handlers: Handlers = {}
        if self.scene.symbols.shown:
            handlers[Command.NEXT_OBJECT] = partial(self._step, 1)
            if self.scene.selection:
                handlers[Command.PREVIOUS_OBJECT] = partial(self._step, -1)
        return handlers

    def _step(self, way: int) -> None:
        """Go round the symbols in the order of drawing, which correcting them leaves alone."""
        inks = sorted(each.ink for each in self.scene.symbols.listed())
        if not inks:
            return
        first = self.scene.selection[:1]
        here = next((row for row, ink in enumerate(inks) if overlaps(ink, first)), None)
        if here is None:
            here = bisect_left(inks, first) - (way > 0)
        self._show_ink(inks[(here + way) % len(inks)])

    def _badged(self, point: QPointF) -> ShownSymbol | None:
        return self._badges.key_at(point) if self._badges else None

    def _show_ink(self, pieces: Pieces) -> None:
        self.scene.select(pieces)
        self._canvas.reveal(self.scene.bounds(pieces))

    def _follow(self) -> None:
        page, was_crowded = self._workspace.page_of(InkPage), self._is_crowded()
        if self._canvas.gesture and page is not None and page.strokes != self.scene.strokes:
            self._canvas.abandon_gesture()  # It may hold indices of the old strokes.
        self.scene.show(page)
        self.tidied.follow(page)
        self.scene.show_queued([s for s in self._workspace.previews if isinstance(s, Stroke)])
        self._find_links()
        item, shown = page.item if page else None, self._shown_item
        self._shown_item = item
        if page is None:
            if shown is not None:
                self._canvas.clear()
        elif item != shown:
            self._stack_layers()
            self._fit()
            self.toolbox.take(self._first_tool(page))
        elif was_crowded != self._is_crowded():
            self._stack_layers()

    def _first_tool(self, page: InkPage) -> Command:
        """Unless the user has picked another tool, a click on ink selects it and leaves no dot."""
        if not page.strokes:
            return Command.PEN
        return Command.SELECT if page.scatter else self.toolbox.chosen or Command.SELECT

    def _find_links(self) -> None:
        self.links.follow(self._workspace.page_of(InkPage) if self.shows_links else None)

    def _take_tool(self) -> None:
        if self.shows_links == self._links_are_stacked:
            self.changed.emit()
        else:
            self._toggle()

    def _toggle(self) -> None:
        self._find_links()
        self._stack_layers()
        self.changed.emit()

    def _stack_layers(self) -> None:
        scene = self.scene
        self._weight = weight = layers.Weight(
            self._pen.size, scene.index.grain(), self._is_crowded()
        )
        self._badges = None
        overlays = not self._actions[Command.HIDE_OVERLAYS].isChecked()
        stack: list[Layer] = (
            [diagram_layers.DotLayer(scene, coloured=overlays)]
            if scene.scatter
            else [layers.SelectionLayer(scene, weight), layers.InkLayer(scene, weight, overlays)]
        )
        if overlays and not scene.scatter:
            stack.insert(0, layers.HaloLayer(scene, weight))
        if overlays and self._actions[Command.SHOW_GRAPH].isChecked():
            stack += [layers.GraphLayer(scene)]
        elif overlays:
            stack += [diagram_layers.CurveLayer(scene, 1.5 if scene.scatter else self._pen.size)]
            stack += [self.tidied]
            if self.shows_links:
                stack += [diagram_layers.LinkLayer(self.links)]
            else:
                self._badges = BadgeLayer(SymbolBadges(scene, weight))
                stack += [diagram_layers.CaptionLayer(scene)]
        stack += [layers.StrokeLayer(scene.queued, weight)]
        self._links_are_stacked = self.shows_links
        photograph = self._workspace.underlay
        backdrop = diagram_layers.PhotographLayer(photograph.levels) if photograph else None
        self._canvas.set_layers(stack, backdrop, badges=self._badges, crowded=self._is_crowded())

    def _is_crowded(self) -> bool:
        return len(self.scene.strokes) > CROWDED

    def _paint_on_top(self, stroke: int) -> None:
        """A new stroke hides nothing, so the ink around it need not be painted again."""
        area = self.scene.bounds((self.scene.whole(stroke),))
        is_plain = not (self.scene.scatter or self.scene.strokes[stroke].brush)
        if not is_plain or self._actions[Command.SHOW_GRAPH].isChecked():
            self._repaint(area)
        else:
            layer = layers.StrokeLayer([self.scene.strokes[stroke]], self._weight)
            self._canvas.overpaint(layer, self._canvas.view.padded(area, layers.REACH))

    def _repaint(self, area: QRectF) -> None:
        """The graph's edges can reach anywhere, so while it shows every change repaints it all."""
        everything = self._actions[Command.SHOW_GRAPH].isChecked()
        self._canvas.invalidate(
            None if everything else self._canvas.view.padded(area, layers.REACH)
        )

    def _fit(self) -> None:
        """A page that was drawn here is never shown larger than it was drawn."""
        page = self._workspace.page
        has_source = page is not None and self._workspace.project.item(page.item).path is not None
        if photograph := self._workspace.underlay:
            self._canvas.fit(QRectF(0, 0, *photograph.levels[0].shape[1::-1]))
        else:
            self._canvas.fit(self.scene.index.bounds(), enlarge=has_source)

    def _draw(self, stroke: Stroke) -> None:
        if (
            self.scene.scatter
            and np.ptp(stroke.points, axis=0).max() * self._canvas.view.scale < WOBBLE
        ):
            stroke = Stroke(stroke.points[:1])
        self._suggestions.wait_for_pen()
        self.edits.draw(stroke, self.pen_class.name if self.pen_class else None)

    def _let_go(self) -> None:
        """Dropping a selection leaves alone whatever was asked of it."""
        self._canvas.abandon_gesture()
        if not self.scene.selection:
            self._suggestions.stop()
        self._pen_class = None
        self.scene.select(())
        self.changed.emit()
