"""Choose the command, and turn bad input into one message and exit status 2."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from facelab.errors import InputError, describe
from facelab.threads import set_threads

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> exit status`.
# A module imports its engine inside `run`, so that `--help` answers at once.
COMMANDS = {
    "match": "match two pictures and find the geometry between them",
    "detect": "find faces in pictures, folders and videos",
    "train": "train a cascade from crops or labelled pictures",
    "traincascade": "train a cascade, with opencv_traincascade's flags",
    "evaluate": "measure models on labelled pictures",
    "export": "write a model as OpenCV's XML, or labels in another format",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import, so not for every command

        print("facelab", version("facelab"))
        parser.exit()


def _parser(command: str) -> argparse.ArgumentParser:
    if command in COMMANDS:
        parser = argparse.ArgumentParser(
            f"facelab {command}", description=COMMANDS[command], conflict_handler="resolve"
        )  # OpenCV's trainer takes -h for the height
    else:
        listing = "\n".join(f"  facelab {name:14}{summary}" for name, summary in COMMANDS.items())
        parser = argparse.ArgumentParser(
            "facelab",
            description="Open the facelab window.",
            epilog=f"commands, each with its own --help:\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action=_Version, nargs=0, help="show it and exit")
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] in COMMANDS else "window"
    module = import_module(f"facelab.cli.{command}")
    parser = _parser(command)
    module.add_arguments(parser)
    arguments = parser.parse_args(words)
    atexit.register(gc.freeze)  # or the last collection walks all of numba, for a tenth of a second
    try:
        set_threads(arguments.threads)
        return int(module.run(arguments))
    except BrokenPipeError:
        return 0  # the reader, such as `head`, has seen enough
    except (InputError, OSError) as error:
        print(f"facelab: {describe(error)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("facelab: there is not enough memory for this input", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
