"""How long a command takes from a standing start: `python -m benchmarks.startup`."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.common import best_times, print_table
from facelab.media.samples import PORTRAIT, STEREO_PAIR

_COMMANDS = {
    "`facelab --help`": ["--help"],
    "`facelab detect`, one picture": ["detect", str(PORTRAIT)],
    "`facelab match`": ["match", *map(str, STEREO_PAIR)],
}


def _seconds(words: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as kernels:
        program = [sys.executable, "-m", "facelab", *words]
        settings = os.environ | {"NUMBA_CACHE_DIR": kernels}
        run = partial(subprocess.run, program, env=settings, check=True, capture_output=True)
        return [f"{best_times([run], repeats)[0] / 1000:.2f}" for repeats in (1, 5)]


def main() -> None:
    rows = ([name, *_seconds(words)] for name, words in _COMMANDS.items())
    print_table(["seconds", "the first time ever", "afterwards"], rows)


if __name__ == "__main__":
    main()
