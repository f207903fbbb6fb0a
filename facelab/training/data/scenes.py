"""Generated, labelled scenes to practise on."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.media import samples
from facelab.media.pictures import load_image, save_image
from facelab.media.pixels import resize_area, resize_linear, to_rgb
from facelab.training.data.labels import LABEL_FILE, Box, Labels
from facelab.training.data.writing import write_labels

KINDS = ("signs", "faces")
_WIDTH, _HEIGHT = 480, 360
_SIDES = 40, 120  # of an object, in pixels
_EMPTY_EVERY = 7  # the seventh scene, the fourteenth and so on hold no object
_RED, _WHITE, _BLACK, _BLUE = (200, 30, 35), (240, 240, 232), (20, 20, 22), (25, 80, 170)


def write_scenes(folder: Path, kind: str = "signs", count: int = 40, seed: int = 0) -> Path:
    """Fill `folder` with `count` JPEGs and their `labels.csv`. The same seed gives the same files.

    "signs" are warning triangles among other, unlabelled signs; "faces" come from LFW.
    """
    if kind not in KINDS:
        raise InputError(f"scenes are of {' or '.join(KINDS)}, not of {kind}")
    folder.mkdir(parents=True, exist_ok=True)
    backdrop = cache(lambda number: to_rgb(load_image(samples.FACE_FREE[number])))
    faces = samples.lfw_faces()
    pictures = {}
    for number in range(1, count + 1):
        rng = np.random.default_rng([seed, number])
        scene = _crop(backdrop((number - 1) % len(samples.FACE_FREE)), rng)
        objects = int(rng.integers(1, 4)) if number % _EMPTY_EVERY else 0
        places = _places(objects + (int(rng.integers(0, 3)) if kind == "signs" else 0), rng)
        for index, place in enumerate(places):
            u, v = _object_coordinates(int(place.w), rng.normal(0, np.radians(3)))
            if kind == "faces":
                layer = _face(faces[rng.integers(len(faces))], u, v)
            else:
                layer = _warning_sign(u, v) if index < objects else _other_sign(u, v, rng)
            _paste(scene, layer, place, rng)
        path = folder.resolve() / f"scene-{number:03}.jpg"
        save_image(path, _photographed(scene, rng))
        pictures[path] = tuple(places[:objects])
    write_labels(folder.resolve() / LABEL_FILE, Labels(pictures))
    return folder


def practice_scenes(kind: str = "signs") -> Path:
    """The user's own copy of the scenes, made when first asked for."""
    folder = user_data_path("facelab", appauthor=False) / "practice" / kind
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
        try:
            write_scenes(scratch, kind).rename(folder)
        except OSError:
            if not folder.is_dir():  # or else someone else has just made them
                raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _crop(picture: Image, rng: np.random.Generator) -> Floats:
    height, width = picture.shape[:2]
    scale = min(width / _WIDTH, height / _HEIGHT) * rng.uniform(0.6, 1)
    w, h = int(_WIDTH * scale), int(_HEIGHT * scale)
    x, y = rng.integers(width - w + 1), rng.integers(height - h + 1)
    part = np.ascontiguousarray(picture[y : y + h, x : x + w][:, :: rng.choice([-1, 1])])
    return (resize_area if scale > 1 else resize_linear)(part, _WIDTH, _HEIGHT).astype(np.float32)


def _margin(side: float) -> int:
    return int(side) // 6


def _places(count: int, rng: np.random.Generator) -> list[Box]:
    """Squares that keep clear of the edges and of each other."""
    places: list[Box] = []
    while len(places) < count:
        side = round(np.exp(rng.uniform(*np.log(_SIDES))))
        gap = _margin(side)
        x, y = (int(rng.integers(gap, room - side - gap)) for room in (_WIDTH, _HEIGHT))
        if all(
            max(b.x - x - side, x - b.x - b.w, b.y - y - side, y - b.y - b.h) > gap for b in places
        ):
            places.append(Box(x, y, side, side))
    return places


def _object_coordinates(side: int, roll: float) -> tuple[Floats, Floats]:
    """For each pixel of a box and its margin, where it lies on an object that spans -1 to 1."""
    axis = (np.arange(-_margin(side), side + _margin(side)) + 0.5) * 2 / side - 1
    x, y = np.meshgrid(axis, axis)
    return x * np.cos(roll) + y * np.sin(roll), y * np.cos(roll) - x * np.sin(roll)


def _painted(*coats: tuple[Floats, tuple[int, int, int]]) -> Floats:
    """Colour and opacity. Each coat covers where its depth is above 0; the first is the outline."""
    pixels_per_unit = len(coats[0][0]) * 3 / 8
    covers = [np.clip(depth * pixels_per_unit + 0.5, 0, 1)[..., None] for depth, _ in coats]
    colour = np.zeros((*covers[0].shape[:2], 3)) + coats[0][1]
    for cover, (_, paint) in zip(covers, coats, strict=True):
        colour += cover * (paint - colour)
    return np.dstack([colour, covers[0]])


def _triangle(u: Floats, v: Floats) -> Floats:
    depth: Floats = np.minimum(0.95 - v, (v + 1 - 1.95 * np.abs(u)) / np.hypot(1, 1.95))
    return depth


def _warning_sign(u: Floats, v: Floats) -> Floats:
    plate = _triangle(u, v)
    stroke = np.minimum(0.085 - np.abs(u), 0.27 - np.abs(v - 0.1))
    mark = np.maximum(stroke, 0.09 - np.hypot(u, v - 0.55))
    return _painted((plate, _WHITE), (plate - 0.03, _RED), (plate - 0.21, _WHITE), (mark, _BLACK))


def _other_sign(u: Floats, v: Floats, rng: np.random.Generator) -> Floats:
    disc, yielding = 1 - np.hypot(u, v), _triangle(u, -v)
    bar = np.minimum(0.65 - np.abs(u), 0.16 - np.abs(v))
    designs = (
        ((disc, _WHITE), (disc - 0.04, _RED), (disc - 0.25, _WHITE)),
        ((disc, _WHITE), (disc - 0.04, _BLUE), (bar.T, _WHITE)),
        ((disc, _WHITE), (disc - 0.04, _RED), (bar, _WHITE)),
        ((yielding, _WHITE), (yielding - 0.03, _RED), (yielding - 0.21, _WHITE)),
    )
    return _painted(*designs[rng.integers(len(designs))])


def _face(face: Image, u: Floats, v: Floats) -> Floats:
    side = len(u)
    x, y = (np.clip((axis + 1) / 2 * side, 0, side - 1).astype(int) for axis in (u, v))
    grey = resize_linear(face, side, side)[y, x]
    opacity = np.clip((1.2 - (u**6 + v**6) ** (1 / 6)) / 0.2, 0, 1)
    return np.dstack([grey * 1.1, grey * 0.97, grey * 0.88, opacity])


def _paste(scene: Floats, layer: Floats, place: Box, rng: np.random.Generator) -> None:
    """Lay an object on the scene, in a light of its own that falls off to one side."""
    x, y, side = int(place.x) - _margin(place.w), int(place.y) - _margin(place.w), len(layer)
    light = rng.uniform(0.6, 1.05) * (1 + rng.uniform(-0.2, 0.2) * np.linspace(-1, 1, side))
    part = scene[y : y + side, x : x + side]
    part += layer[..., 3:] * (layer[..., :3] * light[:, None] - part)


def _photographed(scene: Floats, rng: np.random.Generator) -> Image:
    """Through a lens that is a little soft, onto a sensor that is a little noisy."""
    exposed = np.clip(scene * rng.uniform(0.8, 1.1), 0, 255).astype(np.uint8)
    sharpness = rng.uniform(0.6, 1)
    small = resize_area(exposed, round(_WIDTH * sharpness), round(_HEIGHT * sharpness))
    noise = rng.uniform(1, 5) * rng.standard_normal((_HEIGHT, _WIDTH, 1), np.float32)
    return np.clip(resize_linear(small, _WIDTH, _HEIGHT) + noise, 0, 255).astype(np.uint8)
