"""The pages that look over a whole data set: contact sheet, augmentation and problems."""

from collections.abc import Callable, Generator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QListView, QVBoxLayout, QWidget

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.gui.data.collection import Collection
from facelab.gui.data.tiles import Tile, Tiles
from facelab.gui.detect.lenses.lens import counted
from facelab.gui.jobs import Worker
from facelab.gui.widgets.basics import explain, row
from facelab.gui.widgets.controls import Slider, Toggle
from facelab.media.pictures import load_image
from facelab.training.augment import jittered
from facelab.training.data.check import Problem
from facelab.training.data.editing import snapped
from facelab.training.data.labels import Box
from facelab.training.data.source import DataSource
from facelab.training.dataset import load_dataset
from facelab.training.steps import Progress

_OBJECTS, _VARIANTS = 12, 10
Crops = tuple[Image, float, tuple[int, int]]  # with the object's share of them, and the window


class ContactSheet(Tiles):
    box_chosen = Signal(object, object)  # a picture's Path and the Box

    def __init__(self, worker: Worker) -> None:
        tip = "Every object, cut out. Click one to go to its picture."
        super().__init__("Contact sheet", tip, QSize(80, 80), worker)
        self._objects: list[tuple[Path, Box]] = []
        self.summary = ""
        self.chosen.connect(self._choose)

    def show_collection(self, collection: Collection) -> None:
        self._objects = objects = collection.document.objects()
        place = collection.opened.name
        self.summary = (
            f"{counted(len(objects), 'object')} in {place}. Click one to see its picture."
        )
        if crops := collection.crops:
            self.summary = f"{counted(len(crops), 'crop')} in {place}."
            self.read_with(collection.crop)
            self.show_tiles(len(crops), lambda n: Tile(n, getattr(crops[n], "stem", f"{n + 1}")))
            return
        load = lru_cache(1)(load_image)  # a picture's boxes follow each other
        self.read_with(lambda key: _cut(load(key[0]), key[1]))
        self.show_tiles(len(objects), lambda n: Tile(objects[n], objects[n][0].stem))

    def _choose(self, number: int) -> None:
        if self._objects:
            self.box_chosen.emit(*self._objects[number])


def _cut(pixels: Image, box: Box) -> Image:
    if not (inside := snapped(box, pixels.shape[1], pixels.shape[0])):
        raise InputError("the box lies outside its picture")
    x, y, w, h = map(int, inside[:4])
    return pixels[y : y + h, x : x + w]


def some_crops(source: DataSource) -> Generator[Progress, None, Crops]:
    dataset = yield from load_dataset(source)
    crops = dataset.training.crops
    return (
        crops[:: len(crops) // _OBJECTS or 1][:_OBJECTS].copy(),
        dataset.object_share,
        dataset.window,
    )


class Augmented(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._crops: Crops | None = None
        tip = "Each object as training sees it: slightly moved, zoomed and turned."
        self.tiles = Tiles("Augmented samples", tip, QSize(80, 80), worker)
        tip = "The same seed always gives the same samples."
        self.seed = Slider("Seed", tip, list(range(100)), 0)
        self.mirror = Toggle("Mirror", "Preview samples with left and right swapped too.", True)
        for control in (self.seed, self.mirror):
            control.changed.connect(lambda: self.show_crops(self._crops))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.tiles, 1)
        layout.addWidget(row(self.seed, self.mirror, QWidget(), stretch=(1, 0, 1), spacing=18))

    def show_crops(self, crops: Crops | None) -> None:
        self._crops = crops
        self.tiles.read_with(self._sampler(crops) if crops else load_image)
        count = len(crops[0]) * _VARIANTS if crops else 0
        self.tiles.show_tiles(count, lambda n: Tile(n, f"object {n // _VARIANTS + 1}"))

    def _sampler(self, crops: Crops) -> Callable[[int], Image]:
        (pixels, share, window), seed, mirror = crops, self.seed.value, self.mirror.value

        def sample(number: int) -> Image:
            crop, rng = pixels[None, number // _VARIANTS], np.random.default_rng([seed, number])
            variant: Image = jittered(crop, share, window, 1, mirror, rng)[0]
            return variant

        return sample

    @property
    def summary(self) -> str:
        if not self._crops:
            return "No samples to show yet."
        pixels, _, (width, height) = self._crops
        return (
            f"{_VARIANTS} variants each of {len(pixels)} objects, in the {width}×{height} window."
        )


class ProblemList(QListView):
    picture_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        explain(self, "Problems", "What is wrong with the data. Click one to go to its picture.")
        self._problems: Sequence[Problem] | None = None
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setSpacing(4)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self._choose(index.row()))

    def show_problems(self, problems: Sequence[Problem] | None, folder: Path) -> None:
        self._problems = problems and sorted(problems, key=lambda problem: not problem.fatal)
        lines = [
            f"{'✖ Stops training' if p.fatal else '▲ Warning'}:  "
            + p.message.replace(str(folder / "_")[:-1], "")
            for p in self._problems or ()
        ]
        self._rows.setStringList(["✓ Ready to train."] if problems == [] else lines)

    def _choose(self, number: int) -> None:
        if self._problems and (picture := self._problems[number].picture):
            self.picture_chosen.emit(picture)

    @property
    def summary(self) -> str:
        if not self._problems:
            return "Not checked yet." if self._problems is None else "No problems found."
        count, fatal = len(self._problems), sum(problem.fatal for problem in self._problems)
        found = counted(count, "problem")
        return f"{found}, of which {fatal or 'none'} would stop training. Click one to see it."
