"""Small two-class problems to boost on: shapes in the plane, and words in mails."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from facelab.arrays import Floats

REACH = 1.5  # shapes and painted points lie within ± this
_TEST_ROWS, _HELD_OUT, _FEWEST_TO_SPLIT = 2000, 0.3, 20
_WORDS = {  # how often each is in a wanted mail, and in spam
    "buy": (0.06, 0.76),
    "free": (0.15, 0.55),
    "cheap": (0.04, 0.4),
    "winner": (0.02, 0.3),
    "meeting": (0.5, 0.08),
    "lecture": (0.35, 0.03),
    "thanks": (0.55, 0.25),
    "today": (0.4, 0.4),
}


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Floats  # (n, d), with d ≥ 2
    labels: Floats  # ±1
    test_rows: Floats = field(default_factory=lambda: np.empty((0, 2)))
    test_labels: Floats = field(default_factory=lambda: np.empty(0))
    names: tuple[str, ...] = ("x", "y")
    classes: tuple[str, str] = ("orange", "blue")  # −1, then +1
    noun: str = "point"  # or "mail", or "row"

    def with_noise(self, share: float, seed: int) -> "Problem":
        """Flip that share of the training labels. The test labels stay true."""
        rank = np.random.default_rng([seed, 1]).random(len(self.labels)).argsort().argsort()
        flipped = rank < round(share * len(rank))
        return replace(self, labels=np.where(flipped, -self.labels, self.labels))

    def with_test(self, seed: int) -> "Problem":
        """Hold some rows out of training, if there are enough."""
        count = len(self.labels)
        held = round(_HELD_OUT * count) * (count >= _FEWEST_TO_SPLIT)
        test = np.random.default_rng([seed, 2]).permutation(count) < held
        trained = replace(self, rows=self.rows[~test], labels=self.labels[~test])
        return replace(trained, test_rows=self.rows[test], test_labels=self.labels[test])

    def span(self, column: int) -> tuple[float, float]:
        """The range in which to show a column."""
        if self.noun == "point":
            return -REACH, REACH
        low, high = float(self.rows[:, column].min()), float(self.rows[:, column].max())
        room = (0.5 if self.is_flag(column) else 0.06 * (high - low)) or max(0.5, abs(low) / 2)
        return low - room, high + room

    def is_flag(self, column: int) -> bool:
        values = self.rows[:, column]
        return self.noun != "point" and bool(((values == 0) | (values == 1)).all())


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack((radius * np.cos(angle), radius * np.sin(angle)))


def _blobs(y: Floats, rng: Generator) -> Floats:
    return rng.normal(np.outer(y, (0.42, 0.36)), 0.34)


def _xor(y: Floats, rng: Generator) -> Floats:
    side = rng.choice((-0.62, 0.62), len(y))
    return rng.normal(np.column_stack((side, side * y)), 0.27)


def _rings(y: Floats, rng: Generator) -> Floats:
    return _polar(rng.normal(0.75 - 0.3 * y, 0.13), rng.uniform(0, 2 * np.pi, len(y)))


def _moons(y: Floats, rng: Generator) -> Floats:
    arc = _polar(0.8, rng.uniform(0, np.pi, len(y))) - (0.4, 0.2)
    return rng.normal(arc * y[:, None] * (1, 1.4), 0.15)


def _spirals(y: Floats, rng: Generator) -> Floats:
    along = np.sqrt(rng.uniform(0.01, 1, len(y)))
    return rng.normal(_polar(1.3 * along * y, 3 * np.pi * along), 0.05)


def _mails(y: Floats, rng: Generator) -> Floats:
    chances = np.array(list(_WORDS.values())).T[(y > 0).astype(int)]
    return np.asarray(rng.random(chances.shape) < chances, float)


PRESETS: dict[str, Callable[[Floats, Generator], Floats]] = {
    "Blobs": _blobs,
    "XOR": _xor,
    "Rings": _rings,
    "Moons": _moons,
    "Spirals": _spirals,
    "Mails": _mails,
}


def preset(name: str, count: int, seed: int) -> Problem:
    """`count` samples to train on, half of each class, and fresh ones to test on."""
    rng = np.random.default_rng(seed)
    labels, test_labels = (np.resize([1.0, -1.0], n) for n in (count, _TEST_ROWS))
    rows, test_rows = (
        PRESETS[name](y, rng).clip(-0.98 * REACH, 0.98 * REACH) for y in (labels, test_labels)
    )
    problem = Problem(rows, labels, test_rows, test_labels)
    if name == "Mails":
        return replace(problem, names=tuple(_WORDS), classes=("wanted", "spam"), noun="mail")
    return problem
