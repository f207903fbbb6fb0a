"""Reading label files as people type them."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from facelab.errors import InputError, describe

MAX_TEXT_BYTES = 64_000_000
_LARGEST_NUMBER = 1e7  # far beyond any picture's side


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // 10**6:,} MB")
        if not path.is_file():
            raise InputError(f"{path}: not an ordinary file")
        return path.read_bytes()
    except OSError as error:
        raise InputError(describe(error)) from error


def read_text(path: Path) -> str:
    text = read_bytes(path).decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8")
    return text


def content_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is neither blank nor a comment, after its place: "file, line 3"."""
    for count, line in enumerate(read_text(path).splitlines(), 1):
        if (content := line.strip()) and not content.startswith("#"):
            yield place(path, count), content


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def number(value: object, thousands: str = ",") -> float:
    """A coordinate, with a decimal point or a decimal comma, unless that may be `thousands`."""
    text = "" if value is None else unicodedata.normalize("NFKC", str(value)).strip()
    if re.fullmatch(rf"[1-9]\d{{0,2}}[{thousands}]\d{{3}}", text):
        raise InputError(f"{text!r} could hold decimals or thousands; write it like 1200 or 1.2")
    try:
        result = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        result = math.nan
    if not abs(result) < _LARGEST_NUMBER:
        raise InputError(f"{text[:40]!r} is not a coordinate" if text else "a number is missing")
    return result


def flag(value: object) -> bool:
    text = "" if value is None else str(value).strip().lower()
    if text in ("1", "1.0", "true", "yes", "y", "x"):
        return True
    if text in ("", "0", "0.0", "false", "no", "n"):
        return False
    raise InputError(f"{text[:40]!r} should be 0 or 1")
