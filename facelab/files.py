"""Finding the user's files and ours, and writing without risk to what is there."""

import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from facelab.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package; a checkout holds it beside the package.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def formula_safe(name: str) -> str:
    """The same relative path, in a form that a spreadsheet will not run as a formula."""
    return "./" * name.startswith(_FORMULA_STARTS) + name


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files below `folder` with one of `suffixes` in any letter case, less the hidden ones."""
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        found += (path for path in paths if path.suffix.lower() in suffixes)
    return sorted(found)


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under whatever name or link."""
    existing = {_identity(path): path for path in outputs if path.exists()}
    for path in inputs if existing else ():
        if path.exists() and (output := existing.get(_identity(path))):
            raise InputError(f"{output}: this is an input, and would be overwritten")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def check_writable(path: Path) -> None:
    """Raise now, before long work, what writing `path` would raise afterwards."""
    _scratch_for(path).unlink()


def _scratch_for(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give a file name")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: not an ordinary file, so it cannot be replaced")
    scratch = path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error
    return scratch


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which becomes `path` only if the block ends well."""
    scratch = _scratch_for(path)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")
