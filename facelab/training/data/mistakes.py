"""A detector's misses and false alarms, kept for the next run to learn from."""

from collections.abc import Sequence
from pathlib import Path

from facelab.errors import InputError
from facelab.files import real_paths
from facelab.parsing import flag, place
from facelab.training.data.box_table import box_reader, open_table, write_table
from facelab.training.data.collecting import Collector, check_box
from facelab.training.data.labels import Mistake


def write_mistakes(path: Path, mistakes: Sequence[Mistake]) -> None:
    pictures = list(dict.fromkeys(mistake.picture for mistake in mistakes))
    real = dict(zip(pictures, real_paths(pictures), strict=True))
    rows = ((real[picture], box, [int(missed)]) for picture, box, missed in mistakes)
    write_table(path, rows, ["missed"])


def read_mistakes(path: Path) -> tuple[list[Mistake], list[str]]:
    """The mistakes, and a message for each line that could not be used."""
    table, found, mistakes = open_table(path), Collector(), []
    if "missed" not in table.columns:
        raise InputError(f"{path}: not a file of mistakes, since it has no column `missed`")
    box_in, folders = box_reader(table), [path.parent]
    for line, cells in table.rows():
        with found.at(place(path, line)):
            picture = found.find.named(table.cell(cells, "image"), folders)
            if not (box := box_in(cells)):
                raise InputError("the box is missing")
            if not (missed := table.cell(cells, "missed")):
                raise InputError("`missed` must be 1 for a miss or 0 for a false alarm")
            mistakes.append(Mistake(picture, check_box(box), flag(missed)))
    return mistakes, found.problems
