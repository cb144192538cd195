"""Attributes: the fields of the selected objects, and the dialog that defines a class's."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)

from inkapp.errors import InkappError
from inkapp.gui.panels.widgets import (
    STRETCH,
    Field,
    IconButton,
    column,
    holder,
    label,
    restyle,
    row,
)
from inkapp.project.attributes import Attribute, AttributeType, Value, as_text, check_attributes
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import Object, Origin

TYPE_NAMES = {
    AttributeType.FLAG: "Checkbox",
    AttributeType.CHOICE: "Menu",
    AttributeType.TEXT: "Text",
    AttributeType.INTEGER: "Whole number",
    AttributeType.NUMBER: "Number",
}
NOT_SET, SEVERAL = "Not set", "Several"
MOST_HEIGHT = 125
"""More fields than fit in this are scrolled, so that a selection never enlarges the window."""


class AttributeForm(QScrollArea):
    """A field for each attribute that the classes of all the selected objects define.

    Attributes:
        chosen: Sends an attribute's name and its new value, which is empty to remove it.
        refused: Sends why what was typed is no value.
        left: Sent when the user has finished typing.
    """

    chosen = Signal(str, object)
    refused = Signal(str)
    left = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fields: dict[Attribute, QCheckBox | QComboBox | Field] = {}
        self._shown: object = None
        self._form = QFormLayout(horizontalSpacing=10, verticalSpacing=5)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setWidget(holder(self._form))
        self.hide()

    def show_objects(self, classes: Sequence[ObjectClass], selected: Sequence[Object]) -> None:
        """A value that is being typed stays, unless the selection or its values have changed."""
        if (defined := shared_attributes(classes, selected)) != [*self.fields]:
            self._build(defined)
        attributes = [dict(each.traits.attributes) for each in selected if defined]
        values = {a: {own.get(a.name, "") for own in attributes} for a in defined}
        shown = [each.id for each in selected if defined], values
        for attribute, field in self.fields.items():
            if shown != self._shown or not isinstance(field, Field) or not field.isModified():
                _show_values(field, attribute, values[attribute])
        self._shown = shown
        self.setVisible(bool(defined))

    def _build(self, defined: Sequence[Attribute]) -> None:
        for field in self.fields.values():
            field.blockSignals(True)  # Losing the focus would send what is typed in it.
        while self._form.rowCount():
            self._form.removeRow(0)
        self.fields = {each: self._field(each) for each in defined}
        for each, field in self.fields.items():
            field.setAccessibleName(each.name)
            if isinstance(field, QCheckBox):
                self._form.addRow(field)
            else:
                self._form.addRow(label(each.name), field)
            field.show()
        self.setFixedHeight(min(self._form.sizeHint().height(), MOST_HEIGHT))

    def _field(self, attribute: Attribute) -> QCheckBox | QComboBox | Field:
        """A click on a checkbox or a menu leaves the keys with the canvas."""
        choose = partial(self.chosen.emit, attribute.name)
        if attribute.type is AttributeType.FLAG:
            box = QCheckBox(attribute.name.replace("&", "&&"))
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda: choose(box.checkState() is not Qt.CheckState.Unchecked))
            return box
        if attribute.type is AttributeType.CHOICE:
            menu = QComboBox(minimumContentsLength=6)
            menu.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            menu.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            menu.addItems([NOT_SET, *attribute.choices])
            menu.activated.connect(lambda index: choose(("", *attribute.choices)[index]))
            return menu
        field = Field()
        field.left.connect(self.left)
        field.editingFinished.connect(partial(self._take_text, attribute, field))
        return field

    def _take_text(self, attribute: Attribute, field: Field) -> None:
        if field.isModified():
            field.setModified(False)
            try:
                self.chosen.emit(attribute.name, attribute.parse(field.text().strip()))
            except InkappError as error:
                self.refused.emit(str(error))


def shared_attributes(
    classes: Sequence[ObjectClass], selected: Sequence[Object]
) -> list[Attribute]:
    """List those that the class of every one of these objects defines."""
    names = {each.class_name for each in selected}
    lists = [each.attributes for each in classes if each.name in names] if names else []
    if not lists or len(lists) < len(names):
        return []
    return [each for each in lists[0] if all(each in others for others in lists)]


def authorship(selected: Sequence[Object]) -> str:
    """Say who made these labels, and for one, when."""
    labels = [each for each in selected if each.is_confirmed]
    authors = ", ".join(sorted({each.author for each in labels if each.author}))
    if len(labels) != 1 or not (authors or labels[0].origin is not Origin.IMPORT):
        return authors and f"By {authors}"
    try:
        time = datetime.fromisoformat(labels[0].edited).replace(tzinfo=UTC).astimezone()
    except (ValueError, OverflowError):  # It is unknown, or a file spelled it in its own way.
        return authors and f"By {authors}"
    return f"{f'By {authors},' if authors else 'Labelled'} {time.day} {time:%b %Y, %H:%M}"


def _show_values(
    field: QCheckBox | QComboBox | Field, attribute: Attribute, values: set[Value]
) -> None:
    text = as_text(next(iter(values))) if len(values) == 1 else None
    if isinstance(field, QCheckBox):
        ticks, states = {bool(attribute.typed(each)) for each in values}, Qt.CheckState
        field.setTristate(len(ticks) > 1)
        state = states.Checked if True in ticks else states.Unchecked
        field.setCheckState(states.PartiallyChecked if len(ticks) > 1 else state)
    elif isinstance(field, QComboBox):
        choices = ("", *attribute.choices)
        field.setPlaceholderText(text or SEVERAL)
        field.setCurrentIndex(choices.index(text) if text in choices else -1)
    else:
        field.setPlaceholderText(SEVERAL if text is None else TYPE_NAMES[attribute.type])
        field.setText(text or "")


class _Definition(QWidget):
    """A row of the dialog: one attribute's name, type and choices."""

    def __init__(self, attribute: Attribute) -> None:
        super().__init__()
        self._given = attribute.choices
        self.name = QLineEdit(attribute.name, placeholderText="Name")
        self.type = QComboBox()
        self.choices = QLineEdit(", ".join(attribute.choices))
        self.choices.setMinimumWidth(240)
        self.remove = IconButton("close", "Remove this attribute")
        self.type.addItems([*TYPE_NAMES.values()])
        self.type.setCurrentText(TYPE_NAMES[attribute.type])
        self.type.currentIndexChanged.connect(self._suit_type)
        fields = {"Name": self.name, "Type": self.type, "Choices": self.choices}
        for name, field in fields.items():
            field.setAccessibleName(name)
        self.setLayout(row(*fields.values(), self.remove))
        self._suit_type()

    def attribute(self) -> Attribute:
        """Choices that were not edited stay whole, though a file gave them commas."""
        kind, text = [*TYPE_NAMES][self.type.currentIndex()], self.choices.text()
        typed = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
        choices = self._given if text == ", ".join(self._given) else typed
        return Attribute(self.name.text().strip(), kind, choices * (kind is AttributeType.CHOICE))

    def _suit_type(self) -> None:
        is_menu = self.attribute().type is AttributeType.CHOICE
        self.choices.setEnabled(is_menu)
        self.choices.setPlaceholderText("Choices, with commas between" * is_menu)


class AttributesDialog(QDialog):
    """The editor of the attributes that a class defines."""

    def __init__(
        self, parent: QWidget, edited: ObjectClass, save: Callable[[list[Attribute]], object]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Attributes of “{edited.name}”")
        self.rows: list[_Definition] = []
        self.note = label("Objects keep the values that they have.", "muted", wrap=True)
        self.add = QPushButton("Add attribute", autoDefault=False)
        self._save, self._list = save, column()
        kinds = QDialogButtonBox.StandardButton
        closing = QDialogButtonBox(kinds.Save | kinds.Cancel)
        closing.accepted.connect(self.accept)
        closing.rejected.connect(self.reject)
        self.add.clicked.connect(lambda: self._append(Attribute("")))
        parts = holder(self._list), row(self.add, STRETCH), self.note, closing
        layout = column(*parts, margin=18, spacing=12)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        for each in edited.attributes or [Attribute("")]:
            self._append(each)

    def accept(self) -> None:
        attributes = [
            each for each in map(_Definition.attribute, self.rows) if each.name or each.choices
        ]
        try:
            check_attributes(attributes)
        except InkappError as error:
            restyle(self.note, str(error), "error")
        else:
            self._save(attributes)
            super().accept()

    def _append(self, attribute: Attribute) -> None:
        self.rows.append(added := _Definition(attribute))
        added.remove.clicked.connect(partial(self._remove, added))
        self._list.addWidget(added)
        added.name.setFocus()

    def _remove(self, removed: _Definition) -> None:
        self.rows.remove(removed)
        removed.deleteLater()
