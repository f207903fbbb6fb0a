"""The Detect panel's settings."""

from collections.abc import Callable
from typing import Any

from facelab.cascade.survey import Survey
from facelab.gui.detect.models import Model, installed_models
from facelab.gui.detect.pipeline import Request
from facelab.gui.widgets.controls import Choice, Control, Slider, Toggle, round_numbers, steps
from facelab.media.video import cameras


class DetectControls:
    def __init__(self) -> None:
        models = {model.name: model for model in installed_models()}
        self.camera = Choice(
            "Camera", "Which camera to use.", {c.name: c for c in cameras()}, named=False
        )
        self.model = Choice("Model", "The cascade that looks for objects.", models, named=False)
        self.rival: Choice[Model | None] = Choice(
            "Compare with",
            "Run a second model on the same frames, side by side.",
            {"nothing": None, **models},
        )
        self.sensitivity = Slider(
            "Sensitivity",
            "Higher finds more faces, and more false alarms. For an OpenCV cascade this sets "
            "minNeighbors, which is 3 in the middle.",
            steps(-5, 5, 0.25),
            0,
            lambda value: f"{value:+.2f}" if value else "usual",
        )
        self.min_size = Slider(
            "Smallest size",
            "The narrowest box to look for. Larger is much faster.",
            [0, *round_numbers(15, 600)],
            0,
            lambda size: f"{size} px" if size else "the model's own",
        )
        self.scale_factor = Slider(
            "Scale factor",
            "How much the window grows between sweeps. Smaller is more thorough, and slower.",
            steps(1.03, 1.5, 0.01),
            1.1,
            "{:.2f}",
        )
        self.hiding: Choice[str | None] = Choice(
            "Faces",
            "Hide what is detected, on the screen and in what you save. A detector can miss.",
            {"shown": None, "blurred": "blur", "pixelated": "pixelate"},
        )
        self.mirror = Toggle("Mirror", "Swap left and right, as a mirror does.")
        self.max_size = Slider(
            "Largest size",
            "The widest box to look for.",
            [*round_numbers(30, 2000), 10**8],
            10**8,
            lambda size: f"{size} px" if size < 10**8 else "any",
        )
        self.loop = Toggle("Loop videos", "Start a video again when it ends.")
        self.search: tuple[Control, ...] = self.sensitivity, self.min_size, self.scale_factor
        self.advanced: tuple[Control, ...] = self.max_size, self.loop
        self.remembered = (*self.search, *self.advanced, self.hiding, self.mirror)

    def add_model(self, model: Model) -> None:
        for choice in (self.model, self.rival):
            choice.add(model.name, model)
        self.model.set_value(model)

    def request(self, study: Callable[[Survey], Any]) -> Request:
        return Request(
            models=tuple(filter(None, (self.model.value, self.rival.value))),
            scale_factor=self.scale_factor.value,
            min_size=self.min_size.value,
            max_size=self.max_size.value,
            sensitivity=self.sensitivity.value,
            mirror=self.mirror.value,
            hiding_style=self.hiding.value,
            study=study,
        )
