"""What a user does with the mouse, and sees."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from facelab.gui.widgets.painting import from_qimage

LEFT, NONE, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier(0)


def press(parent, name):
    """Click the one visible, enabled button of that name."""
    buttons = parent.findChildren(QAbstractButton)
    (button,) = (b for b in buttons if b.isVisible() and (b.text() or b.accessibleName()) == name)
    assert button.isEnabled()
    QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def on_screen(view, x, y):
    return view.transform.map(QPointF(x, y))


def click(view, x, y):
    QTest.mouseClick(view, LEFT, pos=on_screen(view, x, y).toPoint())


def move_pointer(widget, point, held=NONE):
    kind, place = QMouseEvent.Type.MouseMove, widget.mapToGlobal(point)
    QApplication.sendEvent(widget, QMouseEvent(kind, point, place, NONE, held, NO_KEYS))


def move(view, x, y, held=NONE):
    move_pointer(view, on_screen(view, x, y), held)


def drag(view, start, end):
    QTest.mousePress(view, LEFT, pos=on_screen(view, *start).toPoint())
    move(view, *end, held=LEFT)
    QTest.mouseRelease(view, LEFT, pos=on_screen(view, *end).toPoint())


def turn_wheel(widget, point, notches):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        widget, QWheelEvent(point, point, QPoint(), turn, NONE, NO_KEYS, phase, False)
    )


def scroll(view, x, y, notches):
    turn_wheel(view, on_screen(view, x, y), notches)


def drop(window, target, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    point, copy = QPointF(target.mapTo(window, target.rect().center())), Qt.DropAction.CopyAction
    for event in QDragEnterEvent, QDropEvent:
        QApplication.sendEvent(window, event(point, copy, data, LEFT, NO_KEYS))


def seen(widget):
    return from_qimage(widget.grab().toImage()).astype(int)


def pixels_in(widget, colour):
    return int((np.abs(seen(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 14).sum())
