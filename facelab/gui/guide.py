"""The Help menu's guide: what the panels are for, and every key."""

from collections.abc import Iterable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QVBoxLayout, QWidget

from facelab.gui.widgets.basics import button, row
from facelab.gui.widgets.text import as_html

_PANELS = {
    "Corners": "Why some points of a picture can be found again: Harris's matrix, corner "
    "measures, scale and repeatability.",
    "Match": "Pair the points of two pictures, and let RANSAC find the geometry between them.",
    "Boost": "AdaBoost round by round, on generated points, on those you paint, or on a table.",
    "Data": "Draw boxes round an object of your own, in photographs or from the camera.",
    "Train": "Watch boosting choose rectangle features and build a cascade of them.",
    "Evaluate": "Measure detectors on labelled pictures, and look through their mistakes.",
    "Detect": "Run a detector on a picture, a video or the camera, and see how it decides.",
}
_FIRST_STEPS = {
    "Learn": "The Lessons menu has guided tours of about five minutes each.",
    "Ask why": "Click a corner, a match, a sample or a missed face. Rest the pointer on a "
    "control to see what it does.",
    "Use your files": "Drop them on the window, or paste a picture. They stay on this computer.",
    "Make a detector": "Go through Data, Train, Evaluate and Detect in turn.",
}
_ON_A_PICTURE = {
    "Scroll, + or −": "Zoom",
    "Drag, arrow keys": "Pan, or move what is selected",
    "Double-click, 0": "Fit the picture",
    "Enter": "Click in the middle",
}
_LABELLING = {
    "A, D": "Previous or next picture",
    "B, S, Delete": "Add a box, select the next, or delete it",
    "I, N": "Ignore the box; no object in this picture",
    "P, Y": "Propose boxes; accept them",
}


class Guide(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("facelab guide")
        keys = (
            _section("Anywhere", _shortcuts(window.actions()))
            + _section("On a picture", _ON_A_PICTURE.items())
            + _section("In Data's editor", _LABELLING.items())
        )
        tour = _section("First steps", _FIRST_STEPS.items()) + _section("Panels", _PANELS.items())
        self.pages = QTabWidget(documentMode=True)
        for title, text in (("Getting started", tour), ("Keys and mouse", keys)):
            page = QTextBrowser()
            page.document().setDocumentMargin(14)
            page.setAccessibleName(title)
            page.setHtml(f"<table cellpadding=3>{text}</table>")
            self.pages.addTab(page, title)
        close = button("Close", "close", "Go back to the window.", self.accept)
        layout = QVBoxLayout(self)
        layout.addWidget(self.pages)
        layout.addWidget(row(QWidget(), close, stretch=(1,)))
        self.resize(780, 560)

    def open_at(self, page: int) -> None:
        self.pages.setCurrentIndex(page)
        self.show()
        self.activateWindow()


def _shortcuts(actions: Iterable[QAction]) -> list[tuple[str, str]]:
    """From the menus themselves, in the spelling of this system's keyboard."""
    native = QKeySequence.SequenceFormat.NativeText
    spelled = {".": "Full stop", ",": "Comma"}
    pairs = ((action.shortcut().toString(native), action.iconText()) for action in actions)
    return [(spelled.get(keys, keys), text.rstrip("…")) for keys, text in pairs if keys]


def _section(title: str, entries: Iterable[tuple[str, str]]) -> str:
    rows = (
        f"<tr><td style='white-space:pre'><b>{as_html(name)}</b>   <td>{as_html(text)}"
        for name, text in entries
    )
    return f"<tr><td colspan=2><h3>{title}</h3>{''.join(rows)}<tr><td>"
