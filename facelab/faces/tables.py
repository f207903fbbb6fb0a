"""Detections as CSV and JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from facelab.faces.describing import Questions
from facelab.faces.locating import POINT_NAMES
from facelab.faces.tracking import Track
from facelab.files import csv_line

Row: TypeAlias = dict[str, float | str]

_POINT_COLUMNS = [f"{name.replace(' ', '_')}_{axis}" for name in POINT_NAMES for axis in "xy"]


@dataclass(frozen=True)
class FileResult:
    name: str
    rows: tuple[Row, ...] = ()
    error: str | None = None  # a damaged video may have rows all the same

    @property
    def failed(self) -> bool:
        return bool(self.error) and not self.rows


def table_columns(video: bool, views: bool, questions: Questions) -> list[str]:
    optional = ["frame", "id"] * video + ["view"] * views + _POINT_COLUMNS * questions.features
    return ["image", *"xywh", "score", *optional, *(a.column for a in questions.attributes)]


def table_row(track: Track, frame: int | None) -> Row:
    row: Row = dict(zip("xywh", map(int, track.detected), strict=True))
    row["score"] = round(track.score, 6)
    if frame is not None:
        row |= {"frame": frame, "id": track.identity}
    if track.view:
        row["view"] = track.view
    if track.points is not None:
        row |= zip(_POINT_COLUMNS, track.points.ravel().round(2).tolist(), strict=True)
    return row | {attribute.column: round(score, 3) for attribute, score in track.answers.items()}


def csv_lines(result: FileResult, columns: Sequence[str]) -> Iterator[str]:
    return (csv_line([result.name, *map(row.get, columns[1:])]) for row in result.rows)


def csv_text(results: Iterable[FileResult], columns: Sequence[str]) -> str:
    return csv_line(columns) + "".join(
        line for each in results for line in csv_lines(each, columns)
    )


def json_text(results: Iterable[FileResult]) -> str:
    files = [{"image": each.name, "error": each.error, "detections": each.rows} for each in results]
    return json.dumps({"format": "facelab-detections", "version": 1, "files": files}) + "\n"
