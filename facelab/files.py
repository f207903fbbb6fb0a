"""Finding the user's files and ours, and writing without risk to what is there."""

import os
import secrets
import shutil
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from operator import attrgetter
from pathlib import Path

from facelab.errors import InputError, describe

_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package; a checkout holds it beside the package.
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
_FORMULA_STARTS = ("=", "+", "-", "@")
_NEED_QUOTES = frozenset(',;\t"\r\n')
_CLUTTER = {
    "thumbs.db",
    "desktop.ini",
    ".ds_store",
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "@eadir",  # a Synology drive's thumbnails
}


def csv_line(cells: Iterable[object], end: str = "\n") -> str:
    """A row whose text stays text in a spreadsheet, even in one that splits at semicolons."""
    return ",".join(map(_csv_cell, cells)) + end


def _csv_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    # As a path it is still the same, but is neither run as a formula nor trimmed.
    text = "./" * (value.startswith(_FORMULA_STARTS) or value[:1].isspace()) + value
    return text if _NEED_QUOTES.isdisjoint(text) else '"' + text.replace('"', '""') + '"'


def loose(name: str) -> str:
    """Systems differ in letter case, and in whether an accent is a character of its own."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that systems leave among the user's own."""
    return name.startswith("._") or name.lower() in _CLUTTER


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder itself holds, by name, less the clutter and whatever is hidden."""
    try:
        with os.scandir(folder) as entries:
            shown = [e for e in entries if not (e.name.startswith(".") or is_clutter(e.name))]
    except OSError as error:
        raise InputError(describe(error)) from error
    return sorted(shown, key=attrgetter("name"))


def subfolders(folder: Path, names: Collection[str]) -> list[Path]:
    """Those that have one of `names` in any letter case. A file has none."""
    entries = entries_of(folder) if folder.is_dir() else []
    return [folder / each.name for each in entries if each.name.lower() in names and each.is_dir()]


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files below `folder` with one of `suffixes` in any letter case, in order of name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    return _files_below(folder, tuple(suffixes))


def _files_below(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for entry in entries_of(folder):
        if entry.is_dir(follow_symlinks=False):
            with suppress(InputError):  # closed to this user, like a drive's lost+found
                found += _files_below(folder / entry.name, suffixes)
        elif entry.name.lower().endswith(suffixes):
            found.append(folder / entry.name)
    return found


def real_path(path: Path) -> Path:
    """`Path.resolve`, which leaves a loop of links to fail when the file is opened."""
    return Path(os.path.realpath(path))


def real_paths(files: Iterable[Path]) -> list[Path]:
    """Thousands of files share a few folders, which need resolving only once."""
    real_folder = cache(real_path)
    return [real_path(f) if f.is_symlink() else real_folder(f.parent) / f.name for f in files]


def relative_names(folder: Path) -> Callable[[Path], str]:
    """Gives a resolved file's name as seen from `folder`, with forward slashes."""
    start = real_path(folder)

    @cache
    def way_to(parent: str) -> str:
        try:
            way = Path(os.path.relpath(parent or ".", start)).as_posix()
        except ValueError:  # on another drive
            way = Path(parent).as_posix()
        return "" if way == "." else way.removesuffix("/") + "/"

    def name_of(file: Path) -> str:
        parent, name = os.path.split(file)
        return way_to(parent) + name

    return name_of


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if an output is one of the inputs, under whatever name or link."""
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    for identity in map(_identity, inputs) if existing else ():
        if identity in existing:
            raise InputError(f"{existing[identity]}: this is an input, and would be overwritten")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def check_writable(*paths: Path) -> None:
    """Raise now, before long work, what writing `paths` would raise afterwards."""
    if len(set(map(real_path, paths))) < len(paths):
        raise InputError(f"{paths[-1]}: the outputs need a file each")
    for path in paths:
        _scratch_for(path).unlink()


def check_folder(folder: Path) -> None:
    """Raise now what making `folder`, if need be, and writing in it would raise afterwards."""
    nearest = next(filter(Path.exists, (folder, *folder.absolute().parents)), folder)
    if not nearest.is_dir():
        raise InputError(f"{nearest}: this is a file; give a folder")
    try:
        _scratch_for(nearest / secrets.token_hex(6)).unlink()
    except InputError as error:
        raise InputError(f"{folder}: this folder cannot be written to") from error


def _scratch_for(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give a file name")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: not an ordinary file, so it cannot be replaced")
    scratch = real_path(path).with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error
    return scratch


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to, which becomes `path` only if the block ends well.

    A link stays a link, and a private file stays private.
    """
    scratch = _scratch_for(path)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # the file is new, or the drive knows no permissions
            shutil.copymode(path, scratch)
        scratch.replace(real_path(path))
    except OSError as error:
        if error.strerror and error.filename in (None, str(scratch)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")
