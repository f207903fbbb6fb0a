"""`facelab [FILE ...]`: the window."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        metavar="FILE",
        help="two pictures to match; or a picture, video or model to detect with",
    )


def run(arguments: argparse.Namespace) -> int:
    from facelab.gui.preflight import check_system

    check_system()
    from facelab.gui.app import run_window

    return run_window(arguments.files)
