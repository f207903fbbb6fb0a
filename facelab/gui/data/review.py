"""The pages that show a whole data set's objects: the contact sheet, and their augmentation."""

from collections.abc import Callable, Generator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.gui.data.collection import Collection
from facelab.gui.data.tiles import Tile, Tiles
from facelab.gui.jobs import Worker
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.controls import Slider, Toggle
from facelab.gui.widgets.words import counted
from facelab.media.pictures import load_image
from facelab.training.augment import jittered
from facelab.training.data.editing import snapped
from facelab.training.data.inventory import take_inventory
from facelab.training.data.labels import Box
from facelab.training.data.material import read_material
from facelab.training.data.source import DataSource
from facelab.training.steps import Progress

Item = TypeVar("Item")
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
    """A few objects, cut as training cuts them. The other pictures are not read."""
    found = take_inventory(source)
    with_boxes = [
        (p, boxes) for p, boxes in found.labelled.items() if not all(b.ignore for b in boxes)
    ]
    few = replace(
        found,
        crops=_spread(found.crops),
        samples=[np.stack(_spread(list(samples))) for samples in found.samples],
        labelled=dict(_spread(with_boxes)),
        backgrounds=[],
    )
    material = yield from read_material(few)
    if not (crops := [crop for piece in material.pieces for crop in piece.crops]):
        raise InputError(material.problems[0].message)
    return np.stack(_spread(crops)), material.object_share, found.window


def _spread(items: list[Item]) -> list[Item]:
    return items[:: len(items) // _OBJECTS or 1][:_OBJECTS]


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
        objects = counted(len(pixels), "object")
        return f"{_VARIANTS} variants each of {objects}, in the {width}×{height} window."
