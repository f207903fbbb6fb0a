"""A detector's misses and false alarms, kept for the next run to learn from."""

from collections.abc import Sequence
from pathlib import Path

from facelab.errors import InputError
from facelab.training.data.box_table import open_table, write_table
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Mistake
from facelab.training.data.text import flag


def write_mistakes(path: Path, mistakes: Sequence[Mistake]) -> None:
    rows = ((picture.resolve(), box, [int(missed)]) for picture, box, missed in mistakes)
    write_table(path, rows, ["missed"])


def read_mistakes(path: Path) -> tuple[list[Mistake], list[str]]:
    """The mistakes, and a message for each line that could not be used."""
    table, found, mistakes = open_table(path), Collector(), []
    if "missed" not in table.columns:
        raise InputError(f"{path}: not a file of mistakes, since it has no column `missed`")
    for where, cells in table.rows():
        with found.at(where):
            picture = found.find.named(table.cell(cells, "image"), [path.parent])
            if not (box := table.box(cells)) or min(box.w, box.h) <= 0:
                raise InputError("the box is empty")
            mistakes.append(Mistake(picture, box, flag(table.cell(cells, "missed"))))
    return mistakes, found.problems
