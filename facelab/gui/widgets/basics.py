"""Labels, buttons and rows, made the same way everywhere."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from facelab.gui.theme import set_icon
from facelab.gui.widgets.text import as_caption, as_tip


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text always, so that a file's name can never be read as markup."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:  # one long word, such as a path, must not widen the window
        widget.setMinimumWidth(40)
    return widget


class ElidedLabel(QLabel):
    """One line of plain text that never widens its layout."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def text(self) -> str:
        return self._whole

    def setText(self, text: str, tip: str = "") -> None:
        self._whole, self._tip = text, tip
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())
        super().setText(shown)
        self.setToolTip(as_tip(tip or text) if tip or shown != text else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setText(self._whole, self._tip)


def explain(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tip(tip))


def button(
    text: str, icon: str, tip: str, action: Callable[[], object], primary: bool = False
) -> QPushButton:
    widget = QPushButton(as_caption(text))
    widget.setProperty("role", "primary" if primary else "")
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    explain(widget, text, tip)
    set_icon(widget, icon)
    widget.clicked.connect(lambda: action())
    return widget


def icon_button(name: str, icon: str, tip: str, action: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIconSize(QSize(20, 20))
    explain(widget, name, tip)
    set_icon(widget, icon)
    widget.clicked.connect(lambda: action())
    return widget


def row(*widgets: QWidget, stretch: tuple[int, ...] = (), spacing: int = 6) -> QWidget:
    """Widgets side by side. `stretch` shares out the spare width among the first of them."""
    container = QWidget()
    layout = QHBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, stretch[index] if index < len(stretch) else 0)
    return container


def column(*widgets: QWidget, spacing: int = 6) -> QWidget:
    container = QWidget()
    layout = QVBoxLayout(container)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget)
    return container


class Card(QFrame):
    """A framed view under a heading."""

    def __init__(self, title: str, content: QWidget, *below: QWidget) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.heading = ElidedLabel(title, "heading")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 10, 6)
        layout.setSpacing(2)
        layout.addWidget(self.heading)
        layout.addWidget(content, 1)
        for widget in below:
            layout.addWidget(widget)
