"""Playing a lesson: each step sets a panel up, points at something, and quotes its live numbers."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from facelab.errors import InputError
from facelab.gui.classroom.director import (
    Director,
    Script,
    apply_settings,
    controls_of,
    settings_of,
)
from facelab.gui.classroom.lesson_file import Lesson, LessonStep, read_lesson
from facelab.gui.panel import Panel
from facelab.gui.theme import PINK
from facelab.gui.widgets.basics import Card, button, icon_button, label, row
from facelab.gui.widgets.painting import pen
from facelab.gui.widgets.picture_view import PictureView

if TYPE_CHECKING:
    from facelab.gui.window import MainWindow


class _Pointer(QWidget):
    """A frame round the thing to watch, which lets the mouse through."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.target: QWidget | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def follow(self) -> None:
        seen = self.target.visibleRegion().boundingRect() if self.target else QRect()
        self.setVisible(not seen.isEmpty())
        if self.target:
            corner = self.target.mapTo(self.window(), seen.topLeft())
            self.setGeometry(QRect(corner, seen.size()).adjusted(-5, -5, 5, 5))
            self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(PINK, 3))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(2.5, 2.5, -2.5, -2.5), 8, 8)


class LessonCard(QFrame):
    """Stands above the controls of whichever panel is on show."""

    def __init__(self, window: "MainWindow", director: Director) -> None:
        super().__init__(window)
        self.setObjectName("lesson")
        self._window, self._director = window, director
        self.lesson: Lesson | None = None
        self.index = 0
        self._prepared: set[Panel] = set()
        self.pointer = _Pointer(window)
        self._place, self._title = label(role="faint", wrap=True), label(role="heading", wrap=True)
        self.text, self.task = label(role="lesson", wrap=True), label(role="task", wrap=True)
        self._back = button(
            "Back", "chevron-left", "The step before (Page Up).", lambda: self.turn(-1)
        )
        tip = "The next step (Page Down)."
        self._next = button("Next", "chevron-right", tip, lambda: self.turn(1), primary=True)
        close = icon_button("Close the lesson", "close", "Leave the lesson.", self.end)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 4, 14, 10)
        layout.setSpacing(5)
        heading = row(self._place, close, stretch=(1,))
        for widget in (heading, self._title, self.text, self.task, row(self._back, self._next)):
            layout.addWidget(widget)
        self._clock = QTimer(self, interval=200)
        self._clock.timeout.connect(self._refresh)
        self.hide()

    @property
    def step(self) -> LessonStep:
        assert self.lesson is not None
        return self.lesson.steps[self.index]

    def open(self, path: Path) -> None:
        lesson = read_lesson(path)
        titles = [panel.title for panel in self._window.panels]
        for number, step in enumerate(lesson.steps, 1):
            if step.panel.title() not in titles:
                raise InputError(
                    f"{path}: step {number}'s panel must be one of {', '.join(titles)}"
                )
        self.lesson, self.index = lesson, 0
        self._prepared.clear()
        self._clock.start()
        self.turn(0)

    def turn(self, by: int) -> None:
        if self.lesson is None or self.index + by < 0:
            return
        if self.index + by == len(self.lesson.steps):
            self.end()
            return
        self.index += by
        self._place.setText(f"{self.index + 1} of {len(self.lesson.steps)}: {self.lesson.title}")
        self._title.setText(self.step.title)
        self._back.setEnabled(self.index > 0)
        self._next.setText("Next" if self.index + 1 < len(self.lesson.steps) else "Finish")
        self.pointer.target = None
        self._director.run(self._set_up(self.step))

    def end(self) -> None:
        self._director.stop()
        self._clock.stop()
        self.lesson = self.pointer.target = None
        self.pointer.hide()
        self.hide()

    def move_to(self, panel: Panel) -> None:
        panel.above_controls.addWidget(self)
        self.setVisible(self.lesson is not None)

    def _set_up(self, step: LessonStep) -> Script:
        """From the defaults each time, so that a step is the same however it is reached."""
        panel = self._window.panel_called(step.panel.title())
        self._window.show_panel(panel)
        self._refresh()
        panel.pause()
        if panel not in self._prepared:
            self._prepared.add(panel)
            panel.start()
            yield panel
        for name, control in controls_of(panel).items():
            if name in step.set and control.sets_others:
                control.take_setting(step.set[name])
            elif name not in step.set:
                control.move_to(control.default_position)
        problems = list(apply_settings(panel, step.set))
        yield panel
        if step.click and (view := _visible_view(panel)):
            view.clicked.emit(QPointF(*step.click))
            yield panel
        if transport := panel.active_transport():
            transport.seek(max(0, step.go_to - 1))
            yield panel
            transport.set_playing(step.play)
        if step.watch:
            self.pointer.target = _find(panel, step.watch)
            if self.pointer.target is None:
                problems.append(f"there is nothing called {step.watch!r} to watch")
        self._refresh()
        if problems:
            raise InputError(f"Step {self.index + 1} of this lesson: {'; '.join(problems)}.")

    def _refresh(self) -> None:
        panel = self._window.panel_called(self.step.panel.title())
        facts = settings_of(panel) | panel.facts() | {"caption": panel.caption.text()}

        def filled(text: str) -> str:
            return re.sub(
                r"\{([^{}]+)\}", lambda m: str(facts.get(m[1], "…")), " ".join(text.split())
            )

        self.text.setText(filled(self.step.text))
        self.task.setText(f"Try it: {filled(self.step.task)}")
        self.task.setVisible(bool(self.step.task))
        self.pointer.follow()


def _visible_view(panel: Panel) -> PictureView | None:
    return next((view for view in panel.findChildren(PictureView) if view.isVisible()), None)


def _find(panel: Panel, name: str) -> QWidget | None:
    """The visible view or else control of that name, scrolled into sight."""
    for widget in (*panel.findChildren(Card), *panel.findChildren(QWidget)):
        if widget.isVisible() and name in (widget.objectName(), widget.accessibleName()):
            for scroller in panel.findChildren(QScrollArea):
                if scroller.isAncestorOf(widget):
                    scroller.ensureWidgetVisible(widget)
            return widget
    return None
