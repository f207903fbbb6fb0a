"""The Train panel's settings."""

from dataclasses import replace

from facelab.gui.widgets.controls import Control, Segments, Slider, Toggle, round_numbers, steps
from facelab.training.settings import SINGLE_CLASSIFIER, Settings

# A hundred faces have little more to teach after this, and it keeps the demonstration short.
_BUILT_IN_CASCADE = Settings(objects=4_000, hard_negatives=3_000, rounds=80, mining_megapixels=30)


class TrainControls:
    def __init__(self) -> None:
        usual = Settings()
        self.mode = Segments(
            "Mode",
            ("Cascade", True, "Stages, each trained on the backgrounds that fooled the last."),
            ("One classifier", False, "Discrete AdaBoost, with an exact search of every feature."),
        )
        self.stages = Slider(
            "Stages, at most",
            "Training also ends when the backgrounds no longer fool the cascade.",
            steps(1, 30, 1),
            usual.stages,
        )
        self.rounds = Slider(
            "Features",
            "The number of rounds. Each adds one feature.",
            [1, 2, 3, 5, 8, *round_numbers(10, 1000)],
            SINGLE_CLASSIFIER.rounds,
        )
        self.hit_rate = Slider(
            "Each stage keeps",
            "The share of the faces that a stage must let through.",
            steps(0.97, 0.999, 0.001),
            usual.hit_rate,
            "{:.1%}",
        )
        self.false_alarm_rate = Slider(
            "And passes at most",
            "A stage grows until it lets through no more than this share of its negatives.",
            steps(0.1, 0.8, 0.05),
            usual.false_alarm_rate,
            "{:.0%}",
        )
        self.mirror = Toggle(
            "Also use mirrored crops", "Turn this off for things that face one way.", on=True
        )
        self.seed = Slider(
            "Random seed", "The same seed gives the same training.", steps(0, 99, 1), 0
        )
        self.main: tuple[Control, ...] = self.mode, self.stages, self.rounds
        self.advanced: tuple[Control, ...] = (
            self.hit_rate,
            self.false_alarm_rate,
            self.mirror,
            self.seed,
        )

    def show_relevant(self) -> None:
        for control in (self.stages, self.hit_rate, self.false_alarm_rate):
            control.setVisible(self.mode.value)
        self.rounds.setVisible(not self.mode.value)

    def settings(self, built_in: bool) -> Settings:
        if self.mode.value:
            chosen = replace(
                _BUILT_IN_CASCADE if built_in else Settings(),
                stages=self.stages.value,
                hit_rate=self.hit_rate.value,
                false_alarm_rate=self.false_alarm_rate.value,
            )
        else:
            chosen = replace(SINGLE_CLASSIFIER, rounds=self.rounds.value)
        return replace(chosen, mirror=self.mirror.value, seed=self.seed.value)
