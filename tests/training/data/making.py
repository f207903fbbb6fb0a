"""Small labelled pictures: a white rectangle on dark noise."""

import sys

import numpy as np

from facelab.media.pictures import save_image
from facelab.training.data.labels import Box, Labels
from facelab.training.data.writing import write_labels

BOX = Box(40, 20, 60, 30)
ODD_NAMES = ["=1+1.jpg", "@x.png", "-2.png", "a&b--.png", "a,b;'c'.png", "#1.png", "顔.PNG"]
ODD_NAMES += ["<b>x.png", '"a",b.png'] * (sys.platform != "win32")  # which forbids them


def picture(path, seed=0, box=BOX, size=(200, 100)):
    pixels = np.random.default_rng(seed).integers(0, 80, size[::-1], np.uint8)
    if box:
        pixels[box.y : box.y + box.h, box.x : box.x + box.w] = 255
    path.parent.mkdir(parents=True, exist_ok=True)
    save_image(path, pixels)
    return path.resolve()


def crops(folder, count=12, size=(30, 30), seed=100):
    return [picture(folder / f"{n:02}.png", seed + n, None, size) for n in range(count)]


def labelled_folder(folder, count=12):
    labels = Labels({picture(folder / f"{n:02}.png", n): (BOX,) for n in range(count)})
    write_labels(folder / "labels.csv", labels)
    return labels


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path
