"""The Detect panel's settings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt

from facelab.attention.stimuli import Display, odd_colour, odd_orientation
from facelab.cascade.survey import Survey
from facelab.faces.attributes import Attribute
from facelab.gui.detect.models import Model, Question, installed_models
from facelab.gui.detect.pipeline import Request
from facelab.gui.widgets.controls import Choice, Control, Slider, Toggle, round_numbers, steps
from facelab.gui.widgets.text import as_caption
from facelab.media.video import cameras


def smallest_size_slider() -> Slider:
    return Slider(
        "Smallest size",
        "The narrowest box to look for. Larger is much faster.",
        [0, *round_numbers(15, 600)],
        0,
        lambda size: f"{size} px" if size else "the model's own",
    )


class DetectControls:
    def __init__(self) -> None:
        models = {model.name: model for model in installed_models()}
        self.own_attribute: Attribute | None = None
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
        self.min_size = smallest_size_slider()
        self.scale_factor = Slider(
            "Scale factor",
            "How much the window grows between sweeps. Smaller is more thorough, and slower.",
            [0, *steps(1.03, 1.5, 0.01)],
            0,
            lambda factor: f"{factor:.2f}" if factor else "the model's own",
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
        self.features = Toggle(
            "Eyes, nose, mouth", "Mark them on faces that look this way.", on=True
        )
        tip = (
            "Guess the gender label that the annotators of its training pictures would give. "
            "That is not a person's identity, and it is often wrong."
        )
        self.gender = Toggle("Gender, as annotators labelled it", tip)
        self.smile = Toggle("Smile", "Say whether each face smiles.")
        self.glasses = Toggle("Glasses", "Say whether each face wears glasses.")
        self.own = Toggle("My attribute", "Show the attribute that you trained or opened.")
        self.own.hide()
        self._questions = {
            getattr(self, name): Question(name) for name in ("smile", "glasses", "gender")
        }
        self.loop = Toggle("Loop videos", "Start a video again when it ends.")
        self.stimulus: Choice[Callable[[], Display] | None] = Choice(
            "Stimulus",
            "Look at the picture, or at a field of bars in which one is odd.",
            {"The picture": None, "Odd colour": odd_colour, "Odd orientation": odd_orientation},
        )
        self.gate = Toggle(
            "Gate the scan",
            "Scan only the most salient places, in every view. That saves windows and can lose "
            "faces, so it does not act while faces are blurred or pixelated.",
        )
        self.share = Slider(
            "Share kept",
            "How much of the picture, most salient first, the gate lets the cascade see.",
            steps(0.05, 1, 0.05),
            0.3,
            "{:.0%}",
        )
        self.search: tuple[Control, ...] = self.sensitivity, self.min_size, self.scale_factor
        self.advanced: tuple[Control, ...] = self.max_size, self.loop
        self.remembered = (
            *self.search,
            *self.advanced,
            self.hiding,
            self.mirror,
            self.features,
            self.smile,
            self.glasses,
        )

    def add_model(self, model: Model) -> None:
        for choice in (self.model, self.rival):
            choice.add(model.name, model)
        self.model.set_value(model)

    def add_attribute(self, attribute: Attribute) -> None:
        self.own_attribute = attribute
        self._questions[self.own] = Question(attribute)
        name = self.own.fontMetrics().elidedText(attribute.name, Qt.TextElideMode.ElideRight, 150)
        self.own.box.setText(as_caption(f"Mine: {name}"))
        self.own.show()
        self.own.set_value(True)
        if not self.model.value.finds_faces:
            self.model.move_to(0)
        self.own.changed.emit()

    def request(self, study: Callable[[Survey], Any], shows_saliency: bool) -> Request:
        return Request(
            models=tuple(filter(None, (self.model.value, self.rival.value))),
            scale_factor=self.scale_factor.value,
            min_size=self.min_size.value,
            max_size=self.max_size.value,
            sensitivity=self.sensitivity.value,
            mirror=self.mirror.value,
            hiding_style=self.hiding.value,
            features=self.features.value,
            attributes=tuple(each for toggle, each in self._questions.items() if toggle.value),
            study=study,
            shows_saliency=shows_saliency,
            stimulus=self.stimulus.value if shows_saliency else None,
            share_kept=self.share.value if self.gate.value else None,
        )
