"""Labels from a file or a folder, in whichever format they are."""

from pathlib import Path

from facelab.errors import InputError
from facelab.files import files_in
from facelab.training.data.box_table import holds_labels, read_table
from facelab.training.data.coco import is_coco, read_coco
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import LABEL_FILE, Labels
from facelab.training.data.opencv_lists import INFO_SUFFIXES, is_info, read_info
from facelab.training.data.voc import is_voc, read_voc
from facelab.training.data.yolo import is_yolo, picture_of, read_yolo

_TABLE_SUFFIXES = (".csv", ".tsv")
LABEL_SUFFIXES = (*_TABLE_SUFFIXES, *INFO_SUFFIXES, ".json", ".xml")


def read_labels(path: Path, label: str | None = None) -> Labels:
    """The boxes in a label file or a folder. Where there are several classes, `label` picks one."""
    found, _ = _collect(path)
    classes = found.classes()
    if len(classes) > 1 if label is None else classes and label not in classes:
        cause = "there are several classes" if label is None else f"there is no class {label!r}"
        raise InputError(f"{path}: {cause}; choose a label from {', '.join(classes)}")
    return found.labels(label)


def label_classes(path: Path) -> list[str]:
    """The classes that have boxes. Formats without classes give none."""
    return _collect(path)[0].classes()


def label_files(path: Path) -> list[Path]:
    """The files that `read_labels` reads."""
    return _collect(path)[1]


def _collect(path: Path) -> tuple[Collector, list[Path]]:
    if not path.exists():
        raise InputError(f"{path}: no such {'file' if path.suffix else 'folder'}")
    found = Collector()
    if (path / LABEL_FILE).is_file():
        path /= LABEL_FILE
    if path.is_dir():
        return found, _read_folder(path, found)
    suffix = path.suffix.lower()
    if suffix == ".xml":
        read_voc(path, found)
    elif suffix == ".json":
        read_coco(path, found)
    elif suffix in _TABLE_SUFFIXES or (suffix in INFO_SUFFIXES and holds_labels(path)):
        read_table(path, found)
    elif suffix == ".txt" and picture_of(path, found) and not is_info(path):
        read_yolo([path], found)
    elif suffix in INFO_SUFFIXES:
        read_info(path, found)
    else:
        raise InputError(f"{path}: not a label file (CSV, info.dat, Pascal VOC, YOLO or COCO)")
    return found, [path]


def _read_folder(folder: Path, found: Collector) -> list[Path]:
    """Read every file of the first format that the folder has."""
    files = files_in(folder, LABEL_SUFFIXES)
    near = [path for path in files if len(path.relative_to(folder).parts) <= 2]
    top = [path for path in near if path.parent == folder]
    for candidates, suffixes, recognise, read in (
        (top, _TABLE_SUFFIXES, holds_labels, read_table),
        (top, INFO_SUFFIXES, is_info, read_info),
        (near, (".json",), is_coco, read_coco),
        (files, (".xml",), is_voc, read_voc),
        (near, _TABLE_SUFFIXES, holds_labels, read_table),
    ):
        if paths := [p for p in candidates if p.suffix.lower() in suffixes and recognise(p)]:
            for path in paths:
                with found.at():
                    read(path, found)
            return paths
    texts = [path for path in files if path.suffix.lower() == ".txt"]
    homes: set[Path] = set()
    for path in texts:
        if path.parent not in homes and is_yolo(path, found):
            homes.add(path.parent)
    if paths := [path for path in texts if path.parent in homes]:
        read_yolo(paths, found)
    return paths
