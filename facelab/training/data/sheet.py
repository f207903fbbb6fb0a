"""Any CSV table, as columns of numbers or categories, and the two-class problems in it."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.problems import Problem
from facelab.errors import InputError
from facelab.parsing import blaming, lines_of, number, place, read_text, tidy
from facelab.training.data.table import Table, cells_of

MOST_ROWS, _MOST_COLUMNS, _MOST_CATEGORIES = 100_000, 200, 12
_LINES_TO_JUDGE, _VALUES_TO_JUDGE = 60, 1000
_LARGEST = 1e100
_UNITS = "%$€£¥₹"
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
_LABEL_NAMES = {"label", "class", "target", "outcome"}
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}


class _Layout(NamedTuple):
    """How a table's first lines look when split at one separator."""

    separator: str
    header: int  # from 0
    width: int
    numbers: int


@dataclass(frozen=True, eq=False)
class Sheet:
    names: list[str]
    values: Floats  # (n, d); a category is its place in the column's list
    categories: list[list[str]]  # empty for a column of numbers

    def __post_init__(self) -> None:
        values, texts = self.values, [*self.names, *(c for each in self.categories for c in each)]
        if not (
            values.shape[1:] == (len(self.names),) == (len(self.categories),)
            and 0 < len(values) <= MOST_ROWS
            and 2 <= len(self.names) <= _MOST_COLUMNS
            and (np.abs(values) < _LARGEST).all()
            and all(isinstance(text, str) for text in texts)
            and all(
                np.isin(column, range(len(kinds))).all()
                for column, kinds in zip(values.T, self.categories, strict=True)
                if kinds
            )
        ):
            raise InputError(
                f"a table needs 1 to {MOST_ROWS:,} whole rows, "
                f"and 2 to {_MOST_COLUMNS} columns of numbers or categories"
            )
        if not self.targets():
            raise InputError(f"no column can be the label: each has over {_MOST_CATEGORIES} values")

    def targets(self) -> dict[str, tuple[int, float]]:
        """Each column and value that can stand for +1, by name, with the likeliest first."""
        found = []
        for column, name in enumerate(self.names):
            kinds = np.unique(self.values[:, column]).tolist()
            rank = name.lower() not in _LABEL_NAMES, len(kinds) == 1, -column
            if len(kinds) <= 2:
                found.append((rank, name, (column, kinds[-1])))
            elif len(kinds) <= _MOST_CATEGORIES:
                found += [(rank, self._says(column, kind), (column, kind)) for kind in kinds]
        return {name: target for _, name, target in sorted(found)}

    def _says(self, column: int, value: float) -> str:
        kinds = self.categories[column]
        return f"{self.names[column]} = {kinds[int(value)] if kinds else format(value, 'g')}"

    def problem(self, label: int, positive: float) -> Problem:
        """Each category of the other columns becomes a column of 0 and 1."""
        columns: list[tuple[str, Floats]] = []
        for column, (values, kinds) in enumerate(zip(self.values.T, self.categories, strict=True)):
            if column != label and kinds:
                codes = range(len(kinds) == 2, len(kinds))
                columns += [(self._says(column, k), np.asarray(values == k, float)) for k in codes]
            elif column != label:
                columns.append((self.names[column], values))
        columns += [("no second column", np.zeros(len(self.values)))] * (len(columns) == 1)
        given = self.values[:, label]
        others = np.unique(given[given != positive])
        negative = self._says(label, others[0]) if len(others) == 1 else "the rest"
        return Problem(
            np.column_stack([values for _, values in columns]),
            np.where(given == positive, 1.0, -1.0),
            names=tuple(name for name, _ in columns),
            classes=(negative, self._says(label, positive)),
            noun="row",
        )


def read_sheet(path: Path) -> tuple[Sheet, list[str]]:
    """The table, and a note on each thing that was left out of it."""
    table = _open(path)
    lines, rows = _rows(table)
    names, columns, categories, notes = [], [], [], []
    if _lacks_header(table, rows):
        raise InputError(f"{path}: the first row holds values; add a row of column names above it")
    if _ends_with_summary(rows):
        notes.append(f"the row {rows.pop()[0].strip()!r}, {place(path, lines.pop())}")
    for name in table.columns:
        texts = [table.cell(cells, name) for cells in rows]
        if 2 * sum(text.lower() in _MISSING for text in texts) > len(texts):
            notes.append(f"column {name!r}, which is mostly empty")
        elif read := _column(table, name, texts, lines):
            names.append(name)
            columns.append(read[0])
            categories.append(read[1])
        else:
            notes.append(f"column {name!r}, which holds neither numbers nor a few categories")
    values = np.array(columns, float).reshape(len(names), len(rows)).T
    whole = ~np.isnan(values).any(axis=1)
    if not whole.all():
        first = place(path, lines[int(whole.argmin())])
        notes.append(f"rows with a gap: {(~whole).sum():,}, first {first}")
    with blaming(path):
        return Sheet(names, values[whole], categories), notes


def _open(path: Path) -> Table:
    lines = lines_of(read_text(path))
    top = lines[:_LINES_TO_JUDGE]
    layouts = [each for separator in "\t;|," if (each := _layout(top, separator))]
    if not (best := layouts[0] if layouts else _layout(top, " ")):
        raise InputError(f"{path}: not a table with a header and at least two columns")
    if best.width > _MOST_COLUMNS:
        raise InputError(f"{path}: over the limit of {_MOST_COLUMNS} columns")
    for other in layouts[1:]:  # a mark that is only part of the rows' text misses the header
        if other.header < best.header and other.numbers >= best.numbers:
            best = other
    headings = _headings(path, cells_of(top[best.header], best.separator))
    return Table(path, headings, best.separator, best.header + 1, lines)


def _layout(lines: list[str], separator: str) -> _Layout | None:
    """The header is the first line that is about as full as most lines, unless it is a title."""
    rows = [cells_of(line, separator) for line in lines]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    width = max(Counter(filter(None, filled)).items(), key=lambda c: c[::-1], default=(0,))[0]
    full = [
        index
        for index, cells in enumerate(rows if width > 1 else [])
        if filled[index]
        and filled[index] + (not cells[0].strip()) >= width  # pandas and R leave an index unnamed
        and not (lines[index].startswith("#") and cells[0].strip() != "#")
    ]
    if not full:
        return None
    numbers = [sum(map(_may_be_number, cells[:_MOST_COLUMNS])) for cells in rows]
    # A title is told by the gap below it, after which come names and then numbers.
    titled = len(full) > 2 and not (filled[full[1] - 1] or numbers[full[1]]) and numbers[full[2]]
    titled = titled and _MISSING.isdisjoint(c.strip().lower() for c in rows[full[1]] if c.strip())
    return _Layout(separator, full[1 if titled else 0], width, sum(numbers))


def _headings(path: Path, cells: list[str]) -> dict[str, int]:
    named = [(tidy(cell), index) for index, cell in enumerate(cells) if cell.strip()]
    if 2 * sum(_may_be_number(name) for name, _ in named) > len(named):
        raise InputError(f"{path}: the first row holds numbers; add a row of column names above it")
    if len(dict(named)) < len(named):
        raise InputError(f"{path}: two columns have the same name; rename one")
    return dict(named)


def _rows(table: Table) -> tuple[list[int], list[list[str]]]:
    """Each row's line number, and its cells."""
    rows = dict(islice(table.rows(), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(f"{table.path}: over the limit of {MOST_ROWS:,} rows")
    for line, cells in rows.items():
        with blaming(place(table.path, line)):
            table.check_width(cells)
    return list(rows), list(rows.values())


def _lacks_header(table: Table, rows: list[list[str]]) -> bool:
    """Whether each heading is a number, or one of its own column's values."""
    return all(
        _may_be_number(name) or any(table.cell(cells, name) == name for cells in rows)
        for name in table.columns
    )


def _ends_with_summary(rows: list[list[str]]) -> bool:
    firsts = [cells[0].strip().rstrip(":").lower() for cells in rows]
    return bool(firsts) and firsts[-1] in _SUMMARIES and _SUMMARIES.isdisjoint(firsts[:-1])


def _may_be_number(text: str) -> bool:
    for decimal in ".,":
        with suppress(InputError):
            return math.isfinite(number(text, decimal, _LARGEST))
    return False


def _column(
    table: Table, name: str, texts: Sequence[str], lines: Sequence[int]
) -> tuple[list[float], list[str]] | None:
    """Its values, with NaN for a gap, and its categories. None if it is free text."""
    present = [text for text in dict.fromkeys(texts) if text.lower() not in _MISSING]
    # A spreadsheet saves a percentage or a price as it shows it.
    unit = next((sign for sign in _UNITS if all(sign in text for text in present)), "")
    sample = [text.replace(unit, "") for text in present[:: len(present) // _VALUES_TO_JUDGE + 1]]
    codes: dict[str, float] = {}
    kinds: list[str] = []
    if 2 * sum(map(_may_be_number, sample)) > len(sample):
        for text in present:
            try:
                codes[text] = number(text.replace(unit, ""), table.decimal, _LARGEST)
            except InputError as error:
                where = place(table.path, lines[texts.index(text)])
                raise InputError(f"{where}: {error} (in column {name!r})") from error
    else:
        kind_of = {text: unicodedata.normalize("NFKC", tidy(text)).lower() for text in present}
        kinds = sorted(set(kind_of.values()))
        if not 0 < len(kinds) <= _MOST_CATEGORIES:
            return None
        codes = {text: kinds.index(kind) for text, kind in kind_of.items()}
    return [codes.get(text, math.nan) for text in texts], kinds
