"""Discrete AdaBoost on a table."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from facelab.boosting.loop import Round, boost
from facelab.boosting.losses import Exponential
from facelab.boosting.stumps import Stump, StumpLearner
from facelab.errors import InputError


def adaboost(X: ArrayLike, y: ArrayLike, rounds: int = 50) -> Iterator[Round[Stump]]:
    """Boost stumps on an (n, d) table with labels in {−1, +1} (Freund and Schapire, 1997).

    Yields one `Round` at a time, and ends early after a stump that is perfect or useless.
    """
    table, labels = np.asarray(X, np.float64), np.asarray(y)
    if table.ndim != 2 or table.size == 0 or labels.shape != table.shape[:1]:
        raise InputError(f"X must be (n, d) and y must be (n,), not {table.shape}, {labels.shape}")
    if not np.isfinite(table).all():
        raise InputError("X holds a value that is NaN or infinite")
    if not np.isin(labels, (-1, 1)).all():
        raise InputError("every label in y must be -1 or +1")
    if rounds < 0:
        raise InputError(f"the number of rounds cannot be {rounds}")
    labels = labels.astype(np.float64)
    return islice(boost(StumpLearner(table.T.copy(), labels), labels, Exponential()), rounds)
