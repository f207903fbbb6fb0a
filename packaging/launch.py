"""Where the bundle starts."""

import os
import sys
from pathlib import Path

from facelab.cli.main import main

if sys.stderr is None:  # Windows gives a program without a console nowhere to write
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
sys.exit(main())
