"""The Boost panel's settings."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker

from facelab.boosting.costs import Cost, ExponentialCost, LogisticCost, SigmoidCost
from facelab.boosting.course import Learner
from facelab.boosting.perceptrons import PerceptronLearner
from facelab.boosting.problems import PRESETS
from facelab.boosting.stumps import StumpLearner
from facelab.boosting.trees import TreeLearner
from facelab.gui.widgets.controls import Choice, Segments, Slider, Toggle, round_numbers, steps

MY_POINTS, MY_TABLE = "My points", "My table"
_VIEWS = {
    "Boundary": "Each round's rule, and the vote of all so far.",
    "Your turn": "Place a stump yourself, and compare it with the best.",
    "Margins": "How surely each sample is classified.",
    "Gradient descent": "The weights as a slope, and α as a line search.",
}


class LabelChoice(Choice[tuple[int, float]]):
    def offer(self, options: Mapping[str, tuple[int, float]]) -> None:
        with QSignalBlocker(self.box):
            self._values = list(options.values())
            self.box.clear()
            self.box.addItems(list(options))


class BoostControls:
    def __init__(self) -> None:
        self.view = Segments("View", *((name, name, tip) for name, tip in _VIEWS.items()))
        tip = "A generated set, the points that you paint, or your table."
        self.points = Choice("Points", tip, {name: name for name in (*PRESETS, MY_POINTS)})
        self.points.set_value("Moons")
        self.points.default_position = self.points.position
        self.label = LabelChoice("Label column", "What to predict.", {"None": (0, 0.0)})
        self.brush = Segments(
            "Brush",
            ("Ask", "ask", "Click a sample to see why it weighs what it does."),
            ("Blue", "blue", "Paint your own blue points."),
            ("Orange", "orange", "Paint your own orange points."),
            ("Erase", "erase", "Rub your own points out."),
        )
        tip = "The share of training labels that are flipped. Test labels stay true."
        self.noise = Slider("Label noise", tip, steps(0, 0.4, 0.01), 0, "{:.0%}")
        kinds = {name: name for name in ("Stumps", "Perceptrons", "Trees")}
        self.learner = Choice("Weak learner", "The kind of rule that each round adds.", kinds)
        self.cost: Choice[Cost] = Choice(
            "Cost",
            "What a margin costs. Exponential is AdaBoost; sigmoid gives up on hopeless samples.",
            {
                "Exponential": ExponentialCost(),
                "Logistic": LogisticCost(),
                "Sigmoid": SigmoidCost(),
            },
        )
        self.direction = Choice(
            "Your cut", "Which way your stump runs.", {"Upright": 0, "Level": 1}
        )
        tip = "Where your stump cuts. You can also drag it in the picture."
        self.place = Slider("Place of your cut", tip, steps(0, 100, 0.1), 30, "{:.1f}%")
        self.reveal = Toggle("Show the best stump", "Draw the stump of least weighted error.")
        tip = "How many samples a generated set has."
        self.count = Slider("Samples", tip, round_numbers(10, 4000), 200, "{:,}")
        self.depth = Slider(
            "Tree depth", "How many questions a tree may ask in a row.", [2, 3, 4], 2
        )
        tip = "Another seed draws other samples and flips other labels."
        self.seed = Slider("Random seed", tip, steps(0, 99, 1), 0)
        self.of_course = self.label, self.noise, self.learner, self.count, self.depth, self.seed
        self.of_turn = self.direction, self.place, self.reveal

    def weak_learner(self) -> Learner:
        if self.learner.value == "Trees":
            return partial(TreeLearner, depth=self.depth.value)
        if self.learner.value == "Perceptrons":
            return partial(PerceptronLearner, seed=self.seed.value)
        return StumpLearner
