"""Labels from a file or a folder, in whichever format they are."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from facelab.errors import InputError
from facelab.files import files_in
from facelab.training.data.box_table import holds_labels, read_table
from facelab.training.data.coco import is_coco, read_coco
from facelab.training.data.collecting import Collector, class_name, same_class
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.lookalikes import Likelihood, by_likelihood
from facelab.training.data.opencv_lists import INFO_SUFFIXES, is_info, read_info
from facelab.training.data.table import TABLE_SUFFIXES
from facelab.training.data.voc import is_voc, read_voc
from facelab.training.data.yolo import is_yolo, picture_of, read_yolo

LABEL_SUFFIXES = (*TABLE_SUFFIXES, *INFO_SUFFIXES, ".json", ".xml")
_CLASSES_LISTED = 100


class OneClass(NamedTuple):
    labels: Labels
    classes: list[str]  # all that have boxes; none in a format without classes
    label: str | None


def read_labels(path: Path, label: str | None = None) -> Labels:
    """The boxes in a label file or a folder. Where there are several classes, `label` picks one."""
    found, label = _collect(path), label and class_name(label)
    classes = found.classes()
    if len(classes) > 1 if label is None else classes and label not in classes:
        cause = "there are several classes" if label is None else f"there is no class {label!r}"
        listed = ", ".join(classes[:_CLASSES_LISTED]) + ", ..." * (len(classes) > _CLASSES_LISTED)
        raise InputError(f"{path}: {cause}; choose a label from {listed}")
    return _labels_of(path, found, classes, label)


def read_one_class(path: Path, wanted: str | None = None) -> OneClass:
    """`read_labels` for the class `wanted` if there is such a class, and otherwise the first."""
    found = _collect(path)
    classes = found.classes()
    label = wanted if wanted in classes else next(iter(classes), None)
    return OneClass(_labels_of(path, found, classes, label), classes, label)


def _labels_of(path: Path, found: Collector, classes: list[str], label: str | None) -> Labels:
    if label and (alike := [name for name in classes if name != label and same_class(name, label)]):
        found.problems.append(
            f"{path}: the class {alike[0]!r} counts as background; if it is {label!r}, spell it so"
        )
    return found.labels(label)


def label_files(path: Path) -> list[Path]:
    """The files that `read_labels` reads."""
    return _collect(path).files


def _collect(path: Path) -> Collector:
    if not path.exists():
        raise InputError(f"{path}: no such {'file' if path.suffix else 'folder'}")
    found = Collector()
    if (path / LABEL_FILE).is_file():
        path /= LABEL_FILE
    (_read_folder if path.is_dir() else _read_file)(path, found)
    found.drop_resized()
    return found


def _read_file(path: Path, found: Collector) -> None:
    suffix = path.suffix.lower()
    if suffix == ".xml":
        read = read_voc
    elif suffix == ".json":
        read = read_coco
    elif suffix in TABLE_SUFFIXES or (suffix in INFO_SUFFIXES and holds_labels(path)):
        read = read_table
    elif suffix == ".txt" and picture_of(path, found) and not is_info(path):
        read_yolo([path], found)
        return
    elif suffix in INFO_SUFFIXES:
        read = read_info
    else:
        raise InputError(f"{path}: not a label file (CSV, info.dat, Pascal VOC, YOLO or COCO)")
    found.files.append(path)
    read(path, found)


def _read_folder(folder: Path, found: Collector) -> None:
    """Read every file of the first format that the folder has."""
    by_suffix: dict[str, list[Path]] = {}
    for path in files_in(folder, LABEL_SUFFIXES):
        by_suffix.setdefault(path.suffix.lower(), []).append(path)

    def within(depth: int, *suffixes: str) -> list[Path]:
        paths = (path for suffix in suffixes for path in by_suffix.get(suffix, ()))
        return sorted(path for path in paths if len(path.parts) - len(folder.parts) <= depth)

    unreadable: dict[Path, str] = {}
    recognised = partial(_recognised, unreadable=unreadable)
    yolo = _yolo_files(by_suffix.get(".txt", []), found, unreadable)
    paired = {path for path in within(1, ".txt") if yolo and picture_of(path, found)}
    for candidates, recognise, read in (
        (within(1, *TABLE_SUFFIXES), holds_labels, read_table),
        ([path for path in within(1, *INFO_SUFFIXES) if path not in paired], is_info, read_info),
        (within(2, ".json"), is_coco, read_coco),
        (by_suffix.get(".xml", []), is_voc, read_voc),
        (within(2, *TABLE_SUFFIXES), holds_labels, read_table),
    ):
        if paths := recognised(candidates, recognise):
            for path in paths:
                found.files.append(path)
                with found.at():
                    read(path, found)
            kinds = {path.suffix.lower() for path in paths}
            unread = (path for path in candidates if path in unreadable)
            found.problems += (
                unreadable[p] for p in unread if p.suffix.lower() in kinds - {".txt"}
            )
            return
    if yolo:
        read_yolo(yolo, found)
    else:
        _explain(within(2, *LABEL_SUFFIXES), unreadable, found)


def _recognised(
    paths: Iterable[Path], recognise: Callable[[Path], bool], unreadable: dict[Path, str]
) -> list[Path]:
    chosen = []
    for path in paths:
        try:
            if recognise(path):
                chosen.append(path)
        except InputError as error:
            unreadable[path] = str(error)
    return chosen


def _yolo_files(texts: list[Path], found: Collector, unreadable: dict[Path, str]) -> list[Path]:
    """All the text files of each folder that has one of YOLO's."""
    by_folder: dict[Path, list[Path]] = {}
    for path in texts:
        by_folder.setdefault(path.parent, []).append(path)
    recognise = partial(is_yolo, found=found)
    homes = (
        paths
        for paths in by_folder.values()
        if any(_recognised([path], recognise, unreadable) for path in paths)
    )
    return [path for paths in homes for path in paths]


def _explain(paths: list[Path], unreadable: dict[Path, str], found: Collector) -> None:
    """Say why a file of labels was not read. Its pictures would otherwise pass for crops."""
    for likelihood, path in by_likelihood(paths, unreadable, found):
        trial = Collector()
        with trial.at():
            _read_file(path, trial)
        usable, doubtful = trial.labels(None).pictures, likelihood is Likelihood.POSSIBLE
        if path in unreadable:
            found.problems.append(unreadable[path])
        elif not usable:
            found.problems += trial.problems[:1]
        elif doubtful:
            found.problems.append(f"{path}: these labels are read only if you give the file itself")
        if found.problems:
            found.doubtful = doubtful
            return
