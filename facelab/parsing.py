"""Reading text files as people type them: lines, numbers, XML and JSON."""

import io
import json
import math
import re
import stat
import traceback
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from facelab.errors import InputError, describe

MAX_TEXT_BYTES = 64_000_000
NOT_UTF8 = "not UTF-8 text; save it again as UTF-8"
ZIP_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError
_LARGEST_COORDINATE = 1e7  # far beyond any picture's side
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+")


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        status = path.stat()
        with blaming(path):
            if not stat.S_ISREG(status.st_mode):
                raise InputError("this is a folder" if path.is_dir() else "not an ordinary file")
            if status.st_size > limit:
                raise InputError(over_limit(limit))
            return path.read_bytes()
    except OSError as error:
        raise InputError(describe(error)) from error


@contextmanager
def blaming(where: Path | str) -> Iterator[None]:
    """Put a file's name, or a place in it, before any fault that the block finds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # or there may be none left for the message
        raise InputError(f"{where}: there is not enough memory for it") from None


def over_limit(limit: int) -> str:
    return f"larger than the limit of {limit // 10**6:,} MB"


def read_text(path: Path, limit: int = MAX_TEXT_BYTES, file_names: bool = False) -> str:
    """A list of `file_names` may hold whatever bytes the names have on the disk."""
    try:
        text = read_bytes(path, limit).decode(
            "utf-8", "surrogateescape" if file_names else "strict"
        )
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: {NOT_UTF8}") from error
    if "\0" in text:
        raise InputError(f"{path}: {NOT_UTF8}")
    return text.replace("\ufeff", "")  # files that were joined have a mark at each seam


def require_utf8(text: str) -> str:
    """For a piece of a list of file names that has turned out to be no file's name."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(NOT_UTF8) from None
    return text


def lines_of(text: str) -> list[str]:
    """With their ends, of any system's kind."""
    return io.StringIO(text, newline="").readlines()


def filled_lines(path: Path, file_names: bool = False) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, after its number."""
    for count, line in enumerate(lines_of(read_text(path, file_names=file_names)), 1):
        if content := line.strip():
            yield count, content


def tidy(text: str) -> str:
    """With single spaces, and one form of each accent."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def number(value: object, decimal: str = ".", largest: float = _LARGEST_COORDINATE) -> float:
    """A number in any country's spelling. One like 1,200 is read only with its mark `decimal`."""
    text = "" if value is None else str(value)
    try:
        result = float(text) if decimal == "." or "." not in text else math.nan
    except ValueError:
        result = math.nan
    if math.isnan(result):
        result = _respelled(text, decimal)
    if not abs(result) < largest:
        cause = "is too large" if math.isfinite(result) else "is not a number"
        raise InputError(
            f"{text.strip()[:40]!r} {cause}" if text.strip() else "a number is missing"
        )
    return result


def _respelled(text: str, decimal: str) -> float:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if doubtful := _ONE_GROUP.fullmatch(text):
        if doubtful[1] != decimal:
            raise InputError(
                f"{text!r} could hold decimals or thousands; write 1200 or 1{decimal}2"
            )
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def decimal_mark(text: str) -> str | None:
    """The point or comma of a number in which it can only mark decimals."""
    found = _DECIMAL.fullmatch(text := text.strip())
    return found[1] if found and not _ONE_GROUP.fullmatch(text) else None


def flag(value: object) -> bool:
    text = "" if value is None else str(value).strip().lower()
    if text in ("", "0", "0.0", "0,0", "false", "no", "n"):
        return False
    if text in ("1", "1.0", "1,0", "true", "yes", "y", "x"):
        return True
    raise InputError(f"{text[:40]!r} should be 0 or 1")


def parse_json(content: bytes | str, **options: Any) -> Any:
    try:
        return json.loads(content, **options)
    except UnicodeDecodeError as error:
        raise InputError(NOT_UTF8) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"not readable JSON: it is damaged or cut off ({error})") from error


def parse_xml(content: bytes) -> ElementTree.Element:
    """The root. Entities are refused, since a few can swell to fill the memory."""
    content = content.removeprefix("\ufeff".encode()).lstrip()
    try:
        if b"<!" not in content and b"\0" not in content:  # so none is declared, in any encoding
            return ElementTree.fromstring(content)
        return _guarded_xml(content)
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"not readable XML ({error})") from error


def _guarded_xml(content: bytes) -> ElementTree.Element:
    """Several times slower than the plain parser."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        root: ElementTree.Element = fromstring(content)
    except DefusedXmlException as error:
        raise InputError("not readable XML, since it declares entities") from error
    return root
