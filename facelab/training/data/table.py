"""The rows and cells of a CSV table, whichever spreadsheet saved it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from facelab.errors import InputError
from facelab.parsing import decimal_mark, place

TABLE_SUFFIXES = (".csv", ".tsv")
_ROWS_TO_JUDGE = 1000


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, int]
    separator: str
    header_line: int
    lines: list[str]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something, after its line's number."""
        header, *body = self.lines[self.header_line - 1 :]
        header, reader, start = header.strip(), _reader(body, self.separator), 0
        try:
            for cells in reader:
                if reader.line_num > start + 1:  # a stray quote would swallow the rows after it
                    list(_reader(body[start : reader.line_num], self.separator, strict=True))
                if any(map(str.strip, cells)) and body[start].strip() != header:
                    yield self.header_line + start + 1, cells
                start = reader.line_num
        except csv.Error as error:
            where = place(self.path, self.header_line + start + 1)
            raise InputError(f"{where}: not a row of a CSV table; is a quote left open?") from error

    def cell(self, cells: Sequence[str], column: str) -> str:
        index = self.columns.get(column, len(cells))
        return cells[index].strip() if index < len(cells) else ""

    def check_width(self, cells: Sequence[str]) -> None:
        if len(cells) > self._width and any(map(str.strip, cells[self._width :])):
            raise InputError("the row has more cells than the header")

    @cached_property
    def _width(self) -> int:
        return max(self.columns.values()) + 1

    @cached_property
    def decimal(self) -> str:
        """The mark that its plain decimals have. Failing any, semicolons go with the comma."""
        marks = {
            decimal_mark(cell)
            for _, cells in islice(self.rows(), _ROWS_TO_JUDGE)
            for cell in cells
            if not cell.isdecimal()
        }
        seen = [mark for mark in ".," if mark in marks]
        return seen[0] if len(seen) == 1 else "," if self.separator == ";" else "."


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        return []


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
