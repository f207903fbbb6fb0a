"""What the panel's views share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facelab.arrays import Image
from facelab.corners.changes import Change
from facelab.corners.sequences import read_sequence
from facelab.gui.jobs import Job
from facelab.gui.widgets.controls import Control, Slider, steps
from facelab.gui.widgets.painting import Picture
from facelab.media.pictures import load_nonblank, require_nonblank
from facelab.media.pixels import shrink_to, to_grey

LONGEST_SIDE = 1024
"""Larger pictures are reduced to this, so that every view follows the hand."""


@dataclass(frozen=True, eq=False)
class Subject:
    """The picture under study."""

    name: str
    picture: Picture
    grey: Image
    files: tuple[Path, ...] = ()
    sequence: Change | None = None
    """The pictures that follow it, if it is the first of a sequence."""

    @classmethod
    def of(cls, source: Path | Image) -> "Subject":
        if isinstance(source, Path) and source.is_dir():
            grey, sequence, files = read_sequence(source, LONGEST_SIDE)
            return cls(f"{source.name}, picture 1", Picture.of(grey), grey, tuple(files), sequence)
        if isinstance(source, Path):
            name, pixels, files = source.name, load_nonblank(source), [source]
        else:
            name, pixels, files = "Pasted picture", require_nonblank(source, "Pasted picture"), []
        small = shrink_to(pixels, LONGEST_SIDE)
        if small.shape != pixels.shape:
            name += f", reduced to {small.shape[1]}×{len(small)}"
        return cls(name, Picture.of(small), to_grey(small), tuple(files))


class MatrixControls:
    """The settings of M, which the probe and the maps have in common."""

    def __init__(self) -> None:
        self.scale = Slider(
            "Window σ",
            "The size of the Gaussian window over which gradients are gathered.",
            steps(1, 6, 0.25),
            2,
            "{:g} px",
        )
        self.k = Slider(
            "Harris k",
            "How much a contour is held against a point. Larger values keep only clearer corners.",
            steps(0, 0.24, 0.01),
            0.04,
        )


class View(QWidget):
    """The panel runs the `job` of the view on show, and hands each result back to `take`."""

    outdated = Signal()
    said = Signal(str)
    progressed = Signal(str, int, int)

    name: str
    tip: str
    hint: str
    streams = False
    """Whether the job is long, so that a newer one should cut it short."""

    def __init__(self) -> None:
        super().__init__()
        self.controls: tuple[Control, ...] = ()
        """Those that its job depends on."""
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(8)

    def job(self, subject: Subject) -> Job:
        """Read the controls now, and return the work for another thread."""
        raise NotImplementedError

    def take(self, result: Any) -> None:
        raise NotImplementedError

    def table(self) -> Iterable[Sequence[object]]:
        """The numbers on show, under a header. Nothing, if there are none yet."""
        raise NotImplementedError
