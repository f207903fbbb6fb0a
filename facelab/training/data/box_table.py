"""Boxes in a CSV table, one to a row."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from facelab.errors import InputError
from facelab.files import (
    csv_line,
    entries_of,
    files_in,
    loose,
    real_paths,
    relative_names,
    subfolders,
    write_text,
)
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.parsing import flag, lines_of, number, place, read_text
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box
from facelab.training.data.table import TABLE_SUFFIXES, Table, cells_of

_VERSION = 1
_OWN_MARK = "facelab_version"  # with the version after it, the heading of an empty last column
_TITLE_LINES = 30  # at most, above the header
_SIZED, _CORNERS = ("x", "y", "w", "h"), ("xmin", "ymin", "xmax", "ymax")
_OTHER_HEADINGS = {
    "image": "file filename path filepath picture img imagename imagepath imagefile imageid",
    "x": "left bboxx",
    "y": "top bboxy",
    "w": "bboxwidth width",
    "h": "bboxheight height",
    "xmin": "x1",
    "ymin": "y1",
    "xmax": "x2",
    "ymax": "y2",
    "label": "class classname category labelname classid",
    "ignore": "difficult iscrowd",
    "score": "confidence conf",
}


def open_table(path: Path) -> Table:
    if table := _with_header(path):
        return table
    raise InputError(f"{path}: no header such as image,x,y,w,h or image,xmin,ymin,xmax,ymax")


def has_header(path: Path) -> bool:
    return _with_header(path) is not None


def holds_labels(path: Path) -> bool:
    """Whether a file that nobody named is a table of true boxes, and not of a detector's."""
    table = _with_header(path)
    return table is not None and not table.columns.keys() & {"score", "missed"}


def _with_header(path: Path) -> Table | None:
    lines = lines_of(read_text(path, file_names=True))
    for count, line in enumerate(lines[:_TITLE_LINES], 1):
        for separator in ",;\t| ":
            headings = list(map(_plain, cells_of(line, separator)))
            if not (columns := _columns(headings)):
                continue
            table = Table(path, columns, separator, count, lines)
            if _plain(_OWN_MARK) in _plain(line) and not _is_ours(table):
                raise InputError(f"{path}: written by a newer facelab; update to read it")
            read = ("image", *_box_columns(table), "ignore", "label", "score")
            used = [headings[columns[name]] for name in read if name in columns]
            if twice := [heading for heading in used if headings.count(heading) > 1]:
                raise InputError(f"{place(path, count)}: two columns are named {twice[0]}")
            return table
    return None


def _plain(heading: str) -> str:
    """Without its unit and punctuation. One that is nothing else, such as "#", is kept."""
    return re.sub(r"\([^()]*\)|\[px]|[\W_]", "", loose(heading)) or heading.strip()


def _columns(headings: Sequence[str]) -> dict[str, int] | None:
    columns = {heading: index for index, heading in enumerate(headings) if heading}
    for name, others in _OTHER_HEADINGS.items():
        if other := next((other for other in others.split() if other in columns), None):
            columns.setdefault(name, columns[other])
    usable = any(columns.keys() >= {"image", *names} for names in (_SIZED, _CORNERS))
    return columns if usable else None


def _is_ours(table: Table) -> bool:
    return _plain(f"{_OWN_MARK}{_VERSION}") in table.columns


def _box_columns(table: Table) -> tuple[str, ...]:
    return _CORNERS if table.columns.keys() >= set(_CORNERS) else _SIZED


def box_reader(table: Table) -> Callable[[Sequence[str]], Box | None]:
    """Gives a row's box, or None if the row says that its picture holds no object."""
    columns, decimal = _box_columns(table), table.decimal
    corners = columns == _CORNERS

    def read(cells: Sequence[str]) -> Box | None:
        table.check_width(cells)
        texts = [table.cell(cells, column) for column in columns]
        if not any(texts):
            return None
        x, y, w, h = (number(text, decimal) for text in texts)
        return Box(x, y, w - x * corners, h - y * corners, flag(table.cell(cells, "ignore")))

    return read


def read_table(path: Path, found: Collector) -> None:
    table = open_table(path)
    images = [] if _is_ours(table) else subfolders(path.parent, ["images"])[:1]
    folders, box_in = [path.parent, *images], box_reader(table)
    sized = _box_columns(table) == _CORNERS  # beside which "width" and "height" are the picture's
    named: set[Path] = set()
    unplaced = False
    for line, cells in table.rows():
        picture = None
        try:
            picture = found.find.named(table.cell(cells, "image"), folders)
            named.add(picture)
            if box := box_in(cells):
                found.add(picture, box, table.cell(cells, "label"))
            else:
                found.add_picture(picture)
            if box and sized:
                _note_size(table, cells, picture, box, found)
        except InputError as error:
            found.problems.append(f"{place(path, line)}: {error}")
            unplaced |= picture is None
    # A row that names no known picture may be meant for any of the others.
    if images and not unplaced and _is_only_table(path):
        pictures = real_paths(files_in(images[0], PICTURE_SUFFIXES))
        for picture in () if named.isdisjoint(pictures) else pictures:
            if picture not in named:
                found.add_picture(picture)


def _note_size(table: Table, cells: list[str], picture: Path, box: Box, found: Collector) -> None:
    """Unless the table turns out to repeat the box's own size there."""
    texts = table.cell(cells, "width"), table.cell(cells, "height")
    if all(texts):
        with suppress(InputError):
            width, height = (number(text, table.decimal) for text in texts)
            if abs(width - box.w) > 1:
                found.note_size(picture, width, height)


def _is_only_table(path: Path) -> bool:
    """Unlike a train.csv beside a test.csv, even one that cannot be read."""
    suffixes = (*TABLE_SUFFIXES, path.suffix.lower())
    names = (entry.name for entry in entries_of(path.parent))
    others = (n for n in names if n.lower().endswith(suffixes) and loose(n) != loose(path.name))
    try:
        return not any(holds_labels(path.with_name(name)) for name in others)
    except InputError:
        return False


def write_table(
    path: Path, rows: Iterable[tuple[Path, Box | None, Sequence[int]]], more: Sequence[str] = ()
) -> None:
    """Write rows of a picture, its box if any, and values for the columns in `more`."""
    name_of = relative_names(path.parent)
    lines = [csv_line(["image", *Box._fields, *more, f"{_OWN_MARK}_{_VERSION}"], "\r\n")]
    for picture, box, values in rows:
        numbers = map(_briefly, box) if box else [None] * len(Box._fields)
        lines.append(csv_line([name_of(picture), *numbers, *values, None], "\r\n"))
    write_text(path, "".join(lines))


def _briefly(value: float) -> float:
    rounded = round(float(value), 2)
    return int(rounded) if rounded.is_integer() else rounded
