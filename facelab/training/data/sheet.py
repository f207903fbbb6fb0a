"""Any CSV table, as columns of numbers or categories, and the two-class problems in it."""

import csv
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.problems import Problem
from facelab.errors import InputError
from facelab.training.data.box_table import Table
from facelab.training.data.text import number, read_text

MOST_ROWS, _MOST_COLUMNS, _MOST_CATEGORIES, _LINES_TO_JUDGE = 100_000, 200, 12, 60
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-"}
_LABEL_NAMES = {"label", "class", "target", "outcome"}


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
            and (np.abs(values) < 1e100).all()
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
    rows, width = list(table.rows()), max(table.columns.values()) + 1
    for where, cells in rows:
        if any(map(str.strip, cells[width:])):
            raise InputError(f"{where}: the row has more cells than the header")
    names, columns, categories, notes = [], [], [], []
    for name in table.columns:
        texts = [(where, " ".join(table.cell(cells, name).split())) for where, cells in rows]
        if read := _column(name, texts, "." if table.separator == ";" else ","):
            names.append(name)
            columns.append(read[0])
            categories.append(read[1])
        else:
            notes.append(f"column {name!r}, which holds neither numbers nor a few categories")
    values = np.array(columns, float).reshape(len(names), len(rows)).T
    whole = ~np.isnan(values).any(axis=1)
    if not whole.all():
        notes.append(f"rows with a gap: {(~whole).sum():,}, first {rows[int(whole.argmin())][0]}")
    try:
        return Sheet(names, values[whole], categories), notes
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _open(path: Path) -> Table:
    """The header is the first line that is about as full as most lines."""
    lines = io.StringIO(read_text(path), newline="").readlines()
    for separator in "\t;|, ":
        with suppress(csv.Error):
            top = [
                next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                for line in lines[:_LINES_TO_JUDGE]
            ]
            filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
            usual = max(Counter(filter(None, filled)).items(), key=lambda c: c[::-1], default=(0,))
            for count, cells in enumerate(top if usual[0] > 1 else [], 1):
                unnamed = bool(cells) and not cells[0].strip()  # as pandas and R write an index
                if filled[count - 1] + unnamed >= usual[0] and not lines[count - 1].startswith("#"):
                    return Table(path, _headings(path, cells), separator, count, lines)
    raise InputError(f"{path}: not a table with a header and at least two columns")


def _headings(path: Path, cells: list[str]) -> dict[str, int]:
    named = [(cell.strip(), index) for index, cell in enumerate(cells) if cell.strip()]
    if 2 * sum(_number(name, "_") is not None for name, _ in named) > len(named):
        raise InputError(f"{path}: the first row holds numbers; add a row of column names above it")
    if len(dict(named)) < len(named):
        raise InputError(f"{path}: two columns have the same name; rename one")
    return dict(named)


def _number(text: str, thousands: str) -> float | None:
    with suppress(InputError):
        return number(text, thousands)
    with suppress(ValueError):  # larger than any coordinate
        return value if 1e7 <= abs(value := float(text)) < 1e100 else None
    return None


def _column(
    name: str, texts: list[tuple[str, str]], thousands: str
) -> tuple[list[float], list[str]] | None:
    present = {text for _, text in texts if text.lower() not in _MISSING}
    codes: dict[str, float | None]
    if 2 * sum(_number(text, "_") is not None for text in present) > len(present):
        codes, kinds = {text: _number(text, thousands) for text in present}, []
        for where, text in texts:
            if codes.get(text, 0) is None:
                raise InputError(
                    f"{where}: {text[:40]!r} in column {name!r} is not clearly a number; "
                    "write it like 1200 or 1.2"
                )
    else:
        kinds = sorted({text.lower() for text in present})
        if not 0 < len(kinds) <= _MOST_CATEGORIES:
            return None
        codes = {text: kinds.index(text.lower()) for text in present}
    return [np.nan if (code := codes.get(text)) is None else code for _, text in texts], kinds
