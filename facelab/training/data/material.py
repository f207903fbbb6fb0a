"""Reading an inventory's pictures into crops and backgrounds, noting every fault on the way."""

import hashlib
import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.media.pictures import picture_size
from facelab.media.pixels import resize_area
from facelab.threads import ordered_map
from facelab.training.augment import centred
from facelab.training.data.cutting import Photo, Size, clipped, framed, resized
from facelab.training.data.inventory import Inventory, Problem
from facelab.training.data.labels import Box, Mistake
from facelab.training.steps import Progress

MIN_CROPS = 10
_CROP_DETAIL = 1.6  # crop pixels per window pixel: about what the scanner's pyramid resamples from
_OBJECT_SHARE = 0.7  # of a crop cut from a picture; the rest leaves room for jitter
_CROP_PIXELS = 1_000_000_000  # in memory at once; more is refused
_BACKGROUND_PIXELS = 700_000_000  # likewise; a larger collection is shrunk to fit
_LONGEST_BACKGROUND = 1024
_MISS_COPIES = 3
_ALARM_SHARE = 0.7  # of its background: too little context for a neighbouring object to fit
_ALARM_DETAIL = 1.2  # so that the miner's first pyramid levels straddle the false alarm


@dataclass(eq=False)
class Piece:
    """All that comes from one source picture, which must stay on one side of the split."""

    picture: Path | None
    crops: list[Image] = field(default_factory=list)
    backgrounds: list[tuple[Image, Floats]] = field(default_factory=list)  # each with its boxes
    digest: bytes = b""
    skipped: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Material:
    object_share: float
    pieces: list[Piece]
    corrections: list[Piece]  # from mistakes
    problems: list[Problem]  # what was left out, and what stops training
    advice: list[Problem]  # about what is used all the same


def read_material(found: Inventory) -> Generator[Progress, None, Material]:
    reader = _Reader(found)
    crops = yield from _each("crops", reader.crop, found.crops)
    labelled = yield from _each("labelled pictures", reader.labelled, list(found.labelled))
    backgrounds = yield from _each("backgrounds", reader.background, found.backgrounds)
    corrections = yield from _each("mistakes", reader.correction, list(reader.mistakes))
    pieces = [*crops, *labelled, *backgrounds]
    _drop_duplicates(pieces)
    pieces += [Piece(None, [reader.padded(crop)]) for vec in found.samples for crop in vec]

    every = [*pieces, *corrections]
    skipped = [Problem(message, piece.picture) for piece in every for message in piece.skipped]
    advice = [Problem(message, piece.picture) for piece in every for message in piece.advice]
    shortages = [
        Problem(
            "; ".join([message, *(m for piece in blamed for m in piece.skipped)][:2]), None, True
        )
        for message, blamed in (
            (_object_shortage(found, pieces), crops + labelled),
            (_background_shortage(found, pieces), backgrounds),
        )
        if message
    ]
    problems = [*found.problems, *shortages, *skipped]
    return Material(reader.share, pieces, corrections, problems, advice)


def _each(
    what: str, fill: Callable[[Path, Piece], None], paths: Sequence[Path]
) -> Generator[Progress, None, list[Piece]]:
    def read(path: Path) -> Piece:
        piece = Piece(path)
        try:
            fill(path, piece)
        except InputError as error:
            return Piece(path, skipped=[str(error)])
        return piece

    pieces = []
    with closing(ordered_map(read, paths)) as results:
        for piece in results:
            pieces.append(piece)
            yield Progress(f"Reading {what}", len(pieces), len(paths))
    return pieces


def _drop_duplicates(pieces: Sequence[Piece]) -> None:
    """A copy on the other side of the split would flatter the validation."""
    first: dict[bytes, Piece] = {}
    for piece in sorted(pieces, key=lambda piece: not piece.crops):
        if piece.digest and (original := first.setdefault(piece.digest, piece)) is not piece:
            piece.crops, piece.backgrounds = [], []
            piece.skipped.append(f"{piece.picture}: a duplicate of {original.picture}")


def _object_shortage(found: Inventory, pieces: Sequence[Piece]) -> str | None:
    names = ", ".join(map(str, found.source.positives)) or "no positives were given"
    counts = [len(piece.crops) for piece in pieces if piece.crops]
    if sum(counts) < MIN_CROPS:
        return f"{names}: {sum(counts)} usable crops, but training needs at least {MIN_CROPS}"
    if len(counts) == 1:
        return f"{names}: every object is in one picture; label another, to validate with"
    return None


def _background_shortage(found: Inventory, pieces: Sequence[Piece]) -> str | None:
    if any(piece.backgrounds for piece in pieces):
        return None
    names = ", ".join(map(str, found.source.negatives or found.source.positives))
    return f"{names}: no usable background (add pictures that do not show the object)"


class _Reader:
    """Fills a piece from one picture, decoding no more pixels than it keeps."""

    def __init__(self, found: Inventory) -> None:
        self._window, self._boxes = found.window, found.labelled
        self._window_name = f"the {found.window[0]}x{found.window[1]} window"
        self.mistakes: dict[Path, list[Mistake]] = {}
        for mistake in dict.fromkeys(found.mistakes):
            self.mistakes.setdefault(mistake.picture, []).append(mistake)
        boxes = sum(map(len, found.labelled.values())) + sum(m.missed for m in found.mistakes)
        self.share = _OBJECT_SHARE if boxes else 1.0
        self._detail = _CROP_DETAIL if boxes or found.crops else 1.0  # a .vec has no more to give
        self._crop_size = self._windows(self._detail / self.share)
        count = boxes + len(found.crops) + sum(map(len, found.samples))
        if count > (most := _CROP_PIXELS // math.prod(self._crop_size)):
            raise InputError(f"{count:,} objects are over the limit of {most:,} for this window")
        self._area = _BACKGROUND_PIXELS / max(1, len(found.labelled) + len(found.backgrounds))

    def _windows(self, factor: float) -> Size:
        return round(self._window[0] * factor), round(self._window[1] * factor)

    def padded(self, crop: Image) -> Image:
        """A crop that has no context of its own, with mirrored context where others have some."""
        crop = resized(crop, self._windows(self._detail))
        return crop if self.share == 1 else centred(crop, self._crop_size, 1 / self.share)

    def crop(self, path: Path, piece: Piece) -> None:
        size = picture_size(path)
        whole = Box(0, 0, *size)
        piece.crops.append(self.padded(self._load(path, size, [whole], piece).grey))
        piece.advice += (f"{path}: the crop {remark}" for remark in self._remarks(whole))

    def background(self, path: Path, piece: Piece) -> None:
        size = picture_size(path)
        if min(size) < max(self._window):
            raise InputError(f"{path}: smaller than {self._window_name}")
        self._keep_whole(self._load(path, size, [], piece, self._scale(size)), (), piece)

    def labelled(self, path: Path, piece: Piece) -> None:
        if not (boxes := self._boxes[path]):
            self.background(path, piece)
            return
        size = picture_size(path)
        objects = self._usable(path, size, [box for box in boxes if not box.ignore], piece)
        photo = self._load(path, size, objects, piece, self._scale(size))
        piece.crops += (self._cut(photo, box) for box in objects)
        covered = sum(math.prod(clipped(box, size)[2:4]) for box in set(boxes))
        # Crops that are listed with one box around the whole leave nothing to mine.
        if min(size) >= max(self._window) and covered < 0.8 * math.prod(size):
            self._keep_whole(photo, boxes, piece)

    def correction(self, path: Path, piece: Piece) -> None:
        size, mistakes = picture_size(path), self.mistakes[path]
        missed = [mistake.box for mistake in mistakes if mistake.missed]
        alarms = [mistake.box for mistake in mistakes if not mistake.missed]
        objects = self._usable(path, size, missed, piece)
        photo = self._load(path, size, objects + alarms, piece)
        piece.crops += [self._cut(photo, box) for box in objects] * _MISS_COPIES
        # Square, since the miner also turns its backgrounds on their sides.
        side = round(max(self._window) * _ALARM_DETAIL / _ALARM_SHARE)
        known = [*self._boxes.get(path, ()), *missed]
        for alarm in alarms:
            x, y, w, h, _ = framed(alarm, self._window, _ALARM_SHARE)
            span = max(w, h)
            frame = Box(x + (w - span) / 2, y + (h - span) / 2, span, span)
            moved = (b._replace(x=b.x - frame.x, y=b.y - frame.y) for b in known)
            near = [box for box in moved if all(clipped(box, (math.ceil(span),) * 2)[2:4])]
            boxes = _scaled(near, side / span, side / span)
            piece.backgrounds.append((photo.cut(frame, (side, side)), boxes))

    def _load(
        self, path: Path, size: Size, boxes: Sequence[Box], piece: Piece, scale: float = 0.0
    ) -> Photo:
        # Twice the kept detail, so that averaging decides the pixels and not the JPEG decoder.
        width, height = self._windows(2 * self._detail)
        photo = Photo.load(
            path, size, max([scale, *(max(width / b.w, height / b.h) for b in boxes)])
        )
        piece.digest = hashlib.sha256(photo.grey.data).digest()
        return photo

    def _cut(self, photo: Photo, box: Box) -> Image:
        return photo.cut(framed(box, self._window, self.share), self._crop_size)

    def _scale(self, size: Size) -> float:
        """A background's scale: within the memory budget, but never below the window."""
        fitting = min(_LONGEST_BACKGROUND / max(size), math.sqrt(self._area / math.prod(size)))
        return min(1, max(fitting, max(self._window) / min(size)))

    def _keep_whole(self, photo: Photo, boxes: Sequence[Box], piece: Piece) -> None:
        width, height = (round(side * self._scale(photo.size)) for side in photo.size)
        scaled = _scaled(boxes, width / photo.size[0], height / photo.size[1])
        piece.backgrounds.append((resize_area(photo.grey, width, height), scaled))

    def _usable(self, path: Path, size: Size, boxes: Sequence[Box], piece: Piece) -> list[Box]:
        usable: dict[Box, None] = {}
        for box in boxes:
            name = f"{path}: the {box.w:.0f}x{box.h:.0f} box at ({box.x:.0f}, {box.y:.0f})"
            area = box.w * box.h
            if box in usable:
                piece.skipped.append(f"{name} is listed twice")
            elif math.prod(clipped(box, size)[2:4]) < 0.7 * area:
                piece.skipped.append(f"{name} reaches far outside the {size[0]}x{size[1]} picture")
            elif area < math.prod(self._window) / 4:
                piece.skipped.append(f"{name} is far smaller than {self._window_name}")
            else:
                usable[box] = None
                piece.advice += (f"{name} {remark}" for remark in self._remarks(box))
        return list(usable)

    def _remarks(self, box: Box) -> Generator[str, None, None]:
        if box.w * box.h < math.prod(self._window):
            yield f"is smaller than {self._window_name}, so it will be blurred"
        if not 1 / 2 <= box.w / box.h * self._window[1] / self._window[0] <= 2:
            yield f"has a very different shape from {self._window_name}"


def _scaled(boxes: Sequence[Box], across: float, down: float) -> Floats:
    scaled: Floats = np.array(boxes, float).reshape(-1, 5) * (across, down, across, down, 1)
    return scaled
