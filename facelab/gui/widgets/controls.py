"""The controls that stand beside a picture. Each has a value, a default and a tool tip."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from facelab.gui.theme import set_icon
from facelab.gui.widgets.basics import column, explain, label, row
from facelab.gui.widgets.text import as_caption

Value = TypeVar("Value")

_WIDEST_LIST = 500


class _CalmSlider(QSlider):
    """Until it is clicked, the wheel scrolls the column of controls and leaves the value alone."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class _CalmComboBox(QComboBox):
    """The wheel never changes the choice, which may start long work."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def showPopup(self) -> None:
        """The list is as wide as its longest entry, within reason, however narrow the box is."""
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 12, _WIDEST_LIST))
        super().showPopup()


class Control(QWidget):
    """Its place among its possible values is one integer, which is what gets remembered."""

    changed = Signal()
    sets_others = False
    """Whether it is a preset or a mode, which has to be set before the controls that it sets."""

    def __init__(self, name: str, content: QWidget) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.default_position = 0
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(content)

    @property
    def position(self) -> int:
        raise NotImplementedError

    def move_to(self, position: int) -> None:
        raise NotImplementedError

    def _options(self) -> list[Any]:
        raise NotImplementedError

    @property
    def setting(self) -> Any:
        """Its value as a lesson or a session writes it: a number, true or false, or a name."""
        return self._options()[self.position]

    def take_setting(self, setting: Any) -> bool:
        known = setting in self._options()
        if known:
            # The last of that name, which is the one that a session has just added.
            self.move_to(len(self._options()) - 1 - self._options()[::-1].index(setting))
        return known


class Slider(Control):
    """Steps through `values`, so that every stop is a round number."""

    def __init__(
        self,
        name: str,
        tip: str,
        values: list[Any],
        default: float,
        show: str | Callable[[Any], str] = "{:g}",
    ) -> None:
        self.slider = _CalmSlider(Qt.Orientation.Horizontal)
        self.readout = label(role="faint")
        heading = row(label(name), self.readout, stretch=(1,))
        super().__init__(name, column(heading, self.slider, spacing=0))
        self._show = show.format if isinstance(show, str) else show
        explain(self.slider, name, tip)
        self.setToolTip(self.slider.toolTip())
        self.slider.setPageStep(max(1, len(values) // 10))
        self.slider.valueChanged.connect(self._moved)
        self.offer(values, default)
        self.default_position = self.position

    def offer(self, values: list[Any], value: float) -> None:
        """Change the stops, without a signal."""
        self._values = values
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(values) - 1)
            self.set_value(value)
        self.readout.setText(self._show(self.value))

    @property
    def value(self) -> Any:
        return self._values[self.position]

    def set_value(self, value: float) -> None:
        self.move_to(min(range(len(self._values)), key=lambda i: abs(self._values[i] - value)))

    @property
    def position(self) -> int:
        return self.slider.value()

    def move_to(self, position: int) -> None:
        self.slider.setValue(position)

    def _options(self) -> list[Any]:
        return self._values

    def take_setting(self, setting: Any) -> bool:
        """The nearest stop, so that a file outlives a change of stops."""
        usable = type(setting) in (int, float) and abs(setting) < 1e100  # which NaN is not
        if usable:
            self.set_value(setting)
        return usable

    def _moved(self) -> None:
        self.readout.setText(self._show(self.value))
        self.changed.emit()


def steps(first: float, last: float, step: float) -> list[Any]:
    return [round(first + index * step, 6) for index in range(round((last - first) / step) + 1)]


def round_numbers(first: float, last: float) -> list[Any]:
    """10, 12, 15, 20, 25, ...: stops that are about evenly spaced on a logarithmic scale."""
    digits = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
    powers = range(max(0, math.floor(math.log10(first)) - 1), math.ceil(math.log10(last)))
    return [n for power in powers for digit in digits if first <= (n := digit * 10**power) <= last]


class Toggle(Control):
    def __init__(self, name: str, tip: str, on: bool = False) -> None:
        self.box = QCheckBox(as_caption(name))
        super().__init__(name, self.box)
        explain(self.box, name, tip)
        self.box.setChecked(on)
        self.default_position = self.position
        self.box.toggled.connect(self.changed)

    @property
    def value(self) -> bool:
        return self.box.isChecked()

    def _options(self) -> list[Any]:
        return [False, True]

    def set_value(self, on: bool) -> None:
        self.box.setChecked(on)

    @property
    def position(self) -> int:
        return int(self.value)

    def move_to(self, position: int) -> None:
        self.box.setChecked(bool(position))


class _OneOf(Control, Generic[Value]):
    _values: list[Value]

    @property
    def value(self) -> Value:
        return self._values[self.position]

    def set_value(self, value: Value) -> None:
        self.move_to(self._values.index(value))


class Choice(_OneOf[Value]):
    """A drop-down list."""

    def __init__(
        self, name: str, tip: str, options: Mapping[str, Value], named: bool = True
    ) -> None:
        self.box, self.label = _CalmComboBox(maxVisibleItems=20), label(name)
        self.box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box.setItemDelegate(QStyledItemDelegate(self.box))  # which heeds the style sheet
        super().__init__(name, row(self.label, self.box, stretch=(0, 1)) if named else self.box)
        explain(self.box, name, tip)
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.box.setMinimumContentsLength(3)
        self._values = list(options.values())
        self.box.addItems(list(options))
        self.box.currentIndexChanged.connect(self.changed)

    def _options(self) -> list[Any]:
        return [self.box.itemText(index) for index in range(self.box.count())]

    def add(self, text: str, value: Value) -> None:
        self._values.append(value)
        self.box.addItem(text)

    @property
    def position(self) -> int:
        return self.box.currentIndex()

    def move_to(self, position: int) -> None:
        if 0 <= position < len(self._values):
            self.box.setCurrentIndex(position)


def line_up(*choices: Choice[Any]) -> None:
    """Give their names one width, so that the lists stand in a column."""
    width = max(choice.label.sizeHint().width() for choice in choices)
    for choice in choices:
        choice.label.setMinimumWidth(width)


class Segments(_OneOf[Value]):
    """A few choices side by side. Each option is its text, its value and its tool tip."""

    def __init__(self, name: str, *options: tuple[str, Value, str]) -> None:
        self.buttons = {text: QPushButton(as_caption(text)) for text, _, _ in options}
        super().__init__(name, row(*self.buttons.values(), spacing=4))
        self._values = [value for _, value, _ in options]
        self.sets_others = True
        self._group = QButtonGroup(self)
        for index, (text, _, tip) in enumerate(options):
            segment = self.buttons[text]
            explain(segment, text, tip)
            segment.setCheckable(True)
            segment.setChecked(index == 0)
            self._group.addButton(segment, index)
        self._group.idToggled.connect(lambda _, on: self.changed.emit() if on else None)

    def _options(self) -> list[Any]:
        return list(self.buttons)

    @property
    def position(self) -> int:
        return self._group.checkedId()

    def move_to(self, position: int) -> None:
        if 0 <= position < len(self._values):
            self._group.button(position).setChecked(True)


class Fold(QWidget):
    """Controls that stay out of the way until their heading is clicked."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self.heading = QToolButton()
        self.heading.setText(title)
        self.heading.setProperty("role", "fold")
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setCheckable(True)
        explain(self.heading, title, "Show or hide these settings.")
        self._body = column(*widgets, spacing=8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.heading)
        layout.addWidget(self._body)
        self.heading.toggled.connect(self._open)
        self._open(False)

    def _open(self, opened: bool) -> None:
        set_icon(self.heading, "chevron-down" if opened else "chevron-right")
        self._body.setVisible(opened)
