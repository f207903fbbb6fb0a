"""A pair's matrix and matches as files, in the original pictures' pixels."""

from pathlib import Path

import numpy as np

from facelab.errors import InputError
from facelab.files import replacing
from facelab.twoview.pair import Pair


def save_matrix(path: Path, pair: Pair) -> None:
    """Three lines of three numbers under a comment, which `numpy.loadtxt` reads back exactly."""
    if pair.fit.matrix is None:
        raise InputError(f"{path}: not written, because no geometry was found")
    meaning = "x2' F x1 = 0" if pair.fit.model == "fundamental" else "x2 ~ H x1"
    with replacing(path) as scratch:
        np.savetxt(scratch, pair.fit.matrix, "% .17e", header=meaning)


def save_matches(path: Path, pair: Pair) -> None:
    """A CSV table. Residuals are in working pixels, like the threshold."""
    columns = pair.xy1, pair.xy2, pair.matches.scores, pair.fit.inliers, pair.fit.residuals
    formats = [*["%.3f"] * 4, "%.4f", "%d", "%.4f"]
    header = "x1,y1,x2,y2,correlation,inlier,residual"
    with replacing(path) as scratch:
        np.savetxt(scratch, np.column_stack(columns), formats, ",", header=header, comments="")
