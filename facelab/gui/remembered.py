"""What the window remembers between launches. Whatever is damaged reads as never stored."""

import json
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSettings

Value = TypeVar("Value", str, int, QByteArray)

_RECENT_FILES = 10
_MOST_DIGITS = 9  # more would overflow Qt's integers


def store(key: str, value: Value) -> None:
    QSettings().setValue(key, value)


def recall(key: str, default: Value) -> Value:
    try:
        stored = QSettings().value(key)
    except Exception:  # PySide decodes some entries itself, and fails in any way on a damaged one
        return default
    if isinstance(default, int):  # an INI file gives numbers back as text
        digits = str(stored)
        whole = digits.isdecimal() and len(digits) <= _MOST_DIGITS
        return int(digits) if whole else default
    return stored if isinstance(stored, type(default)) else default


def recent_files() -> list[list[str]]:
    """Newest first. Each entry is a panel's title and the paths that were opened in it."""
    try:
        entries = json.loads(recall("recent", "[]"))
    except ValueError:
        return []
    return list(filter(_is_entry, entries)) if isinstance(entries, list) else []


def add_recent(entry: list[str]) -> None:
    entries = [entry, *(other for other in recent_files() if other != entry)]
    store("recent", json.dumps(entries[:_RECENT_FILES]))


def _is_entry(entry: object) -> bool:
    return isinstance(entry, list) and len(entry) > 1 and all(isinstance(x, str) for x in entry)
