"""Lessons as TOML files, described in docs/teaching.md."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from facelab.errors import InputError
from facelab.files import RESOURCES

LESSON_SUFFIX = ".toml"
VERSION = 1
_MAX_BYTES = 1_000_000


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
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError("larger than the limit of 1 MB for a lesson")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if document.get("version", VERSION) != VERSION:
            raise InputError("this lesson needs a newer facelab")
        entries = document.get("step")
        if not (isinstance(entries, list) and entries):
            raise InputError("a lesson needs at least one [[step]]")
        steps = tuple(_step(number, entry) for number, entry in enumerate(entries, 1))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return Lesson(str(document.get("title", path.stem)), steps)


def _step(number: int, entry: Any) -> LessonStep:
    usual = LessonStep("", "", "")
    given = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    known = [each.name for each in fields(LessonStep)]
    for key, value in given.items():
        if key not in known:
            raise InputError(f"step {number} has {key!r}, which is none of {', '.join(known)}")
        if type(value) is not type(getattr(usual, key)):
            raise InputError(f"step {number}'s {key} is not of the right kind")
    if missing := [key for key in known[:3] if key not in given]:
        raise InputError(f"step {number} has no {missing[0]}")
    step = LessonStep(**given)
    if len(step.click) not in (0, 2) or not all(type(n) in (int, float) for n in step.click):
        raise InputError(f"step {number}'s click must be [x, y]")
    return step
