"""Detections as CSV and JSON."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from facelab.files import formula_safe


class Row(NamedTuple):
    x: int
    y: int
    w: int
    h: int
    score: float
    frame: int | None = None  # in a video, from 0
    id: int | None = None  # in a video: the same number for as long as the face is followed


@dataclass(frozen=True)
class FileResult:
    name: str
    rows: tuple[Row, ...] = ()
    error: str | None = None


def csv_header(with_frames: bool) -> str:
    return _csv_line(["image", *Row._fields[: 7 if with_frames else 5]])


def csv_lines(result: FileResult, with_frames: bool) -> Iterator[str]:
    name = formula_safe(result.name)
    return (_csv_line([name, *row[: 7 if with_frames else 5]]) for row in result.rows)


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def csv_text(results: Iterable[FileResult], with_frames: bool) -> str:
    lines = (line for result in results for line in csv_lines(result, with_frames))
    return csv_header(with_frames) + "".join(lines)


def json_text(results: Iterable[FileResult]) -> str:
    files = [
        {
            "image": result.name,
            "error": result.error,
            "detections": [
                {key: value for key, value in row._asdict().items() if value is not None}
                for row in result.rows
            ],
        }
        for result in results
    ]
    return json.dumps({"format": "facelab-detections", "version": 1, "files": files}) + "\n"
