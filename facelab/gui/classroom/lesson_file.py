"""Lessons as TOML files, described in docs/teaching.md."""

import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from facelab.errors import InputError
from facelab.files import RESOURCES
from facelab.parsing import blaming, read_text

LESSON_SUFFIX = ".toml"
VERSION = 1
_MAX_BYTES = 1_000_000
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "[x, y]",
    dict: "{ control = value }",
}


@dataclass(frozen=True)
class LessonStep:
    title: str
    panel: str
    text: str
    task: str = ""
    watch: str = ""  # the name of a view or a control
    set: dict[str, Any] = field(default_factory=dict)
    click: list[float] = field(default_factory=list)
    go_to: int = 0  # on the transport bar, from 1
    play: bool = False


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]


def shipped_lessons() -> list[Path]:
    return sorted((RESOURCES / "lessons").glob(f"*{LESSON_SUFFIX}"))


def read_lesson(path: Path) -> Lesson:
    text = read_text(path, _MAX_BYTES)
    with blaming(path):
        document = _in_lower_case(_parse(re.sub(r"\r\n?", "\n", text)))
        if str(document.get("version", VERSION)) not in (f"{VERSION}", f"{VERSION}.0"):
            raise InputError("this lesson needs a newer facelab")
        entries = document.get("step")
        if not (isinstance(entries, list) and entries):
            raise InputError("a lesson needs at least one [[step]]")
        for key, value in document.items():
            tables = value if isinstance(value, list) and key != "step" else [value]
            if any("panel" in _in_lower_case(table) for table in tables):
                raise InputError(f"a step is headed {key!r}; write [[step]]")
        steps = tuple(_step(number, entry) for number, entry in enumerate(entries, 1))
    return Lesson(str(document.get("title", path.stem)), steps)


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not readable TOML: {error}") from error


def _in_lower_case(table: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        return {}
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError("a key is written twice, in different letter case")
    return lowered


def _step(number: int, entry: Any) -> LessonStep:
    usual, given = LessonStep("", "", ""), _in_lower_case(entry)
    known = [each.name for each in fields(LessonStep)]
    for key, value in given.items():
        if key not in known:
            raise InputError(f"step {number} has {key!r}, which is none of {', '.join(known)}")
        if type(value) is not (kind := type(getattr(usual, key))):
            raise InputError(f"step {number}'s {key} is not of the right kind: give {_KINDS[kind]}")
    if missing := [key for key in known[:3] if key not in given]:
        raise InputError(f"step {number} has no {missing[0]}")
    step = LessonStep(**given)
    if len(step.click) not in (0, 2) or not all(map(_is_coordinate, step.click)):
        raise InputError(f"step {number}'s click must be [x, y]")
    return step


def _is_coordinate(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9
