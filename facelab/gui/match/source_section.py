"""The controls that choose the two pictures."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from facelab.gui.match.controls import SourceControls
from facelab.gui.match.sources import SIDES, Sources
from facelab.gui.theme import set_icon
from facelab.gui.widgets.basics import button, column, icon_button, label, row


class SourceSection:
    def __init__(
        self, sources: Sources, ask: Callable[[int], None], sample: Callable[[], None]
    ) -> None:
        self._sources = sources
        self.controls = controls = SourceControls()
        self._cameras = [
            icon_button(
                f"Camera on the {name}",
                "webcam",
                f"Take the {name} picture from the camera. Click again to keep the last frame.",
                partial(self._toggle_camera, side),
            )
            for side, name in enumerate(SIDES)
        ]
        cells: list[QWidget] = []
        for side, name in enumerate(SIDES):
            tip = f"Open the {name} picture."
            opener = button(f"{name.capitalize()}…", "image-outline", tip, partial(ask, side))
            self._cameras[side].setCheckable(True)
            cells += opener, self._cameras[side]
        back = button("Sample", "motorbike", "Go back to the sample pair.", sample)
        back.setAccessibleName("Sample pair")
        back.setStyleSheet("padding: 1px 6px")
        self._sliders = column(*controls.sliders)
        self._sliders.hide()
        self.widgets = (
            row(label("Pictures", "heading"), back, stretch=(1,)),
            row(*cells, stretch=(1, 0, 1), spacing=3),
            controls.warped_side,
            self._sliders,
        )
        sources.camera_changed.connect(self._show_camera)
        controls.warped_side.changed.connect(self._show_warp)
        controls.camera.changed.connect(self._change_camera)

    def free(self, *sides: int) -> None:
        """A side that is given a picture of its own is no longer a warp."""
        if self.controls.warped_side.value in sides:
            self.controls.warped_side.set_value(None)

    def _toggle_camera(self, side: int) -> None:
        if self._sources.camera_side == side:
            self._sources.stop_camera()
        else:
            self.free(side)
            self._sources.start_camera(side, self.controls.camera.value)

    def _change_camera(self) -> None:
        if self._sources.camera_side is not None:
            self._sources.start_camera(self._sources.camera_side, self.controls.camera.value)

    def _show_camera(self) -> None:
        for side, each in enumerate(self._cameras):
            each.setChecked(side == self._sources.camera_side)
            set_icon(each, "webcam-off" if each.isChecked() else "webcam")

    def _show_warp(self) -> None:
        side = self.controls.warped_side.value
        self._sliders.setVisible(side is not None)
        if side is not None and side == self._sources.camera_side:
            self._sources.stop_camera()
