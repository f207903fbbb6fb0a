"""`facelab traincascade`: opencv_traincascade's flags, over facelab's trainer."""

import argparse
from pathlib import Path

from facelab.errors import InputError
from facelab.threads import set_threads
from facelab.training.data.source import DataSource
from facelab.training.settings import Settings

_METHODS = {"DAB": "discrete", "RAB": "real", "LB": "logit", "GAB": "gentle"}
_MODES = {"BASIC": "upright", "CORE": "core", "ALL": "tilted"}
_NUMBERS = (  # flag, default, setting, meaning
    ("numPos", 2000, "objects", "objects for each stage, or as many as survive"),
    ("numNeg", 1000, "hard_negatives", "negatives for each stage"),
    ("numStages", 20, "stages", "stages to train"),
    ("minHitRate", 0.995, "hit_rate", "share of the objects that each stage keeps"),
    ("maxFalseAlarmRate", 0.5, "false_alarm_rate", "share of the negatives that it may pass"),
    ("weightTrimRate", 0.95, "weight_trim", "share of the weight that the search looks at"),
    ("maxDepth", 1, "depth", "of each tree"),
    ("maxWeakCount", 100, "rounds", "trees in a stage, at most"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, meaning in ("data", "the run's folder"), ("vec", "objects"), ("bg", "backgrounds"):
        parser.add_argument(f"-{flag}", type=Path, required=True, help=meaning)
    for flag, default, _, meaning in (*_NUMBERS, ("w", 24, "", "width"), ("h", 24, "", "height")):
        described = f"{meaning} [{default}]"
        parser.add_argument(
            f"-{flag}", type=type(default), default=default, metavar="N", help=described
        )
    for flag, choices in (
        ("stageType", ["BOOST"]),
        ("featureType", ["HAAR", "LBP", "HOG"]),
        ("bt", ["GAB", "DAB", "RAB", "LB"]),
        ("mode", list(_MODES)),
    ):
        parser.add_argument(f"-{flag}", type=str.upper, choices=choices, default=choices[0])
    meaning = "stop once this share of background windows passes, or less"
    parser.add_argument(
        "-acceptanceRatioBreakValue", type=float, default=-1, metavar="R", help=meaning
    )
    parser.add_argument("-numThreads", type=int, metavar="N", help="default: every core")
    parser.add_argument("-baseFormatSave", action="store_true", help="write the old XML layout")
    for flag in ("-precalcValBufSize", "-precalcIdxBufSize"):
        parser.add_argument(flag, type=int, metavar="MB", help="accepted, and not needed")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in -data")


def run(arguments: argparse.Namespace) -> int:
    from facelab.cascade.opencv_detector import MIN_DEVIATION
    from facelab.cascade.opencv_writer import opencv_xml
    from facelab.cli.training import follow
    from facelab.files import write_text
    from facelab.training.run_folder import XML_FILE

    lbp = arguments.featureType == "LBP"
    if arguments.featureType == "HOG":
        raise InputError("OpenCV 3 and later cannot run HOG cascades: use HAAR or LBP")
    if lbp and arguments.baseFormatSave:
        raise InputError("-baseFormatSave is for Haar features only")
    set_threads(arguments.numThreads or arguments.threads)
    settings = Settings(
        soft=False,
        jitter=False,
        mirror=False,
        method=_METHODS[arguments.bt],
        features="lbp" if lbp else _MODES[arguments.mode],
        final_false_alarm_rate=max(0, arguments.acceptanceRatioBreakValue),
        candidates=8_000,
        mining_megapixels=2_000,
        min_deviation=MIN_DEVIATION,
        **{setting: getattr(arguments, flag) for flag, _, setting, _ in _NUMBERS},
    )
    source = DataSource((arguments.vec,), (arguments.bg,), (arguments.w, arguments.h))
    result = follow(source, settings, arguments.data, arguments.resume).result
    if result and arguments.baseFormatSave:
        write_text(arguments.data / XML_FILE, opencv_xml(result.detector.cascade, old_layout=True))
    return 0
