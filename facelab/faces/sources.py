"""The pictures and videos that a list of files and folders stands for."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from facelab.errors import InputError
from facelab.files import files_in, is_clutter, real_paths
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.media.video import VIDEO_SUFFIXES


class Source(NamedTuple):
    path: Path
    name: str  # in tables and output folders: unique, and as short as that allows


def gather(paths: Iterable[Path]) -> tuple[list[Source], list[str]]:
    """The files, each once, and a message for every folder that holds none."""
    found: dict[Path, Source] = {}
    empty = []
    given = list(paths)
    for path in [p for p in given if not is_clutter(p.name)] or given:  # a shell's * brings it in
        inside = files_in(path, PICTURE_SUFFIXES + VIDEO_SUFFIXES) if path.is_dir() else [path]
        if not inside:
            empty.append(f"{path}: the folder holds no pictures or videos")
        for file, real in zip(inside, real_paths(inside), strict=True):
            name = "/".join(file.parts[len(path.parts) :]) or file.name
            found.setdefault(real, Source(file, name))
    if not found:
        raise InputError("; ".join(empty) or "no files were given")
    return _told_apart(found), empty


def _told_apart(found: dict[Path, Source]) -> list[Source]:
    """Put parent folders in front of names that clash, until none does."""
    sources = dict(found)
    for depth in range(2, max(len(path.parts) for path in found)):
        uses = Counter(source.name for source in sources.values())
        if len(uses) == len(sources):
            break
        for full, source in sources.items():
            if uses[source.name] > 1:
                sources[full] = source._replace(name="/".join(full.parts[1:][-depth:]))
    return list(sources.values())
