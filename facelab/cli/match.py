"""`facelab match`: the geometry between two pictures."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from facelab.files import check_writable, refuse_overwrite
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.settings import MODELS

if TYPE_CHECKING:
    from facelab.twoview.pair import Pair


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="A", help="the first picture")
    parser.add_argument("second", type=Path, metavar="B", help="the second picture")
    parser.add_argument(
        "--model",
        choices=MODELS,
        default=MatchSettings.model,
        help="fundamental (default) for any rigid scene; homography for a plane or a panorama",
    )
    parser.add_argument(
        "--invariant",
        action="store_true",
        help="normalise the patches, for pictures that are turned, zoomed or slanted",
    )
    parser.add_argument(
        "--no-guided",
        dest="guided",
        action="store_false",
        help="do not look for more matches where the geometry allows them",
    )
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
    parser.add_argument("--figure", type=Path, metavar="OUT", help="save a picture of the matches")
    for name, kind, metavar, meaning in (
        ("max_points", int, "N", "Harris points in each picture"),
        ("harris_scale", float, "PX", "sigma of the Harris window"),
        ("patch_size", int, "PX", "side of the correlated patches"),
        ("min_correlation", float, "C", "least correlation of a match"),
        ("threshold", float, "PX", "largest residual of an inlier"),
        ("working_size", int, "PX", "reduce longer sides to this; the other PX apply after that"),
        ("seed", int, "N", "seed of RANSAC's samples"),
    ):
        default = getattr(MatchSettings, name)
        shown = "1, or 3 for a homography" if default is None else default
        parser.add_argument(
            "--" + name.replace("_", "-"),
            type=kind,
            default=default,
            metavar=metavar,
            help=f"{meaning} (default: {shown})",
        )


def run(arguments: argparse.Namespace) -> int:
    from facelab.media.pictures import check_picture_name, load_nonblank, save_image
    from facelab.media.pixels import to_grey
    from facelab.twoview.figure import match_figure
    from facelab.twoview.pair import Matcher

    chosen = {field.name: getattr(arguments, field.name) for field in fields(MatchSettings)}
    settings = MatchSettings(**chosen)
    paths = arguments.first, arguments.second
    if arguments.figure:
        refuse_overwrite([arguments.figure], paths)
        check_picture_name(arguments.figure)
        check_writable(arguments.figure)
    pair = Matcher(*(to_grey(load_nonblank(path)) for path in paths)).match(settings)
    if arguments.figure:
        save_image(arguments.figure, match_figure(pair))
    print(json.dumps(_record(pair), allow_nan=False) if arguments.json else _report(pair))
    return 0


def _report(pair: "Pair") -> str:
    lines = [f"{len(pair.corners1)} and {len(pair.corners2)} Harris points", pair.summary()]
    if added := int(pair.guided.sum()):
        lines.append(f"Guided matching added {added} of the matches.")
    lines += filter(None, (pair.fit.note, pair.advice))
    if pair.advice and not pair.settings.invariant:
        lines.append("--invariant turns on invariant matching.")
    if pair.fit.matrix is not None:
        fundamental = pair.fit.model == "fundamental"
        lines.append(
            "fundamental matrix, x2' F x1 = 0:" if fundamental else "homography, x2 ~ H x1:"
        )
        lines += ("".join(f"{value:18.9e}" for value in row) for row in pair.fit.matrix)
    return "\n".join(lines)


def _record(pair: "Pair") -> dict[str, object]:
    fit = pair.fit
    columns = pair.xy1, pair.xy2, pair.matches.scores, fit.inliers, pair.guided
    return {
        "model": fit.model,
        "matrix": None if fit.matrix is None else fit.matrix.tolist(),
        "reason": fit.reason,
        "note": fit.note,
        "degenerate": fit.degenerate,
        "advice": pair.advice,
        "corners": [len(pair.corners1), len(pair.corners2)],
        "matches": len(pair.matches),
        "inliers": int(fit.inliers.sum()),
        "trials": fit.trials,
        "seconds": pair.seconds,
        "correspondences": [
            dict(zip(("xy1", "xy2", "score", "inlier", "guided"), row, strict=True))
            for row in zip(*(each.tolist() for each in columns), strict=True)
        ],
    }
