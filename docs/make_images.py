"""Remake the manual's screenshots and the README's animation: `python -m docs.make_images`.

It needs a display or Xvfb of at least 1280x720, and shows only the built-in samples.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.driving import Script, Settled, after, drive
from facelab.arrays import Image
from facelab.files import RESOURCES
from facelab.gui.classroom.director import apply_settings
from facelab.gui.theme import theme
from facelab.gui.widgets.painting import from_qimage
from facelab.gui.window import MainWindow
from facelab.media.pictures import save_image
from facelab.media.recording import save_animation

IMAGES = Path(__file__).with_name("images")
_RATE, _HOLD = 3, 5  # frames a second, and frames for which a scene's last one stays


@dataclass(frozen=True)
class Scene:
    panel: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    steps: Iterable[int] = ()  # on the transport bar; the last is the screenshot


SCREENSHOTS = {
    "corners": Scene("Corners"),
    "match": Scene("Match"),
    "boost": Scene("Boost", steps=[11]),
    "data": Scene("Data"),
    "train": Scene("Train", steps=[24]),
    "evaluate": Scene("Evaluate"),
    "saliency": Scene("Detect", {"View": "Saliency"}),
    "detect": Scene("Detect", {"View": "Why?"}),
}
TOUR = (
    Scene("Corners"),
    Scene("Match", {"View": "RANSAC"}, range(5)),
    Scene("Boost", steps=[0, 1, 2, 4, 7, 12, 20]),
    Scene("Train", steps=[0, 1, 2, 5, 11, 24]),
    Scene("Detect", {"View": "Windows"}),
    Scene("Detect", {"View": "Boxes"}),
)


def play(window: MainWindow, scene: Scene, frames: list[Image]) -> Script:
    """Adds a frame for each of the scene's steps, or one if it has none."""
    panel = window.panel_called(scene.panel)
    window.show_panel(panel)
    yield Settled(panel)
    if problems := list(apply_settings(panel, scene.settings)):
        raise ValueError(problems)
    yield Settled(panel)
    panel.banner.hide()
    for step in list(scene.steps) or [panel.position]:
        if transport := panel.active_transport():
            transport.set_playing(False)
            transport.seek(step)
        yield lambda step=step: panel.position == step  # type: ignore[misc]
        yield after(0.3)
        yield Settled(panel)
        frames.append(_photograph(window))


def _photograph(window: MainWindow) -> Image:
    window.setFocus()  # so that no control wears a focus ring
    return from_qimage(window.grab().toImage())


def _everything(window: MainWindow) -> Script:
    theme.choose("Light")
    frames: list[Image] = []
    for name, scene in SCREENSHOTS.items():
        yield from play(window, scene, frames)
        save_image(IMAGES / f"{name}.png", frames[-1])
    frames.clear()
    for scene in TOUR:
        yield from play(window, scene, frames)
        frames += frames[-1:] * _HOLD
    save_animation(IMAGES / "tour.gif", frames, _RATE)
    window.open_paths([RESOURCES / "lessons" / "04-ransac.toml"])
    yield lambda: not window.director.busy
    yield after(0.5)
    save_image(IMAGES / "lesson.png", _photograph(window))


if __name__ == "__main__":
    drive(_everything)
