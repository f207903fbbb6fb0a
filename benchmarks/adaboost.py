"""`facelab.adaboost` beside scikit-learn's stumps: `python -m benchmarks.adaboost [ROUNDS]`."""

import sys
import time

import numpy as np
from sklearn.datasets import make_hastie_10_2  # type: ignore[import-untyped]
from sklearn.ensemble import AdaBoostClassifier  # type: ignore[import-untyped]

import facelab
from benchmarks.common import print_table

_TEST_ROWS = 10_000


def _compare(rows: int, rounds: int, repeats: int) -> list[str]:
    table, labels = make_hastie_10_2(rows + _TEST_ROWS, random_state=0)
    table[:, :5] = np.abs(table[:, :5])  # the classes part once on these columns, twice on the rest
    X, y, unseen, truth = table[:rows], labels[:rows], table[rows:], labels[rows:]
    ours = theirs = np.inf
    for _ in range(repeats):
        start = time.process_time()
        steps = [(step.alpha, step.hypothesis) for step in facelab.adaboost(X, y, rounds)]
        middle = time.process_time()
        peer = AdaBoostClassifier(n_estimators=rounds, random_state=0).fit(X, y)
        ours, theirs = min(ours, middle - start), min(theirs, time.process_time() - middle)
    right = np.sign(sum(alpha * stump.predict(unseen) for alpha, stump in steps)) == truth
    times = f"{1000 * ours:,.1f}", f"{1000 * theirs:,.0f}", f"{theirs / ours:.1f}"
    return [f"{rows:,}", *times, f"{right.mean():.1%}", f"{peer.score(unseen, truth):.1%}"]


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 50
    list(facelab.adaboost([[0], [1]], [-1, 1]))  # compiles
    print_table(
        ["rows", "CPU ms", "scikit-learn", "times faster", "test accuracy", "scikit-learn"],
        (_compare(rows, rounds, repeats) for rows, repeats in ((1000, 5), (100_000, 1))),
    )


if __name__ == "__main__":
    main()
