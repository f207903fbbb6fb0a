"""Changes that the opened label file does not hold yet, kept where the next opening finds them."""

import json
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from facelab.files import write_text
from facelab.training.data.labels import Box

Boxes = tuple[Box, ...] | None  # None for a picture that is unlabelled
Pictures = Mapping[Path, tuple[Box, ...]]


class Change(NamedTuple):
    before: Boxes
    after: Boxes

    def applied_to(self, boxes: Boxes) -> Boxes:
        """If the file has changed too, what either side added stays, and what it removed goes."""
        before, after, theirs = map(_as_written, (*self, boxes))
        if theirs == after:
            return boxes
        if theirs == before:
            return self.after
        before, mine = before or (), after or ()
        kept = [box for box in theirs or () if box in mine or box not in before]
        kept += [box for box in mine if box not in before and box not in kept]
        return tuple(kept) if kept or () in (theirs, after) else None


def _as_written(boxes: Boxes) -> Boxes:
    """A CSV keeps two decimals."""
    return boxes and tuple(
        Box(round(x, 2), round(y, 2), round(w, 2), round(h, 2), ignore)
        for x, y, w, h, ignore in boxes
    )


def changes_between(old: Pictures, new: Pictures) -> dict[Path, Change]:
    removed = {picture: Change(old[picture], None) for picture in old.keys() - new.keys()}
    return removed | {
        picture: Change(before, boxes)
        for picture, boxes in new.items()
        if (before := old.get(picture)) != boxes and _as_written(before) != _as_written(boxes)
    }


class Journal:
    """Small, so a change is safe at once however long the whole label file takes to write.

    Each opening has a file of its own, so that two windows cannot replace each other's.
    """

    def __init__(self, folder: Path, base: Pictures) -> None:
        """`base` is what the label file holds."""
        self._path = folder / f"changes-{secrets.token_hex(4)}.json"
        self._base = self._newest = base
        self._taken_over: list[Path] = []
        self._absent: dict[Path, Change] = {}  # of pictures that may be back another time
        self.damaged: list[Path] = []

    def recover(self) -> Pictures:
        """`base`, with the changes that earlier openings left."""
        if not (earlier := list(self._path.parent.glob("changes-*.json"))):
            return self._base
        pictures = dict(self._base)
        for path in sorted(earlier, key=lambda path: path.stat().st_mtime_ns):
            try:
                changes = dict(map(_read_change, json.loads(path.read_bytes())["changes"]))
            except (OSError, ValueError, TypeError, LookupError):
                self.damaged.append(path)
                continue
            self._taken_over.append(path)
            for picture, change in changes.items():
                if not picture.exists():
                    self._absent[picture] = change
                elif (boxes := change.applied_to(pictures.get(picture))) is not None:
                    pictures[picture] = boxes
                else:
                    pictures.pop(picture, None)
        self._newest = pictures
        return pictures

    def note(self, newest: Pictures) -> None:
        self._newest = newest
        if changes := self._absent | changes_between(self._base, newest):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            entries = [[str(picture), *change] for picture, change in changes.items()]
            write_text(self._path, json.dumps({"version": 1, "changes": entries}))
        else:
            self._path.unlink(missing_ok=True)
        while self._taken_over:
            self._taken_over.pop().unlink(missing_ok=True)

    def settle(self, written: Pictures) -> None:
        """The label file now holds `written`."""
        self._base = written
        self.note(self._newest)


def _read_change(entry: Iterable[Any]) -> tuple[Path, Change]:
    picture, *sides = entry
    before, after = (None if side is None else tuple(map(_read_box, side)) for side in sides)
    return Path(picture), Change(before, after)


def _read_box(values: Iterable[Any]) -> Box:
    x, y, w, h, ignore = map(float, values)
    return Box(x, y, w, h, bool(ignore))
