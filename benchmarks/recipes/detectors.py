"""`frontal` and `faces`, from their parts: `python -m benchmarks.recipes.detectors WORK`.

Each cascade is pruned for speed, and each view's threshold is set on the validation backgrounds.
"""

import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import face_data
from benchmarks.recipes.cascades import TILT, cascade, view_rows
from benchmarks.recipes.scenes import on_face, scenes
from benchmarks.recipes.verifiers import ZOOMS, verifier
from facelab.arrays import Floats, Image
from facelab.cascade.detector import Search
from facelab.cascade.forest import forest
from facelab.cascade.loading import save_detector
from facelab.cascade.model import Cascade
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.verified_detector import VerifiedDetector, Verifier, View
from facelab.threads import ordered_map
from facelab.training.pruning import pruned

DEFAULTS = Search(scale_factor=1.15)
# On validation faces `frontal` finds as many at 1.2 as at 1.15, in four fifths of the time.
_SCALE_FACTORS = {"frontal": 1.2, "profile": 1.25, "faces": DEFAULTS.scale_factor}
_LEAST_SUM = -1.0  # of a verifier, for a second look


class _Plan(NamedTuple):
    names: tuple[str, ...]  # as it is, and mirrored
    verifier: str
    roll: float
    coarseness: float
    loss: float  # of the faces that its cascade finds, given up for speed


_PLANS = {
    "frontal": _Plan(("frontal",), "frontal", 0, 1, 0.0007),
    "profile": _Plan(("profile right", "profile left"), "profile", 0, 1.6, 0.02),
    "tilted": _Plan(("tilted right", "tilted left"), "frontal", TILT, 1.6, 0.02),
}
# False alarms allowed to each view, per background.
_ALONE = {"frontal": 1 / 40, "profile": 1 / 80}
_TOGETHER = {"frontal": 1 / 60, "profile": 1 / 200, "tilted": 1 / 300}


def _tightened(work: Path, name: str) -> Cascade:
    plan, loose = _PLANS[name], cascade(work, name).cascade
    detector = NativeDetector(loose)
    search = Search(DEFAULTS.scale_factor**plan.coarseness, min_size=18)
    rows = view_rows(name, "val" if name == "profile" else "train")
    spread = 15 if name == "tilted" else 10

    def windows_on_face(scene: Image) -> list[Image]:
        return [
            band.level.pixels(band.source, row, column, loose.width, loose.height)
            for band in detector.scan(scene, search)
            for row, column, fits in zip(
                band.rows,
                band.columns,
                on_face(band.level.boxes(band.rows, band.columns), scene, 2),
                strict=True,
            )
            if fits
        ]

    chosen = [rows[k % len(rows)] for k in range(9_000)]
    found = list(
        ordered_map(
            windows_on_face, scenes(chosen, (plan.roll - spread, plan.roll + spread), 0.7, 1)
        )
    )
    owners = np.repeat(np.arange(len(found)), list(map(len, found)))
    return pruned(loose, np.stack([w for windows in found for w in windows]), owners, plan.loss)


def _false_scores(view: View) -> Floats:
    """Per validation background, both ways round, highest first."""
    detector, search = VerifiedDetector.of([view], DEFAULTS), DEFAULTS.but(min_score=-math.inf)
    search = search.but(scale_factor=search.scale_factor**view.coarseness)
    greys = [each for grey in face_data.backgrounds("val") for each in (grey, grey[:, ::-1])]
    scores = ordered_map(lambda grey: detector.find(grey, search).scores, greys)
    return np.sort(np.concatenate(list(scores)))[::-1]


def main(work: Path) -> None:
    verifiers = {}
    for name, zoom in ZOOMS.items():
        stage = verifier(work, name).stages[0]._replace(threshold=_LEAST_SUM)
        verifiers[name] = Verifier(forest(stage), zoom, symmetric=name == "frontal")
    bare = {
        name: View(
            name, _tightened(work, name), verifiers[p.verifier], 0, p.roll, False, p.coarseness
        )
        for name, p in _PLANS.items()
    }
    false_scores = {name: _false_scores(view) for name, view in bare.items()}

    def views(name: str, rate: float) -> list[View]:
        allowed = int(rate * 2 * len(face_data.backgrounds("val")))
        usual = float(np.append(false_scores[name], [_LEAST_SUM] * (allowed + 1))[allowed]) + 1e-3
        print(f"{name}: threshold {usual:.2f} at 1 false alarm in {1 / rate:.0f}", flush=True)
        return [
            replace(bare[name], name=side, usual_sum=usual, mirrored=bool(index))
            for index, side in enumerate(_PLANS[name].names)
        ]

    models = {name: views(name, rate) for name, rate in _ALONE.items()}
    models["faces"] = [view for name, rate in _TOGETHER.items() for view in views(name, rate)]
    models["profile"] = [replace(view, coarseness=1) for view in models["profile"]]
    for name, own in models.items():
        defaults = DEFAULTS.but(scale_factor=_SCALE_FACTORS[name])
        save_detector(work / f"{name}.json", VerifiedDetector.of(own, defaults))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
