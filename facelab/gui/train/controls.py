"""The Train panel's settings. A preset sets them all, and Advanced changes them one by one."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal

from facelab.gui.widgets.controls import (
    Choice,
    Control,
    Segments,
    Slider,
    Toggle,
    round_numbers,
    steps,
)
from facelab.training.attributes import AttributeSettings
from facelab.training.settings import EXACT_CLASSIFIER, PRESETS, Settings

_CASCADE_ONLY = "stages", "hit_rate", "false_alarm_rate", "soft"
_FOR_ATTRIBUTES = "rounds", "depth", "seed"
_SAMPLED_ONLY = "method", "features", "depth"


class TrainControls(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.mode = Segments(
            "Mode",
            ("Cascade", "cascade", "Stages, each trained on the backgrounds that fooled the last."),
            ("Single", "single", "One classifier: a single vote of features, with no stages."),
            ("Attribute", "attribute", "Tell two folders of faces apart, such as smiling and not."),
        )
        self.cascade_preset = Segments(
            "Preset",
            ("Quick", PRESETS["quick"], "A first try, on few samples."),
            ("Balanced", PRESETS["balanced"], "A good detector, for most objects."),
            ("Best", PRESETS["best"], "Trees, many samples and long mining."),
        )
        self.single_preset = Segments(
            "Experiment",
            (
                "Exact search",
                EXACT_CLASSIFIER,
                "Discrete AdaBoost, trying every feature each round.",
            ),
            ("Classic 200", PRESETS["classic"], "Viola and Jones's 200 features, on many samples."),
        )
        tip = "In the built-in sample, give every painted training face a cap, and no other."
        self.biased = Toggle("Biased sample", tip)
        self.fields = _fields()
        self.presets: tuple[Control, ...] = self.mode, self.cascade_preset, self.single_preset
        for control in self.presets:
            control.changed.connect(self._apply_preset)
        for field in self.fields.values():
            field.changed.connect(self.changed)

    @property
    def preset(self) -> Settings:
        if self.attribute:
            return AttributeSettings().as_shown()
        return (self.cascade_preset if self.mode.value == "cascade" else self.single_preset).value

    @property
    def attribute(self) -> bool:
        return self.mode.value == "attribute"

    def show_preset(self) -> None:
        """Set the fields as the preset has them, but for those that are about the data."""
        preset = self.preset
        self.biased.setVisible(self.attribute)
        self.cascade_preset.setVisible(preset.cascade)
        self.single_preset.setVisible(self.mode.value == "single")
        for name, control in self.fields.items():
            hidden = _CASCADE_ONLY * (not preset.cascade) + _SAMPLED_ONLY * preset.exact
            control.setVisible(name in _FOR_ATTRIBUTES if self.attribute else name not in hidden)
            if name not in ("mirror", "seed"):
                with QSignalBlocker(control):
                    control.set_value(getattr(preset, name))
                control.default_position = control.position

    def show_settings(self, settings: Settings) -> None:
        """Those of a run that was opened, as nearly as the controls can."""
        with QSignalBlocker(self):
            self.mode.set_value("cascade" if settings.cascade else "single")
            for name, field in self.fields.items():
                field.set_value(getattr(settings, name))

    def _apply_preset(self) -> None:
        self.show_preset()
        self.changed.emit()

    def attribute_settings(self) -> AttributeSettings:
        chosen: dict[str, Any] = {name: self.fields[name].value for name in _FOR_ATTRIBUTES}
        return AttributeSettings(**chosen)

    def settings(self) -> Settings:
        chosen: dict[str, Any] = {name: field.value for name, field in self.fields.items()}
        return replace(self.preset, **chosen)


def _fields() -> dict[str, Slider | Toggle | Choice[str]]:
    methods = {"Gentle": "gentle", "Real": "real", "Discrete": "discrete", "LogitBoost": "logit"}
    features = {"Upright": "upright", "More upright": "core", "Tilted too": "tilted", "LBP": "lbp"}
    return {
        "mirror": Toggle("Also use mirrored objects", "Turn it off if they face one way.", on=True),
        "method": Choice("Boosting", "How each round's votes and weights are found.", methods),
        "features": Choice("Features", "Rectangle sums, or local binary patterns.", features),
        "soft": Toggle(
            "Carry the score on", "A soft cascade: each stage adds to the last one's sum."
        ),
        "depth": Slider("Tree depth", "1 is a stump. Deeper trees learn more.", [1, 2, 3], 1),
        "stages": Slider(
            "Stages, at most", "It also ends when the backgrounds run out.", steps(1, 30, 1), 1
        ),
        "rounds": Slider(
            "Rounds, at most",
            "In each stage, or in the one classifier.",
            [1, 2, 3, 5, 8, *round_numbers(10, 1000)],
            1,
        ),
        "hit_rate": Slider(
            "Each stage keeps",
            "The share of the objects that a stage must let through.",
            steps(0.97, 0.999, 0.001),
            1,
            "{:.1%}",
        ),
        "false_alarm_rate": Slider(
            "And passes at most",
            "A stage grows until it lets through no more than this share of its negatives.",
            steps(0.1, 0.8, 0.05),
            1,
            "{:.0%}",
        ),
        "seed": Slider("Random seed", "The same seed gives the same training.", steps(0, 99, 1), 0),
    }
