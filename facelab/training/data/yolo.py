"""YOLO: a text file for each picture, with boxes as shares of its width and height."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from facelab.errors import InputError
from facelab.files import entries_of
from facelab.media.pictures import picture_size
from facelab.parsing import filled_lines, number, place, read_text
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box

_MAX_YAML_BYTES = 1_000_000
_NAME_FILES = (
    *("classes.txt", "obj.names", "classes.names", "_darknet.labels"),
    *("data.yaml", "dataset.yaml", "data.yml", "dataset.yml"),
)


class _Description(NamedTuple):
    names: dict[str, str]  # by their numbers
    has_keypoints: bool = False


def picture_of(path: Path, found: Collector) -> Path | None:
    """The picture of the same name, beside the file or with `images` in place of `labels`."""
    return next(iter(found.find.with_stem(path.stem, _folders(path.absolute().parent))), None)


@lru_cache(maxsize=64)
def _folders(here: Path) -> list[Path]:
    swapped = [
        folder.with_name("images") / here.relative_to(folder)
        for folder in (here, *here.parents)
        if folder.name.lower() == "labels"
    ]
    return [here, *swapped[:1]]


def is_yolo(path: Path, found: Collector) -> bool:
    """Tells boxes from a picture's caption."""
    if not picture_of(path, found):
        return False
    rows = [words for _, words in _rows(path)[:2]]  # the first may be a heading
    if not rows or _are_numbers(rows[0][:3]):
        return True
    return len(rows[-1]) >= 5 and _are_numbers(rows[-1])


def _are_numbers(words: list[str]) -> bool:
    return all(re.fullmatch(r"[-+\d.,eE]+", word) for word in words)


def read_yolo(paths: Sequence[Path], found: Collector) -> None:
    description = _description(paths[0].absolute(), found)
    for path in paths:
        found.files.append(path)
        with found.at():
            if picture := picture_of(path, found):
                _read_file(path, picture, description, found)
            elif path.name.lower() not in _NAME_FILES:
                raise InputError(f"{path}: there is no picture of the same name")


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    lines = filled_lines(path, file_names=True)  # for its comments' sake
    return [(count, words) for count, line in lines if (words := _words(line.partition("#")[0]))]


def _words(line: str) -> list[str]:
    """Where a point marks the decimals, a comma can only part the numbers."""
    return re.findall(r"[^\s;,]+" if "." in line else r"[^\s;]+", line)


def _read_file(path: Path, picture: Path, description: _Description, found: Collector) -> None:
    if not (rows := _rows(path)):
        found.add_picture(picture)
        return
    width, height = picture_size(picture)
    for line, words in rows:
        with found.at(place(path, line)):
            label, *values = (number(word.rstrip(",")) for word in words)
            x, y, w, h = _shares(values[:4] if description.has_keypoints else values)
            if not label.is_integer():
                raise InputError("the line must begin with the number of a class")
            box, index = Box(x * width, y * height, w * width, h * height), str(int(label))
            found.add(picture, box, description.names.get(index, index))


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


def _description(label_file: Path, found: Collector) -> _Description:
    if not (path := next(filter(None, map(_name_file, label_file.parents[:3])), None)):
        return _Description({})
    found.files.append(path)
    if path.suffix.lower() in (".yaml", ".yml"):
        return _read_yaml(path)
    names = (name for _, name in filled_lines(path) if name.split()[0] != "#")
    return _Description({str(index): name for index, name in enumerate(names)})


def _name_file(folder: Path) -> Path | None:
    try:
        present = {entry.name.lower(): entry.name for entry in entries_of(folder)}
    except InputError:
        return None
    return next((folder / present[name] for name in _NAME_FILES if name in present), None)


def _read_yaml(path: Path) -> _Description:
    import yaml  # slow to import, and seldom needed

    text = read_text(path, _MAX_YAML_BYTES)
    try:
        document = yaml.load(text, yaml.BaseLoader)  # in which every value stays text
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = place(path, mark.line + 1) if mark else path
        cause = getattr(error, "problem", None) or "it is damaged"
        raise InputError(f"{where}: not readable YAML ({cause})") from error
    names = document.get("names") if isinstance(document, dict) else None
    by_number = dict(enumerate(names)) if isinstance(names, list) else names
    if not (isinstance(by_number, dict) and all(isinstance(n, str) for n in by_number.values())):
        raise InputError(f"{path}: expected a list of class `names`")
    return _Description({str(k): name for k, name in by_number.items()}, "kpt_shape" in document)
