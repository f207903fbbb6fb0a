"""Boxes in a CSV table, one to a row."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from facelab.errors import InputError
from facelab.files import files_in, formula_safe, write_text
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box
from facelab.training.data.text import flag, number, place, read_text

_VERSION = 1
_OWN_MARK = "facelab_version"  # with the version after it, the heading of an empty last column
_TITLE_LINES = 30  # at most, above the header
_SIZED, _CORNERS = ("x", "y", "w", "h"), ("xmin", "ymin", "xmax", "ymax")
_OTHER_HEADINGS = {
    "image": "file filename path filepath picture img imagename imagepath imagefile imageid",
    "x": "left",
    "y": "top",
    "w": "width",
    "h": "height",
    "xmin": "x1",
    "ymin": "y1",
    "xmax": "x2",
    "ymax": "y2",
    "label": "class classname category",
    "ignore": "difficult iscrowd",
    "score": "confidence",
}


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, int]
    separator: str
    header_line: int
    lines: list[str]

    @property
    def is_ours(self) -> bool:
        return _plain(f"{_OWN_MARK}{_VERSION}") in self.columns

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        header, *body = self.lines[self.header_line - 1 :]
        reader = _reader(body, self.separator)
        try:
            for cells in reader:
                repeated = body[reader.line_num - 1].strip() == header.strip()
                if any(map(str.strip, cells)) and not repeated:
                    yield place(self.path, self.header_line + reader.line_num), cells
        except csv.Error as error:
            where = place(self.path, self.header_line + reader.line_num)
            raise InputError(f"{where}: not a row of a CSV table ({error})") from error

    def cell(self, cells: Sequence[str], column: str) -> str:
        index = self.columns.get(column, len(cells))
        return cells[index].strip() if index < len(cells) else ""

    def box(self, cells: Sequence[str]) -> Box | None:
        """A row's box, or None if it says that its picture holds no object."""
        if any(map(str.strip, cells[max(self.columns.values()) + 1 :])):
            raise InputError("the row has more cells than the header")
        # Beside corners, "width" and "height" are the picture's.
        corners = self.columns.keys() >= set(_CORNERS)
        texts = [self.cell(cells, column) for column in (_CORNERS if corners else _SIZED)]
        if not any(texts):
            return None
        # Spreadsheets choose semicolons where the comma marks decimals.
        x, y, w, h = (number(text, "." if self.separator == ";" else ",") for text in texts)
        return Box(x, y, w - x * corners, h - y * corners, flag(self.cell(cells, "ignore")))


def _reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _plain(heading: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", heading.lower())


def open_table(path: Path) -> Table:
    lines = io.StringIO(read_text(path), newline="").readlines()
    for count, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for separator in ",;\t| ":
            with suppress(csv.Error):
                if columns := _columns(next(_reader([line], separator), [])):
                    table = Table(path, columns, separator, count, lines)
                    if _plain(_OWN_MARK) in _plain(line) and not table.is_ours:
                        raise InputError(f"{path}: written by a newer facelab; update to read it")
                    return table
    raise InputError(f"{path}: no header such as image,x,y,w,h or image,xmin,ymin,xmax,ymax")


def _columns(headings: Sequence[str]) -> dict[str, int] | None:
    columns = {_plain(heading): index for index, heading in enumerate(headings) if heading.strip()}
    for name, others in _OTHER_HEADINGS.items():
        if other := next((other for other in others.split() if other in columns), None):
            columns.setdefault(name, columns[other])
    usable = any(columns.keys() >= {"image", *names} for names in (_SIZED, _CORNERS))
    return columns if usable else None


def read_table(path: Path, found: Collector) -> None:
    table = open_table(path)
    images = path.parent / "images"
    folders = [path.parent] if table.is_ours else [path.parent, images]
    named: set[Path] = set()
    unplaced = False
    for where, cells in table.rows():
        with found.at(where):
            try:
                picture = found.find.named(table.cell(cells, "image"), folders)
            except InputError:
                unplaced = True
                raise
            named.add(picture)
            if box := table.box(cells):
                found.add(picture, box, table.cell(cells, "label"))
            else:
                found.add_picture(picture)
    # A row that names no known picture may be meant for any of the others.
    if not table.is_ours and not unplaced and _speaks_for(path, images):
        pictures = {picture.resolve(): None for picture in files_in(images, PICTURE_SUFFIXES)}
        for picture in pictures if named & pictures.keys() else ():
            if picture not in named:
                found.add_picture(picture)


def _speaks_for(path: Path, images: Path) -> bool:
    """Whether the table covers all of `images`, unlike a train.csv beside a test.csv."""
    siblings = (other for other in path.parent.glob("[!.]*") if other.suffix == path.suffix)
    return images.is_dir() and not any(o.name != path.name and holds_labels(o) for o in siblings)


def holds_labels(path: Path) -> bool:
    """Whether a file that nobody named is a table of true boxes, and not of a detector's."""
    try:
        return not open_table(path).columns.keys() & {"score", "missed"}
    except InputError:
        return False


def relative_name(picture: Path, label_file: Path) -> str:
    try:
        return Path(os.path.relpath(picture, label_file.parent.resolve())).as_posix()
    except ValueError:  # on another drive
        return picture.as_posix()


def write_table(
    path: Path, rows: Iterable[tuple[Path, Box | None, Sequence[int]]], more: Sequence[str] = ()
) -> None:
    """Write rows of a picture, its box if any, and values for the columns in `more`."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(["image", *Box._fields, *more, f"{_OWN_MARK}_{_VERSION}"])
    for picture, box, values in rows:
        name = formula_safe(relative_name(picture, path))
        name = "./" * name[0].isspace() + name  # readers strip cells
        cells = [f"{round(value, 2):.10g}" for value in map(float, box)] if box else [""] * 5
        writer.writerow([name, *cells, *values, ""])
    write_text(path, text.getvalue())
