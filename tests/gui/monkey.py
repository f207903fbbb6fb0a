"""A user who clicks, drags, types, scrolls and drops at random."""

import random

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QWidget,
)

from facelab.gui.widgets.painting import to_qimage
from tests.gui.acting import LEFT, NO_KEYS, drop, move_pointer, turn_wheel
from tests.support import portrait

_KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in (
        *("Left", "Right", "Up", "Down", "Home", "End", "PageUp", "PageDown", "Tab", "Space"),
        *("Return", "Escape", "Delete", "Backspace", "Plus", "Minus", "Comma", "Period"),
        *"0ADINXYZ",
    )
]
_MODIFIERS = [NO_KEYS] * 4 + [
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
]
# Each of these restyles every widget, which would take most of the time.
_SLOW_ENTRIES = "colours", "P&resentation"


def menu_entries(menu):
    """Every action under a menu or a menu bar, once the menus have filled themselves."""
    for action in menu.actions():
        if submenu := action.menu():
            submenu.aboutToShow.emit()
            yield from menu_entries(submenu)
        elif action.isEnabled() and not action.isSeparator():
            yield action


class Monkey:
    """It opens only `files`, and writes only below `folder`. `trail` lists what it did."""

    def __init__(self, window, seed, files, folder):
        self._window, self._files, self._folder = window, list(files), folder
        self._random = random.Random(seed)
        self.trail = []
        self._doorman = QTimer(window, interval=20)
        self._doorman.timeout.connect(self._answer_popups)
        self._doorman.start()

    def act(self):
        choose = self._random.choices
        if self._random.random() < 0.15:
            choose([self._use_menu, self._drop, self._paste, self._resize], [8, 6, 1, 1])[0]()
            return
        widget = self._random.choice(self._targets())
        acts = [self._click, self._drag, self._type, self._scroll, self._double_click]
        act = choose(acts, [30, 1, 2, 1, 1] if isinstance(widget, QAbstractButton) else None)[0]
        self._note(act.__name__, widget.accessibleName() or type(widget).__name__)
        act(widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget)

    def answer(self, dialog):
        """A file dialog's answer: usually something that fits, sometimes anything or nothing."""
        dialog.deleteLater()
        if self._random.random() < 0.1:
            return []
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self._folder / f"saved {len(self.trail)}.{dialog.defaultSuffix()}"
            self._note("save", path.name)
            return [path]
        folders = dialog.fileMode() == QFileDialog.FileMode.Directory
        kinds = " ".join(dialog.nameFilters())
        there = [p for p in self._at_hand() if p.is_dir() == folders]
        fitting = [path for path in there if folders or f"*{path.suffix}" in kinds]
        several = dialog.fileMode() == QFileDialog.FileMode.ExistingFiles
        return self._pick(fitting if fitting and self._random.random() < 0.8 else there, several)

    def _at_hand(self):
        return self._files + sorted(self._folder.glob("saved *"))

    def _pick(self, paths, several):
        picked = self._random.choices(paths, k=self._random.randint(1, 1 + several))
        self._note("pick", *(path.name for path in picked))
        return picked

    def _note(self, *words):
        self.trail.append(f"{self._window.panel.title}: {' '.join(words)}")

    def _answer_popups(self):
        """Menus and questions may run event loops of their own, which would never end."""
        if popup := QApplication.activePopupWidget():
            popup.close()
            if entries := list(menu_entries(popup)):
                self._random.choice(entries).trigger()
        elif (modal := QApplication.activeModalWidget()) and self._random.random() < 0.2:
            buttons = [b for b in modal.findChildren(QAbstractButton) if b.isVisible()]
            self._random.choice(buttons).click()

    def _targets(self):
        dialogs = [each for each in self._window.findChildren(QDialog) if each.isVisible()]
        root = dialogs[0] if dialogs and self._random.random() < 0.7 else self._window.panel
        kinds = QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QAbstractItemView
        usable = [w for w in root.findChildren(QWidget) if w.isVisible() and w.isEnabled()]
        canvases = [w for w in usable if isinstance(w, QGraphicsView) or hasattr(w, "transform")]
        return [w for w in usable if isinstance(w, kinds)] + 3 * canvases or [root]

    def _point(self, widget, beyond=0.0):
        x, y = (self._random.uniform(-beyond, 1 + beyond) for _ in "xy")
        return QPointF(x * (widget.width() - 1), y * (widget.height() - 1))

    def _click(self, widget):
        point = self._point(widget)
        if isinstance(widget, QAbstractButton):
            point = QPointF(8, widget.height() / 2)
        move_pointer(widget, point)
        QTest.mouseClick(widget, LEFT, pos=point.toPoint())

    def _double_click(self, widget):
        QTest.mouseDClick(widget, LEFT, pos=self._point(widget).toPoint())

    def _drag(self, widget):
        QTest.mousePress(widget, LEFT, pos=self._point(widget).toPoint())
        for _ in range(3):
            move_pointer(widget, point := self._point(widget, beyond=0.2), LEFT)
            QApplication.processEvents()
        QTest.mouseRelease(widget, LEFT, pos=point.toPoint())

    def _type(self, widget):
        widget.setFocus()
        for key in self._random.choices(_KEYS, k=3):
            QTest.keyClick(widget, key, self._random.choice(_MODIFIERS))

    def _scroll(self, widget):
        widget.setFocus()
        turn_wheel(widget, self._point(widget), self._random.randint(-8, 8))

    def _use_menu(self):
        entries = [a for a in menu_entries(self._window.menuBar()) if a.text() != "&Quit"]
        weights = [0.1 if a.text().endswith(_SLOW_ENTRIES) else 1 for a in entries]
        (entry,) = self._random.choices(entries, weights)
        self._note("menu", entry.text())
        entry.trigger()

    def _drop(self):
        drop(self._window, self._random.choice(self._targets()), *self._pick(self._at_hand(), True))

    def _paste(self):
        height, width = self._random.choices([1, 3, 30, 200], k=2)
        self._note("paste", f"{width}x{height}")
        QApplication.clipboard().setImage(to_qimage(portrait()[60:, 150:][:height, :width]))
        self._window.take(QApplication.clipboard().mimeData())
        QApplication.clipboard().clear()

    def _resize(self):
        self._note("resize")
        self._window.resize(self._random.randint(600, 1400), self._random.randint(400, 800))
