"""The Corners panel: one picture, and four ways to look at its interest points."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from facelab.arrays import Image
from facelab.gui import dialogs
from facelab.gui.corners.bench_view import BenchView
from facelab.gui.corners.maps_view import MapsView
from facelab.gui.corners.probe_view import ProbeView
from facelab.gui.corners.scale_view import ScaleView
from facelab.gui.corners.view import MatrixControls, Subject, View
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import button, label, row
from facelab.gui.widgets.controls import Control, Segments
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.media.pixels import checked
from facelab.media.samples import PORTRAIT


class CornersPanel(Panel):
    title, icon, summary = "Corners", "angle-right", "Points that can be found again."

    def __init__(self) -> None:
        super().__init__()
        self.subject: Subject | None = None
        matrix = self._matrix = MatrixControls()
        self.probe, self.maps = ProbeView(matrix), MapsView(matrix)
        self.scale, self.bench = ScaleView(), BenchView()
        self.views: tuple[View, ...] = self.probe, self.maps, self.scale, self.bench
        self._stale: set[View] = set()
        self._captions: dict[View, str] = {}
        self._running: View | None = None
        self._loader, self._worker = self.worker(), self.worker(backlog=4)
        self._loader.produced.connect(self._study)
        self._loader.failed.connect(self._keep_picture)
        self._worker.produced.connect(lambda result: self.view.take(result))
        self._worker.finished.connect(self._finished)
        self.activity.cancelled.connect(self._cancel)
        self.maps.asked_why.connect(self._probe_at)
        self._build_stage()
        self._build_controls()
        self._switch()

    def _build_stage(self) -> None:
        self.choice = Segments("View", *((view.name, view, view.tip) for view in self.views))
        self._stack = QStackedWidget()
        for view in self.views:
            self._stack.addWidget(view)
            view.outdated.connect(partial(self._outdate, view))
            view.said.connect(partial(self._say, view))
            view.progressed.connect(self.activity.report)
            for control in view.controls:
                control.changed.connect(view.outdated)
        self.stage.addWidget(self.choice)
        self.stage.addWidget(self._stack, 1)
        self.stage.addWidget(self.caption_row)

    def _build_controls(self) -> None:
        sequence = (
            "Open a folder of img1, img2, … with H1to2.txt, …, and measure repeatability on it."
        )
        self.add_section(
            "Picture",
            row(
                button(
                    "Picture…", "image-outline", "Open a picture of your own.", self.ask_to_open
                ),
                button("Sequence…", "folder-outline", sequence, self._ask_for_sequence),
            ),
            button("Sample picture", "rocket-launch-outline", "Go back to the sample.", self.start),
        )
        every = list(
            dict.fromkeys([self.maps.measure, *(c for v in self.views for c in v.controls)])
        )
        self._controls: list[Control] = every
        self._hint = label(role="faint", wrap=True)
        self.add_section("Settings", *every)
        self.add_section("", self._hint)
        self.add_section(
            "Export",
            row(
                button("Figure…", "image-move", "Save this view as PNG or SVG.", self._save_figure),
                button("CSV…", "table", "Save the numbers behind this view.", self._save_table),
            ),
        )
        self.remember(*every)
        self.choice.changed.connect(self._switch)
        self.maps.measure.changed.connect(self._offer_k)

    @property
    def view(self) -> View:
        return self.choice.value

    def start(self) -> None:
        self._load(PORTRAIT)

    def accepts(self, paths: Sequence[Path]) -> bool:
        return len(paths) == 1 and (
            paths[0].is_dir() or paths[0].suffix.lower() in PICTURE_SUFFIXES
        )

    def ask_to_open(self) -> None:
        if paths := dialogs.ask_files(self, "Open a picture", {"Pictures": PICTURE_SUFFIXES}):
            self.open_paths(paths)

    def _ask_for_sequence(self) -> None:
        if folder := dialogs.ask_folder(self, "Open a sequence with known homographies"):
            self.open_paths([folder])

    def open_paths(self, paths: Sequence[Path]) -> None:
        self._load(paths[0])
        self.opened.emit(list(paths))

    def paste(self, image: Image) -> None:
        self._load(image)

    def facts(self) -> dict[str, str]:
        return self.probe.facts()

    def inputs(self) -> dict[str, Any]:
        if (subject := self.subject) is None:
            return {}
        source = subject.files[0].parent if subject.sequence else subject.picture.pixels
        return {"source": source, "probe": self.probe.wanted and list(self.probe.wanted)}

    def restore(self, inputs: Mapping[str, Any]) -> None:
        if inputs:
            source, place = inputs["source"], inputs["probe"]
            self.probe.start_at = (float(place[0]), float(place[1])) if place else None
            self._load(source if isinstance(source, Path) else checked(source))

    def input_files(self) -> list[Path]:
        return list(self.subject.files) if self.subject else []

    def _load(self, source: Path | Image) -> None:
        self.banner.hide()
        self.activity.report("Opening")
        if self.subject is None:
            self.caption.setText(
                "Opening… The very first time, the kernels take a moment to compile."
            )
        self._loader.compute(partial(Subject.of, source))

    def _keep_picture(self) -> None:
        self.activity.end()
        if self.subject is None:
            self._loader.compute(partial(Subject.of, PORTRAIT))

    def _study(self, subject: Subject) -> None:
        self._worker.cancel()
        self.subject, self._stale = subject, set(self.views)
        if subject.sequence and self.view is not self.bench:
            self.choice.set_value(self.bench)
        else:
            self._refresh()

    def _switch(self) -> None:
        self._stop()
        self._stack.setCurrentWidget(self.view)
        for control in self._controls:
            control.setVisible(control in self.view.controls)
        self._offer_k()
        self._hint.setText(self.view.hint)
        self.caption.setText(self._captions.get(self.view, "Working…"))
        self._refresh()

    def _offer_k(self) -> None:
        self._matrix.k.setEnabled(self.view is not self.maps or self.maps.uses_k)

    def _outdate(self, view: View) -> None:
        self._stale.add(view)
        self._refresh()

    def _refresh(self) -> None:
        if self.subject and self.view in self._stale:
            self._stale.remove(self.view)
            self._running = self.view
            self.activity.end()  # so that a moving probe, which is never idle, shows no progress
            self.activity.report("Working")
            self._worker.submit(self.view.job(self.subject), interrupt=self.view.streams)

    def _finished(self) -> None:
        self._running = None
        self.activity.end()

    def _stop(self) -> None:
        """Work that is cut short starts again when its view next comes on show."""
        self._worker.cancel()
        if self._running:
            self._stale.add(self._running)
        self._finished()

    def _cancel(self) -> None:
        self._loader.cancel()
        self._stop()
        self.caption.setText("Cancelled. Move a control, or open a picture, to start again.")

    def _say(self, view: View, caption: str) -> None:
        self._captions[view] = caption
        self.caption.setText(caption)

    def _probe_at(self, x: float, y: float) -> None:
        self.probe.follow.set_value(False)
        self.choice.set_value(self.probe)
        self.probe.point_at(x, y)

    def _save_figure(self) -> None:
        self.save_figure(self.view, f"{self.view.name.lower()}.png")

    def _save_table(self) -> None:
        rows = ([_rounded(cell) for cell in line] for line in self.view.table())
        self.save_table(rows, f"{self.view.name.lower()}.csv")


def _rounded(cell: object) -> object:
    """To the precision that the measures are computed in."""
    if not isinstance(cell, float | np.floating):
        return cell
    number = float(f"{cell:.7g}")
    return int(number) if number.is_integer() else number
