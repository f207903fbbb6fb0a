"""`facelab train`: a cascade from a folder of crops and a folder of backgrounds."""

import argparse
from pathlib import Path

from facelab.cli.progress import progress_bar, tell
from facelab.training.settings import Settings

_OPTIONS = {
    "stages": "at most this many stages",
    "rounds": "at most this many features in a stage",
    "hit_rate": "share of the objects that each stage keeps",
    "false_alarm_rate": "share of the negatives that a stage may pass",
    "objects": "jittered crops for each stage",
    "hard_negatives": "background windows for each stage",
    "seed": "the same seed gives the same model",
}


def _window(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition("x")
    if not width.isdecimal() or not (height or width).isdecimal():
        raise argparse.ArgumentTypeError(f"write a size like 24x24, not {text!r}")
    return int(width), int(height or width)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, metavar, meaning in (
        ("positives", "P", "folder of pictures, each cropped to one object"),
        ("negatives", "N", "folder of pictures that show no such object"),
        ("out", "RUN", "folder for model.json and cascade.xml"),
    ):
        parser.add_argument(f"--{name}", type=Path, required=True, metavar=metavar, help=meaning)
    parser.add_argument(
        "--window", type=_window, metavar="WxH", help="default: 576 pixels in the crops' shape"
    )
    for name, meaning in _OPTIONS.items():
        default = getattr(Settings, name)
        parser.add_argument(
            "--" + name.replace("_", "-"),
            type=type(default),
            default=default,
            metavar="N" if isinstance(default, int) else "RATE",
            help=f"{meaning} (default: {default})",
        )
    parser.add_argument(
        "--no-mirror", action="store_true", help="for objects that face one way, such as letters"
    )


def run(arguments: argparse.Namespace) -> int:
    from facelab.training.run import Loaded, folder_run
    from facelab.training.steps import Progress, RoundDone, StageDone

    chosen = {name: getattr(arguments, name) for name in _OPTIONS}
    settings = Settings(mirror=not arguments.no_mirror, **chosen)
    folders = arguments.positives, arguments.negatives, arguments.out
    stages = 0
    with progress_bar() as show:
        for step in folder_run(*folders, arguments.window, settings):
            if isinstance(step, Progress):
                show(f"{step.activity}: {step.done:,} of {step.total:,}", stages, settings.stages)
            elif isinstance(step, RoundDone):
                activity = f"Stage {len(step.model.stages)}, feature {step.round.number}"
                show(f"{activity}: {step.false_alarm_rate:.0%} pass", stages, settings.stages)
            elif isinstance(step, Loaded):
                for message in step.data.skipped:
                    tell(f"Skipped {message}")
                tell(step.data.summary())
            elif isinstance(step, StageDone):
                stages += 1
                tell(step.summary())
            else:
                tell(step.reason)
    print(f"Wrote {arguments.out / 'model.json'} and {arguments.out / 'cascade.xml'}")
    return 0
