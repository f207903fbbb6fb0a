"""`facelab train`: a cascade from crops or labelled pictures, and backgrounds."""

import argparse
from dataclasses import replace
from pathlib import Path

from facelab.errors import InputError
from facelab.training.data.source import DataSource
from facelab.training.settings import FEATURES, METHODS, PRESETS, Settings

_NUMBERS = {
    "stages": "at most this many stages",
    "rounds": "at most this many weak classifiers in a stage",
    "depth": "of each tree; 1 is a stump",
    "hit_rate": "share of the objects that each stage keeps",
    "false_alarm_rate": "share of the negatives that a stage may pass",
    "objects": "object windows for each stage",
    "hard_negatives": "background windows for each stage",
    "candidates": "random features tried for each node",
    "mining_megapixels": "of backgrounds searched for one stage, at most",
    "seed": "the same seed gives the same model",
}
_SWITCHES = {
    "soft": "carry the score from stage to stage",
    "mirror": "a mirrored object is still the object",
    "jitter": "move, zoom and turn each object a little",
}


def window_size(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not width.isdecimal() or not (height or width).isdecimal():
        raise argparse.ArgumentTypeError(f"write a size like 24x24, not {text!r}")
    return int(width), int(height or width)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, meaning in (
        ("positives", "folders of crops, labelled folders, label files or .vec files"),
        ("negatives", "folders or lists of pictures that show no such object"),
        ("mistakes", "files from `facelab evaluate --mistakes`, to learn from"),
    ):
        parser.add_argument(
            f"--{name}", type=Path, nargs="+", default=[], metavar=name[0].upper(), help=meaning
        )
    parser.add_argument("--out", type=Path, required=True, metavar="RUN", help="the run's folder")
    parser.add_argument("--resume", action="store_true", help="carry on with the run in RUN")
    parser.add_argument("--label", help="the class to learn, if the labels have several")
    parser.add_argument(
        "--window", type=window_size, metavar="WxH", help="default: the objects' shape"
    )
    parser.add_argument("--preset", choices=PRESETS, help="default: balanced")
    group = parser.add_argument_group("changes to the preset", "Balanced's value is in brackets.")
    group.add_argument(
        "--method", choices=METHODS, help=f"the kind of boosting [{Settings.method}]"
    )
    group.add_argument("--features", choices=FEATURES, help=f"[{Settings.features}]")
    for name, meaning in _NUMBERS.items():
        usual = getattr(Settings, name)
        kind, metavar = (int, "N") if isinstance(usual, int) else (float, "RATE")
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, type=kind, metavar=metavar, help=f"{meaning} [{usual}]")
    for name, meaning in _SWITCHES.items():
        group.add_argument(
            f"--{name}", action=argparse.BooleanOptionalAction, help=f"{meaning} [yes]"
        )


def run(arguments: argparse.Namespace) -> int:
    from facelab.cli.training import follow
    from facelab.training.run_folder import holds_run, read_header

    earlier = read_header(arguments.out) if arguments.resume and holds_run(arguments.out) else None
    paths = (tuple(getattr(arguments, name)) for name in ("positives", "negatives", "mistakes"))
    source = DataSource(next(paths), next(paths), arguments.window, next(paths), arguments.label)
    if earlier and source == DataSource(()):
        source = earlier.source
    if not source.positives:
        raise InputError("give --positives, or --resume a folder that holds a run")
    base = PRESETS.get(arguments.preset) or (earlier.settings if earlier else Settings())
    given = {
        name: getattr(arguments, name) for name in (*_NUMBERS, *_SWITCHES, "method", "features")
    }
    settings = replace(base, **{name: value for name, value in given.items() if value is not None})
    follow(source, settings, arguments.out, arguments.resume)
    return 0
