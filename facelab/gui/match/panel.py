"""The Match panel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QPainter

from facelab.arrays import Floats, Image
from facelab.gui import dialogs
from facelab.gui.match import marks
from facelab.gui.match.cards import PatchCard, StepCard, fill_steps
from facelab.gui.match.controls import MatchControls
from facelab.gui.panel import Panel
from facelab.gui.theme import theme
from facelab.gui.warm_up import warm_matcher
from facelab.gui.widgets.basics import button, label, row
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import HELP, PictureView
from facelab.media.pictures import PICTURE_SUFFIXES, load_nonblank, require_nonblank
from facelab.media.samples import STEREO_PAIR
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher, Pair

_HOVER_REACH = 12  # screen pixels


@dataclass(frozen=True, eq=False)
class _Loaded:
    names: tuple[str, ...]
    pictures: tuple[Picture, ...]
    matcher: Matcher


class MatchPanel(Panel):
    title, icon = "Match", "vector-polyline"
    summary = "Find the same points in two pictures, and the geometry that links them."

    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair | None = None
        self.hovered: int | None = None
        self.query: tuple[int, Floats] | None = None  # the side that was clicked, and where
        self._loaded: _Loaded | None = None
        self._waiting: dict[int, Path | Image] = {}
        self._next_side = 0
        self._loader, self._matcher = self.worker(), self.worker()
        self._loader.produced.connect(self._show_pictures)
        self._loader.failed.connect(self._keep_pictures)
        self._matcher.produced.connect(self._show_pair)
        self._matcher.finished.connect(self.activity.end)
        self.activity.cancelled.connect(self._cancel)
        self._build_stage()
        self._build_controls()
        theme.changed.connect(self._refresh)

    def _build_stage(self) -> None:
        self.views = PictureView("Left picture"), PictureView("Right picture")
        for side, view in enumerate(self.views):
            view.overlay = partial(self._paint, side)
            view.hovered.connect(partial(self._hover, side))
            view.clicked.connect(partial(self._click, side))
            view.view_changed.connect(partial(self.views[1 - side].look_like, view))
            view.nudge = self._step_through_matches
        self.steps = (
            StepCard("1  Harris points", "Show the corners found in each picture, as yellow +."),
            StepCard("2  Correlation", "Show each match as a line to its partner's position."),
            StepCard("3  RANSAC", "Show which matches agree with one geometry, and which do not."),
        )
        self.patch_card = PatchCard()
        for card in self.steps:
            card.layer.changed.connect(self._refresh)
        self.stage.addWidget(row(*self.views, spacing=8), 1)
        self.stage.addWidget(self.caption_row)
        self.stage.addWidget(row(*self.steps, self.patch_card, stretch=(10, 10, 10, 19), spacing=8))

    def _build_controls(self) -> None:
        self.controls = controls = MatchControls()
        self.add_section(
            "Pictures",
            row(
                button("Left…", "image-outline", "Open the left picture.", partial(self._ask, 0)),
                button("Right…", "image-outline", "Open the right picture.", partial(self._ask, 1)),
            ),
            button("Sample pair", "motorbike", "Go back to the sample stereo pair.", self.start),
        )
        self.add_section("Geometry", controls.model, *controls.main)
        self.matrix = label()
        self.matrix.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.matrix.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.matrix.setAccessibleName("The matrix")
        self._equation = label(role="heading")
        self.add_section("", self._equation, self.matrix)
        self.add_advanced(*controls.advanced)
        self.add_section("", label(f"{HELP} Drop pictures on either side.", "faint", wrap=True))
        every = controls.model, *controls.main, *controls.advanced
        self.remember(*every, *(card.layer for card in self.steps))
        for control in every:
            control.changed.connect(self._match)
        self._match()

    def start(self) -> None:
        self._load(dict(enumerate(STEREO_PAIR)))

    def accepts(self, paths: Sequence[Path]) -> bool:
        return all(path.suffix.lower() in PICTURE_SUFFIXES for path in paths)

    def ask_to_open(self) -> None:
        kinds = {"Pictures": PICTURE_SUFFIXES}
        if paths := dialogs.ask_files(self, "Open two pictures", kinds, several=True):
            self.open_paths(paths)

    def _ask(self, side: int) -> None:
        title = f"Open the {('left', 'right')[side]} picture"
        for path in dialogs.ask_files(self, title, {"Pictures": PICTURE_SUFFIXES}):
            self._load({side: path})
            self.opened.emit([path])

    def open_paths(self, paths: Sequence[Path]) -> None:
        if len(paths) > 2:
            self.banner.say(f"Match takes two pictures, not {len(paths)}.")
            return
        self._load(dict(enumerate(paths)) if len(paths) == 2 else {self._take_side(): paths[0]})
        self.opened.emit(list(paths))

    def paste(self, image: Image) -> None:
        self._load({self._take_side(): image})

    def _take_side(self) -> int:
        """The view that was dropped on; otherwise left and right in turn."""
        dropped = [side for side, view in enumerate(self.views) if view is self.drop_target]
        side = dropped[0] if dropped else self._next_side
        self._next_side = 1 - side
        return side

    def _load(self, sources: Mapping[int, Path | Image]) -> None:
        self.banner.hide()
        self.activity.report("Opening")
        self._waiting.update(sources)
        self._loader.compute(partial(_read, self._loaded, dict(self._waiting)))

    def _keep_pictures(self) -> None:
        self._waiting.clear()
        self.activity.end()
        if self._loaded is None:
            self._loader.compute(partial(_read, None, dict(enumerate(STEREO_PAIR))))

    def _cancel(self) -> None:
        self._loader.cancel()
        self._matcher.cancel()
        self._waiting.clear()
        if self.pair is None:
            self.caption.setText("Cancelled. Move a control to match again.")

    def _show_pictures(self, loaded: _Loaded) -> None:
        self._waiting.clear()
        self._matcher.cancel()
        self._loaded, self.pair, self.query, self.hovered = loaded, None, None, None
        for view, picture, name in zip(self.views, loaded.pictures, loaded.names, strict=True):
            view.badge = name
            view.show_picture(picture)
        self.caption.setText("Matching… The very first time, the kernels take a moment to compile.")
        self._match()

    def _match(self) -> None:
        settings = self.controls.settings()
        for model, slider in self.controls.thresholds.items():
            slider.setVisible(model == settings.model)
        if self._loaded:
            self.activity.report("Matching")
            self._matcher.compute(partial(_match, self._loaded.matcher, settings), interrupt=False)

    def _show_pair(self, pair: Pair) -> None:
        self.pair, self.hovered = pair, None
        matrix, fundamental = pair.fit.matrix, pair.fit.model == "fundamental"
        self._equation.setText("F, where x₂ᵀ F x₁ = 0" if fundamental else "H, where x₂ ≃ H x₁")
        lines = [] if matrix is None else [" ".join(f"{v:9.2e}" for v in line) for line in matrix]
        self.matrix.setText("\n".join(lines) or "none found\n\n")
        self._refresh()

    def _refresh(self) -> None:
        if pair := self.pair:
            fill_steps(self.steps, pair)
            self.patch_card.show_match(pair, self.hovered)
            self.caption.setText(f"{pair.summary()}. {self._hint(pair)}")
        for view in self.views:
            view.update()

    def _hint(self, pair: Pair) -> str:
        if pair.fit.matrix is None:
            return "Try more points, or pictures from closer viewpoints."
        if pair.fit.model == "homography":
            return "Click anywhere to see where H maps that point."
        if self.query:
            return "The clicked point's partner must lie on the green line."
        return "Click anywhere to draw that point's epipolar line."

    def _hover(self, side: int, point: QPointF | None) -> None:
        nearest = None
        if self.pair and point is not None and len(self.pair.matches):
            xy = (self.pair.xy1, self.pair.xy2)[side]
            distances = np.hypot(*(xy - (point.x(), point.y())).T) * self.views[side].scale
            nearest = int(np.argmin(distances)) if distances.min() < _HOVER_REACH else None
        if nearest != self.hovered:
            self.hovered = nearest
            self._refresh()

    def _step_through_matches(self, x: int, y: int, shift: bool) -> bool:
        if not (shift and self.pair and len(self.pair.matches)):
            return False
        self.hovered = ((self.hovered or 0) + x + y) % len(self.pair.matches)
        self._refresh()
        return True

    def _click(self, side: int, point: QPointF) -> None:
        self.query = side, np.array([point.x(), point.y()])
        self._refresh()

    def _paint(self, side: int, painter: QPainter, view: PictureView) -> None:
        if (pair := self.pair) is None:
            return
        corners, matches, judged = (card.layer.value for card in self.steps)
        if view.picture and (corners or matches or judged):  # a veil, so that the marks stand out
            painter.fillRect(view.transform.mapRect(view.picture.bounds), QColor(0, 0, 0, 70))
        if corners:
            marks.draw_corners(painter, view, pair, side)
        if matches or judged:
            marks.draw_matches(painter, view, pair, side, matches, judged)
        if self.query:
            marks.draw_query(painter, view, pair, side, *self.query)
        if self.hovered is not None:
            marks.draw_patch(painter, view, pair, side, self.hovered)


def _match(matcher: Matcher, settings: MatchSettings) -> Pair:
    warm_matcher()
    return matcher.match(settings)


def _read(before: _Loaded | None, sources: Mapping[int, Path | Image]) -> _Loaded:
    sides = dict(enumerate(zip(before.names, before.pictures, strict=True))) if before else {}
    for side, source in sources.items():
        if isinstance(source, Path):
            sides[side] = source.name, Picture.of(load_nonblank(source))
        else:
            sides[side] = "Pasted picture", Picture.of(require_nonblank(source, "The clipboard"))
    names, pictures = (sides[0][0], sides[1][0]), (sides[0][1], sides[1][1])
    return _Loaded(names, pictures, Matcher(*(picture.pixels for picture in pictures)))
