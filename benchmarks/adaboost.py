"""`facelab.adaboost` beside scikit-learn's stumps: `python -m benchmarks.adaboost [ROUNDS]`."""

import sys
import time
from functools import partial

import numpy as np
from sklearn.datasets import make_classification, make_hastie_10_2
from sklearn.ensemble import AdaBoostClassifier

import facelab
from benchmarks.common import print_table

_TEST_ROWS = 10_000
_PROBLEMS = {
    "clusters": partial(make_classification, n_features=10, n_informative=5),
    "nested spheres": make_hastie_10_2,
}


def _compare(name: str, rows: int, rounds: int, repeats: int) -> list[str]:
    table, labels = _PROBLEMS[name](rows + _TEST_ROWS, random_state=0)
    labels = np.where(labels > 0, 1, -1)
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
    return [name, f"{rows:,}", *times, f"{right.mean():.1%}", f"{peer.score(unseen, truth):.1%}"]


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 50
    list(facelab.adaboost([[0], [1]], [-1, 1]))  # compiles
    print_table(
        [
            "problem",
            "rows",
            "CPU ms",
            "scikit-learn",
            "times faster",
            "test accuracy",
            "scikit-learn",
        ],
        (
            _compare(name, rows, rounds, repeats)
            for name in _PROBLEMS
            for rows, repeats in ((1000, 5), (100_000, 1))
        ),
    )


if __name__ == "__main__":
    main()
