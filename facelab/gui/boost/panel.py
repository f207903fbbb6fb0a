"""The Boost panel."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF

from facelab.boosting.course import MOST_ROUNDS, Course
from facelab.boosting.problems import PRESETS, Problem, preset
from facelab.gui import dialogs
from facelab.gui.boost import wording
from facelab.gui.boost.board import Board
from facelab.gui.boost.controls import MY_POINTS, MY_TABLE, BoostControls
from facelab.gui.boost.frames import Frame, frames
from facelab.gui.boost.own_data import OwnData
from facelab.gui.panel import Panel
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import button, row
from facelab.gui.widgets.controls import line_up
from facelab.gui.widgets.plot import from_log
from facelab.gui.widgets.transport import Speed, Transport
from facelab.training.data.sheet import Sheet, read_sheet

_SUFFIXES = ".csv", ".tsv", ".txt"
_ROUNDS_AHEAD = 100  # so that the plots show where boosting is going
_SPEEDS: dict[str, Speed] = {
    "Speeding up": lambda position: max(1.5, position / 3),
    "1 per second": 1,
    "5 per second": 5,
    "30 per second": 30,
    "Fastest": 2000,
}


class BoostPanel(Panel):
    title, icon, summary = "Boost", "chart-scatter-plot", "Rules of thumb, voting."

    def __init__(self) -> None:
        super().__init__()
        self.own, self.controls, self.board = OwnData(), BoostControls(), Board()
        self.transport = Transport("round", _SPEEDS)
        self._course: Callable[[], Course] | None = None
        self._started, self._goal, self._reached, self._cost_name = False, 0, 1, ""
        self._ahead, self._requests = _ROUNDS_AHEAD, 0
        self._turn: dict[str, str] = {}
        self._booster, self._reader = self.worker(), self.worker()
        self._booster.produced.connect(self._receive)
        self._booster.finished.connect(self.activity.end)
        self._reader.produced.connect(lambda then: then())
        self._reader.failed.connect(self.activity.end)
        self.activity.cancelled.connect(self._cancel)
        self.transport.moved.connect(self._go)
        self.transport.wanted.connect(self._go)
        self.transport.play_changed.connect(lambda _: self._go(self.transport.position))
        self.board.plane.touched.connect(self._touch)
        self.board.errors.clicked.connect(
            lambda x: self.transport.seek(max(0, round(from_log(x)) - 1))
        )
        self.board.cuts.clicked.connect(self.controls.place.set_value)
        theme.changed.connect(self._redraw)
        self.caption.setMinimumHeight(40)
        self.stage.addWidget(self.controls.view)
        self.stage.addWidget(self.board, 1)
        self.stage.addWidget(self.caption_row)
        self.stage.addWidget(self.transport)
        self._build_controls()

    def _build_controls(self) -> None:
        c = self.controls
        opener = button("Open a table…", "table", "Boost on a CSV table.", self.ask_to_open)
        self._clear = button("Clear", "delete-outline", "Remove all of your points.", self._wipe)
        self._turn_section = self.add_section("Your stump", *c.of_turn)
        self.add_section("Data", c.points, c.label, c.noise, opener)
        self.add_section("Brush", c.brush, self._clear)
        self.add_section("Method", c.learner, c.cost)
        line_up(c.points, c.label, c.learner, c.cost, c.direction)
        figure = button("Figure…", "image-move", "Save this view as PNG or SVG.", self._save_figure)
        table = button("CSV…", "table", "Save every round up to this one.", self._save_rounds)
        self.add_section("Export", row(figure, table))
        self.add_advanced(c.count, c.depth, c.seed)
        self.remember(
            c.view, c.points, c.cost, *c.of_turn, *(x for x in c.of_course if x is not c.label)
        )
        for control in c.of_course:
            control.changed.connect(self._restart)
        for each in c.of_turn:
            each.changed.connect(self._show_turn)
        c.cost.changed.connect(lambda: self._restart(comparing=True))
        c.points.changed.connect(self._change_points)
        c.brush.changed.connect(self._change_brush)
        c.view.changed.connect(self._request)
        self._offer()

    def start(self) -> None:
        self._started = True
        if self.controls.points.value not in PRESETS:
            self.controls.points.move_to(self.controls.points.default_position)
        self._change_points()

    def _change_points(self) -> None:
        if self.controls.points.value != MY_POINTS:
            self.controls.brush.set_value("ask")
        elif not len(self.own.points) and self.controls.brush.value == "ask":
            self.controls.brush.set_value("blue")
        self.transport.set_playing(False)
        self.transport.follow(0)
        self._goal = 0
        self._restart()

    def _change_brush(self) -> None:
        if self.controls.brush.value != "ask":
            self.controls.points.set_value(MY_POINTS)
            if self.controls.view.value == "Your turn":
                self.controls.view.set_value("Boundary")

    def _wipe(self) -> None:
        self.own.points = self.own.points[:0]
        self._change_points()

    def _offer(self) -> None:
        c = self.controls
        self._turn_section.setVisible(c.view.value == "Your turn")
        c.label.setVisible(c.points.value == MY_TABLE)
        c.count.setEnabled(c.points.value in PRESETS)
        c.depth.setEnabled(c.learner.value == "Trees")
        self._clear.setVisible(c.points.value == MY_POINTS)
        self._clear.setEnabled(c.points.value == MY_POINTS and len(self.own.points) > 0)

    def _restart(self, comparing: bool = False) -> None:
        if not self._started:
            return
        c, points, sheet = self.controls, self.own.points, self.own.sheet
        name, count, target, seed = c.points.value, c.count.value, c.label.value, c.seed.value
        noise, learner, cost = c.noise.value, c.weak_learner(), c.cost.value

        def course() -> Course:
            if name == MY_POINTS:
                problem = Problem(points[:, :2], points[:, 2])
            elif sheet and name == MY_TABLE:
                problem = sheet.problem(*target).with_test(seed)
            else:
                problem = preset(name, count, seed)
            return Course(problem.with_noise(noise, seed), learner, cost)

        self.board.errors.keep_test_curve(self._cost_name if comparing and not self.busy else "")
        self._cost_name, self._ahead, self._reached = c.cost.setting, _ROUNDS_AHEAD, 1
        self._course = None if name == MY_POINTS and not len(points) else cache(course)
        self._request()

    def _go(self, index: int) -> None:
        if (index := min(index, MOST_ROUNDS - 1)) != self._goal:
            self._goal = index
            self._request()

    def _request(self) -> None:
        self._offer()
        if self._course:
            self._requests = number = self._requests + 1
            asked = self._course, self._goal, self.controls.view.value, self._ahead
            job = partial(frames, *asked, wanted=lambda: self._requests == number)
            self._booster.submit(job, interrupt=False)
            self.activity.report("Boosting")
        elif self._started:
            self._booster.cancel()
            self.activity.end()
            self.transport.set_count(0)
            self.board.show_frame(None)
            self.caption.setText("Click or drag in the picture to paint blue and orange points.")

    def _cancel(self) -> None:
        self._reader.cancel()
        self._booster.cancel()
        self.transport.set_playing(False)
        self._goal, self._ahead = min(self.transport.position, self._reached - 1), 0
        self.transport.follow(self._goal)
        self._request()

    def _receive(self, frame: Frame | int) -> None:
        if isinstance(frame, int):
            self._reached = frame
            self.activity.report("Boosting", frame, max(frame, self._goal, self._ahead))
            return
        self.activity.end()
        self._reached = len(frame.moment.entries)
        self._show(frame)
        self.transport.set_count(len(frame.moment.entries), growing=not frame.moment.ended)

    def _redraw(self) -> None:
        if frame := self.board.plane.frame:
            self._show(frame)

    def _show(self, frame: Frame) -> None:
        self.board.show_frame(frame)
        self.caption.setText(wording.sentence(frame.moment, frame.view))
        self._show_turn()

    def _show_turn(self) -> None:
        plane, c, self._turn = self.board.plane, self.controls, {}
        if not (frame := plane.frame) or not frame.cuts:
            return
        every, best, least = frame.cuts
        cuts, span = every[c.direction.value], frame.moment.plane.spans[c.direction.value].tolist()
        threshold = float(np.interp(c.place.value, (0, 100), span))
        error = float(cuts.errors(threshold))
        plane.yours, plane.weak = cuts.stump(threshold), best if c.reveal.value else None
        plane.update()
        self.board.cuts.show_cuts(cuts, span, c.place.value, (error, least))
        self._turn = {"your error": wording.figure(error), "best error": wording.figure(least)}
        self.caption.setText(
            f"Round {frame.moment.number:,}: your stump has a weighted error of "
            f"{self._turn['your error']}, and the best has {self._turn['best error']}. "
            + (
                "You found it!"
                if error < least + 1e-9
                else "Drag the line, or turn it under Your cut."
            )
        )

    def _touch(self, point: QPointF) -> None:
        c, plane, place = self.controls, self.board.plane, (point.x(), point.y())
        if plane.frame and plane.frame.cuts:
            c.place.set_value(100 * place[c.direction.value])
        elif c.brush.value != "ask":
            if self.own.paint(c.brush.value, place):
                self._restart()
        elif frame := plane.frame:
            plane.asked = int(np.hypot(*(frame.moment.plane.places - place).T).argmin())
            plane.update()
            self.caption.setText(wording.about_sample(frame.moment, plane.asked))

    def _save_figure(self) -> None:
        self.save_figure(self.board, "boosting.png")

    def _save_rounds(self) -> None:
        frame = self.board.plane.frame
        self.save_table(wording.rounds_table(frame.moment) if frame else (), "rounds.csv")

    def accepts(self, paths: Sequence[Path]) -> bool:
        return len(paths) == 1 and paths[0].suffix.lower() in _SUFFIXES

    def ask_to_open(self) -> None:
        if paths := dialogs.ask_files(self, "Open a table", {"Tables": _SUFFIXES}):
            self.open_paths(paths)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.banner.hide()
        self.activity.report("Reading the table")
        self._reader.compute(lambda: partial(self._opened, paths[0], *read_sheet(paths[0])))

    def _opened(self, path: Path, sheet: Sheet, notes: list[str]) -> None:
        self.own.sheet, self.own.path = sheet, path
        self._offer_table(sheet)
        self.controls.points.set_value(MY_TABLE)
        self._change_points()
        self.opened.emit([path])
        if notes:
            self.banner.say(f"Left out: {'; '.join(notes[-3:])}{', and more' * (len(notes) > 3)}.")

    def _offer_table(self, sheet: Sheet) -> None:
        self.controls.label.offer(sheet.targets())
        if self.controls.points.box.findText(MY_TABLE) < 0:
            self.controls.points.add(MY_TABLE, MY_TABLE)

    def facts(self) -> dict[str, str]:
        frame = self.board.plane.frame
        return wording.facts(frame.moment) | self._turn if frame else {}

    def inputs(self) -> dict[str, Any]:
        return self.own.inputs()

    def restore(self, inputs: Mapping[str, Any]) -> None:
        self.own.restore(inputs)
        if self.own.sheet:
            self._offer_table(self.own.sheet)
        self._restart()

    def input_files(self) -> list[Path]:
        return [self.own.path] if self.own.path else []
