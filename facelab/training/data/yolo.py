"""YOLO: a text file for each picture, with boxes as shares of its width and height."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from facelab.errors import InputError
from facelab.media.pictures import picture_size
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box
from facelab.training.data.text import content_lines, number, read_text

_NAME_FILES = ("classes.txt", "obj.names", "classes.names", "data.yaml", "dataset.yaml")


def picture_of(path: Path, found: Collector) -> Path | None:
    """The picture of the same name, beside the file or with `images` in place of `labels`."""
    here = path.absolute().parent
    swapped = [
        folder.with_name("images") / here.relative_to(folder)
        for folder in (here, *here.parents)
        if folder.name.lower() == "labels"
    ]
    return found.find.with_stem(path.stem, [here, *swapped[:1]])


def is_yolo(path: Path, found: Collector) -> bool:
    """Tells boxes from a picture's caption."""
    try:
        paired = picture_of(path, found) is not None
        return paired and next(content_lines(path), ("", "0"))[1].split()[0].isdecimal()
    except InputError:
        return False


def read_yolo(paths: Sequence[Path], found: Collector) -> None:
    names = _class_names(paths[0].absolute())
    for path in paths:
        with found.at():
            if picture := picture_of(path, found):
                _read_file(path, picture, names, found)
            elif path.name not in _NAME_FILES:
                raise InputError(f"{path}: there is no picture of the same name")


def _read_file(path: Path, picture: Path, names: dict[str, str], found: Collector) -> None:
    if not (lines := list(content_lines(path))):
        found.add_picture(picture)
        return
    width, height = picture_size(picture)
    for where, line in lines:
        with found.at(where):
            label, *words = line.partition("#")[0].split()
            x, y, w, h = _shares([number(word) for word in words])
            box = Box(x * width, y * height, w * width, h * height)
            index = f"{number(label):g}"
            found.add(picture, box, names.get(index, index))


def _shares(values: list[float]) -> tuple[float, float, float, float]:
    if len(values) in (4, 5):  # a fifth is a confidence
        x, y, w, h = values[:4]
        x, y = x - w / 2, y - h / 2
    elif len(values) >= 6 and len(values) % 2 == 0:  # an outline
        x, y = min(values[::2]), min(values[1::2])
        w, h = max(values[::2]) - x, max(values[1::2]) - y
    else:
        raise InputError("expected a class, then the centre's x and y, the width and the height")
    if max(x, y, w, h) > 1.5:
        raise InputError("YOLO's numbers are shares of the picture, from 0 to 1, not pixels")
    return x, y, w, h


def _class_names(label_file: Path) -> dict[str, str]:
    candidates = (folder / name for folder in label_file.parents[:3] for name in _NAME_FILES)
    if not (path := next(filter(Path.is_file, candidates), None)):
        return {}
    if path.suffix != ".yaml":
        return {str(index): name for index, (_, name) in enumerate(content_lines(path))}
    try:
        names = yaml.load(read_text(path), yaml.BaseLoader)["names"]  # every value stays text
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(index): name.strip() for index, name in pairs}
    except (yaml.YAMLError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: expected a list of class `names`") from error
