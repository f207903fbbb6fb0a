"""The Match panel."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QHideEvent

from facelab.arrays import Image
from facelab.gui import dialogs
from facelab.gui.match.cards import Advice, MatrixLabel
from facelab.gui.match.controls import MatchControls
from facelab.gui.match.lenses.additions import Adder
from facelab.gui.match.lenses.composite import CompositeLens
from facelab.gui.match.lenses.contest import ContestLens
from facelab.gui.match.lenses.correlation import CorrelationLens
from facelab.gui.match.lenses.line import LineLens
from facelab.gui.match.lenses.matches import MatchesLens
from facelab.gui.match.lenses.ransac import RansacLens
from facelab.gui.match.lenses.residuals import ResidualsLens
from facelab.gui.match.pipeline import Pipeline, Request, Scene
from facelab.gui.match.saving import Saving
from facelab.gui.match.source_section import SourceSection
from facelab.gui.match.sources import SIDES, Source, Sources
from facelab.gui.match.stage import Stage
from facelab.gui.panel import Panel
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import label
from facelab.gui.widgets.controls import Segments
from facelab.gui.widgets.picture_view import HELP
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.media.pixels import checked
from facelab.media.samples import STEREO_PAIR
from facelab.twoview.pair import Pair


class MatchPanel(Panel):
    title, icon = "Match", "vector-polyline"
    summary = "The geometry of two views."

    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair | None = None
        self._shown: Sequence[Source] = ()
        self._next_side = 0
        self._placed_later: list[list[float]] = []  # a session's, until its pictures are in
        self._pipeline = Pipeline()
        loader, reader, self._matcher = self.worker(), self.worker(), self.worker(1)
        self.sources = Sources(loader, reader)
        self.controls = MatchControls()
        self.source_section = SourceSection(self.sources, self._ask, self.start)
        self._build_stage()
        self._build_controls()
        self.sources.opened.connect(self._begin)
        self.sources.advanced.connect(self._match)
        self.sources.camera_changed.connect(self._label_views)
        loader.failed.connect(self.activity.end)
        self._matcher.produced.connect(self._receive)
        self._matcher.finished.connect(self.activity.end)
        self._matcher.failed.connect(self.sources.stop_camera)
        self.activity.cancelled.connect(self._cancel)
        theme.changed.connect(self._refresh)

    def _build_stage(self) -> None:
        self.adder, matches = Adder(), MatchesLens()
        self.steps, self.patch_card = matches.steps, matches.patch_card
        self.lenses = (
            matches,
            CorrelationLens(),
            LineLens(self.controls.seed),
            RansacLens(self.adder),
            ContestLens(self.adder),
            ResidualsLens(),
            CompositeLens(),
        )
        self.lens_choice = Segments("View", *((x.title, x, x.tip) for x in self.lenses))
        self.advice = Advice(partial(self.controls.invariant.set_value, True))
        self.figure = Stage(matches, self.caption_row)
        self.views = self.figure.views
        self.lens_choice.changed.connect(self._change_lens)
        self.adder.changed.connect(self._match)
        for lens in self.lenses:
            lens.changed.connect(self._match)
            lens.refreshed.connect(self._refresh)
        self.stage.addWidget(self.lens_choice)
        self.stage.addWidget(self.advice)
        self.stage.addWidget(self.figure, 1)

    def _build_controls(self) -> None:
        controls, source = self.controls, self.source_section.controls
        self.saving = Saving(self, self.figure)
        self.matrix, self._equation = MatrixLabel(), label(role="heading")
        self._own_sections = {
            settings: self.add_section("", settings)
            for settings in dict.fromkeys(lens.settings for lens in self.lenses)
            if settings
        }
        pictures = self.add_section("", *self.source_section.widgets)
        geometry = self.add_section("Geometry", controls.model, *controls.main)
        self.add_section("", controls.seed)
        matrix = self.add_section("", self._equation, self.matrix)
        self.add_section("Export", self.saving.buttons)
        advanced = self.add_advanced(*controls.advanced, source.camera)
        hint = label(f"{HELP} Drop pictures on either side.", "faint", wrap=True)
        self._picture_sections = pictures, geometry, matrix, advanced, self.add_section("", hint)
        every = controls.model, controls.seed, *controls.main, *controls.advanced, *source.sliders
        self.remember(*every, source.camera, *(c for x in self.lenses for c in x.remembered))
        for control in (*every, source.warped_side):
            control.changed.connect(self._match)
        source.warped_side.changed.connect(self._forget_clicks)
        self._change_lens()

    def start(self) -> None:
        self._load(dict(enumerate(STEREO_PAIR)))

    def reset(self) -> None:
        super().reset()
        self.adder.clear()

    def accepts(self, paths: Sequence[Path]) -> bool:
        return all(path.suffix.lower() in PICTURE_SUFFIXES for path in paths)

    def ask_to_open(self) -> None:
        kinds = {"Pictures": PICTURE_SUFFIXES}
        if paths := dialogs.ask_files(self, "Open two pictures", kinds, several=True):
            self.open_paths(paths)

    def _ask(self, side: int) -> None:
        title = f"Open the {SIDES[side]} picture"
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

    def inputs(self) -> dict[str, Any]:
        """The pictures themselves, but never a camera's frame."""
        sides = sorted(self.sources.sides.items())
        kept = [[side, each.picture.pixels] for side, each in sides if not each.filmed]
        return {"pictures": kept, "false matches": self.adder.additions.placed}

    def restore(self, inputs: Mapping[str, Any]) -> None:
        self._placed_later = np.reshape(inputs["false matches"], (-1, 4)).astype(float).tolist()
        self._load({int(side == 1): checked(pixels) for side, pixels in inputs["pictures"]})

    def input_files(self) -> list[Path]:
        return self.sources.paths

    def facts(self) -> dict[str, str]:
        if (pair := self.pair) is None:
            return {}
        inliers = int(pair.fit.inliers.sum())
        counts = len(pair.corners1), len(pair.matches), inliers, len(pair.matches) - inliers
        return dict(
            zip(("points", "matches", "inliers", "outliers"), map(str, counts), strict=True)
        )

    def _take_side(self) -> int:
        """The view that was dropped on; otherwise left and right in turn."""
        dropped = [side for side, view in enumerate(self.views) if view is self.drop_target]
        side = dropped[0] if dropped else self._next_side
        self._next_side = 1 - side
        return side

    def _load(self, wanted: Mapping[int, Path | Image]) -> None:
        self.banner.hide()
        self.activity.report("Opening")
        self.source_section.free(*wanted)
        self.sources.load(wanted)
        if not self.figure.lens.about_pictures:
            self.lens_choice.move_to(0)

    def _cancel(self) -> None:
        self.sources.cancel()
        self._matcher.cancel()
        if self.figure.lens.scene is None:
            self.caption.setText("Cancelled. Move a control to match again.")

    def _begin(self) -> None:
        self._matcher.cancel()
        self.pair = None
        self.figure.lens.leave()
        self._forget_clicks()
        while self._placed_later:
            for side, xy in enumerate(np.reshape(self._placed_later.pop(0), (2, 2))):
                self.adder.click(side, xy)
        self.advice.hide()
        self.saving.offer(None)
        self._show_pictures([self.sources.sides[side] for side in (0, 1)])
        self.caption.setText("Matching… The very first time, the kernels take a moment to compile.")
        self._match()

    def _forget_clicks(self) -> None:
        for lens in self.lenses:
            lens.forget_clicks()

    def _change_lens(self) -> None:
        lens = self.lens_choice.value
        self.figure.look_through(lens)
        for settings, section in self._own_sections.items():
            section.setVisible(settings is lens.settings)
        for section in self._picture_sections:
            section.setVisible(lens.about_pictures)
        if not lens.about_pictures:
            self.sources.stop_camera()
            self.advice.hide()
        if self.pair:
            self.caption.setText("Working…")
        self._match()

    def _match(self) -> None:
        settings, source = self.controls.settings(), self.source_section.controls
        for model, slider in self.controls.thresholds.items():
            slider.setVisible(model == settings.model)
        for lens, segment in zip(self.lenses, self.lens_choice.buttons.values(), strict=True):
            segment.setText(lens.title_for(settings.model))
            segment.setAccessibleName(segment.text())
        if not self.sources.ready:
            return
        if self.sources.camera_side is None:
            self.activity.report("Matching")
        lens, sources = self.figure.lens, (self.sources.sides[0], self.sources.sides[1])
        warp = source.warped_side.value, source.warp()
        request = Request(sources, *warp, settings, lens, lens.study())
        self._matcher.compute(partial(self._pipeline.run, request), interrupt=False)

    def _receive(self, result: tuple[Scene, object, Any]) -> None:
        scene, asker, study = result
        self.pair, lens = scene.pair, self.figure.lens
        if self.sources.camera_side is not None:
            self.activity.end()
        self.saving.offer(self.pair, lens.about_pictures)
        fundamental = self.pair.fit.model == "fundamental"
        self._equation.setText("F, where x₂ᵀ F x₁ = 0" if fundamental else "H, where x₂ ≃ H x₁")
        self.matrix.show_matrix(self.pair.fit.matrix)
        if lens.about_pictures:
            self.advice.show_pair(self.pair)
        if asker is lens:
            lens.take(scene, study)
        self._show_pictures(scene.sources)
        self._refresh()

    def _show_pictures(self, sources: Sequence[Source]) -> None:
        self._shown = sources
        for view, source in zip(self.views, sources, strict=True):
            view.show_picture(source.picture)
        self._label_views()

    def _label_views(self) -> None:
        badges = [
            "● Camera on  " * (side == self.sources.camera_side) + source.name
            for side, source in enumerate(self._shown)
        ]
        self.figure.set_badges(badges)

    def _refresh(self) -> None:
        lens = self.figure.lens
        if lens.scene:
            self.caption.setText(lens.describe(lens.scene.pair))
        for view in self.views:
            view.update()

    def hideEvent(self, event: QHideEvent) -> None:
        """A camera must not stay on where the user cannot see that it is."""
        if not event.spontaneous():
            self.sources.stop_camera()
