"""One palette for the whole window, in light and dark."""

from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from facelab.files import RESOURCES

# Okabe and Ito's colours, which colour-blind eyes tell apart. These are drawn over pictures.
SKY, ORANGE, YELLOW = "#56b4e9", "#f0902a", "#f0e442"
GREEN, PINK, WHITE = "#22c79a", "#e58bc0", "#ffffff"

_ICONS = (RESOURCES / "icons").as_posix()
APPEARANCES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    canvas: str  # behind pictures
    line: str
    text: str
    faint: str
    accent: str
    on_accent: str
    tint: str  # a selected or hovered control
    warning_tint: str
    positive: str  # faces, inliers, "yes"
    negative: str
    third: str


LIGHT = Colours(
    "#f3f4f6", "#ffffff", "#e3e6ea", "#d3d8df", "#1b222c", "#5a6574", "#0a6fb8", "#ffffff",
    "#dcebf8", "#fde3c4", "#0072b2", "#d55e00", "#008a65",
)  # fmt: skip
DARK = Colours(
    "#191c21", "#23272e", "#111317", "#3a404a", "#e8ebef", "#a0a9b6", "#56b4e9", "#0c1a24",
    "#253c4e", "#5a3a17", SKY, ORANGE, GREEN,
)  # fmt: skip

_STYLE = Template("""
QToolTip { background: $card; color: $text; border: 1px solid $line; padding: 5px; }
#rail, #controls { background: $card; }
#rail { border-right: 1px solid $line; }
#controlColumn { border: none; background: $card; }
#side { border-left: 1px solid $line; }
#lesson { background: $tint; border-bottom: 1px solid $line; }
QLabel[role="task"] { font-style: italic; }
#card { background: $card; border: 1px solid $line; border-radius: 8px; }
#banner { background: $warning_tint; border-radius: 8px; }
#banner[role="news"] { background: $tint; }
QLabel[role="title"] { font-size: 13pt; font-weight: 600; }
QLabel[role="heading"] { font-weight: 600; }
QLabel[role="faint"] { color: $faint; }
QLabel[role="caption"] { font-size: 11pt; }
QPushButton { background: $card; border: 1px solid $line; border-radius: 6px; padding: 5px 7px; }
QToolButton { border: 1px solid transparent; border-radius: 6px; padding: 4px; }
QPushButton:hover, QToolButton:hover, QPushButton:checked, QToolButton:checked {
    background: $tint;
}
QPushButton:checked, QPushButton:focus, QToolButton:focus { border-color: $accent; }
QPushButton:disabled { color: $faint; background: $window; }
QPushButton[role="primary"]:enabled {
    background: $accent; color: $on_accent; border-color: $accent; font-weight: 600;
}
QPushButton[role="primary"]:focus, QPushButton[role="primary"]:hover { border-color: $text; }
QToolButton[role="fold"] { font-weight: 600; background: none; padding: 2px 0; }
#rail QToolButton { padding: 8px 2px; min-width: 58px; }
QComboBox {
    background: $card; border: 1px solid $line; border-radius: 6px; padding: 3px 0 3px 7px;
    combobox-popup: 0;
}
QComboBox:hover { background: $tint; }
QComboBox:focus { border-color: $accent; }
QComboBox:disabled { color: $faint; background: $window; }
QComboBox::drop-down { border: none; width: 20px; }
QComboBox::down-arrow { image: url("$icons/chevron.svg"); width: 12px; height: 12px; }
QComboBox QAbstractItemView {
    background: $card; border: 1px solid $line; outline: none;
    selection-background-color: $tint; selection-color: $text;
}
QComboBox QAbstractItemView::item { padding: 4px; }
QComboBox QAbstractItemView::item:selected { background: $tint; color: $text; }
QCheckBox::indicator {
    width: 14px; height: 14px; border: 1px solid $faint; border-radius: 4px; background: $card;
}
QCheckBox::indicator:checked {
    background: #0a6fb8; border-color: #0a6fb8; image: url("$icons/tick.svg");
}
QCheckBox::indicator:focus { border-color: $text; }
QSlider { min-height: 18px; }
QSlider::groove { height: 4px; background: $line; border-radius: 2px; }
QSlider::sub-page:enabled { background: $accent; border-radius: 2px; }
QSlider::handle {
    width: 12px; margin: -6px 0; border-radius: 8px; background: $card; border: 2px solid $accent;
}
QSlider::handle:focus, QSlider::handle:hover { background: $accent; }
QSlider::handle:disabled { border-color: $line; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QScrollBar { background: $card; border: none; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; min-height: 0; }
QScrollBar::add-line, QScrollBar::sub-line { border: none; width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
""")


_LARGE_TYPE = """
QLabel[role="caption"] { font-size: 17pt; }
QLabel[role="heading"], PictureView { font-size: 12.5pt; }
QLabel[role="lesson"], QLabel[role="task"] { font-size: 12.5pt; }
"""


class _Theme(QObject):
    changed = Signal()
    colours = LIGHT
    appearance = APPEARANCES[0]
    presenting = False

    @property
    def boldness(self) -> float:
        """What the widths of lines and the sizes of a plot's letters are multiplied by."""
        return 1.5 if self.presenting else 1.0

    def present(self, on: bool) -> None:
        self.presenting = on
        self.apply(afresh=True)

    def choose(self, appearance: str) -> None:
        self.appearance = appearance if appearance in APPEARANCES else APPEARANCES[0]
        self.apply()

    def apply(self, *, afresh: bool = False) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.appearance == "System" else self.appearance == "Dark"
        colours = DARK if dark else LIGHT
        if colours == self.colours and application.styleSheet() and not afresh:
            return
        self.colours = colours
        application.setPalette(_palette(colours))
        style = _STYLE.substitute(asdict(colours), icons=_ICONS)
        application.setStyleSheet(style + _LARGE_TYPE * self.presenting)
        for widget in application.allWidgets():
            if isinstance(widget, QAbstractButton) and (name := widget.property("iconName")):
                set_icon(widget, name)
        self.changed.emit()


theme = _Theme()


def icon(name: str, colour: str) -> QIcon:
    drawn: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=theme.colours.line)
    return drawn


def set_icon(button: QAbstractButton, name: str) -> None:
    """Give a button a Material Design icon that follows the theme."""
    primary = button.property("role") == "primary"
    button.setProperty("iconName", name)
    button.setIcon(icon(name, theme.colours.on_accent if primary else theme.colours.text))


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.card), QColor(colours.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText)),
        (colours.card, (role.Base, role.Button)),
        (colours.window, (role.AlternateBase,)),
        (colours.accent, (role.Highlight, role.Accent, role.Link)),
        (colours.on_accent, (role.HighlightedText,)),
        (colours.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(colours.faint, 0.7))
    return palette
