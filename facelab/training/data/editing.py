"""A folder's labels while they are being edited, with undo."""

from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from facelab.training.data.cutting import clipped
from facelab.training.data.labels import Box, Labels

SMALLEST_SIDE = 3  # pixels; anything less is a slip of the mouse


class Entry(NamedTuple):
    """One picture's state. Proposals are model-labelled, and count only once accepted."""

    boxes: tuple[Box, ...] = ()
    proposals: tuple[Box, ...] = ()
    empty: bool = False  # the user has said that it holds no object

    @property
    def labelled(self) -> bool:
        return bool(self.boxes) or self.empty

    @property
    def marks(self) -> tuple[Box, ...]:
        """Edits number boxes and proposals together, in this order."""
        return self.boxes + self.proposals


class Document:
    def __init__(self, pictures: Iterable[Path], labels: Mapping[Path, tuple[Box, ...]]) -> None:
        self.pictures = list(pictures)
        self._entries = {path: Entry(boxes, empty=not boxes) for path, boxes in labels.items()}
        self._labelled = dict(labels)
        self._undo: list[dict[Path, Entry]] = []
        self._redo: list[dict[Path, Entry]] = []
        self._gesture: Hashable = None
        self.revision = 0
        """Grows whenever `labels()` changes."""

    def __getitem__(self, picture: Path) -> Entry:
        return self._entries.get(picture, Entry())

    def labels(self) -> Labels:
        return Labels(self._labelled.copy())

    def objects(self) -> list[tuple[Path, Box]]:
        return [(p, box) for p, boxes in self._labelled.items() for box in boxes if not box.ignore]

    def unlabelled(self) -> list[Path]:
        return [picture for picture in self.pictures if picture not in self._labelled]

    @property
    def labelled_count(self) -> int:
        return len(self._labelled)

    @property
    def box_count(self) -> int:
        return sum(map(len, self._labelled.values()))

    @property
    def proposal_count(self) -> int:
        return sum(len(entry.proposals) for entry in self._entries.values())

    def add(self, picture: Path, box: Box) -> None:
        entry = self[picture]
        self._change({picture: Entry((*entry.boxes, box), entry.proposals)})

    def replace(self, picture: Path, index: int, box: Box | None, gesture: Hashable = None) -> None:
        """None deletes. Successive changes of one `gesture` are undone together."""
        entry = self[picture]
        marks = [box if i == index else mark for i, mark in enumerate(entry.marks)]
        boxes, proposals = marks[: len(entry.boxes)], marks[len(entry.boxes) :]
        changed = Entry(tuple(filter(None, boxes)), tuple(filter(None, proposals)), entry.empty)
        self._change({picture: changed}, gesture)

    def toggle_empty(self, picture: Path) -> None:
        self._change({picture: Entry(empty=not self[picture].empty)})

    def propose(self, picture: Path, boxes: Iterable[Box]) -> int:
        """Offer those of a model's boxes that are not labelled already. Returns how many."""
        entry = self[picture]
        new = tuple(box for box in boxes if not any(_same(box, old) for old in entry.boxes))
        self._entries[picture] = entry._replace(proposals=new)
        return len(new)

    def accept(self, pictures: Iterable[Path]) -> None:
        self._change({p: Entry(self[p].marks) for p in pictures if self[p].proposals})

    def reject(self, pictures: Iterable[Path]) -> None:
        self._change({p: self[p]._replace(proposals=()) for p in pictures if self[p].proposals})

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> Path | None:
        """Returns a picture that changed, to be shown."""
        return self._travel(self._undo, self._redo)

    def redo(self) -> Path | None:
        return self._travel(self._redo, self._undo)

    def _travel(self, source: list[dict[Path, Entry]], to: list[dict[Path, Entry]]) -> Path | None:
        if not source:
            return None
        self._gesture = None
        to.append(self._swap(source.pop()))
        return next(iter(to[-1]))

    def _change(self, entries: dict[Path, Entry], gesture: Hashable = None) -> None:
        if all(self[picture] == entry for picture, entry in entries.items()):
            return
        before = self._swap(entries)
        if gesture is None or gesture != self._gesture:
            self._undo.append(before)
        self._gesture = gesture
        self._redo.clear()

    def _swap(self, entries: dict[Path, Entry]) -> dict[Path, Entry]:
        before = {picture: self[picture] for picture in entries}
        self._entries |= entries
        for picture, entry in entries.items():
            old = self._labelled.get(picture)
            if entry.labelled:
                self._labelled[picture] = entry.boxes
            else:
                self._labelled.pop(picture, None)
            self.revision += old != self._labelled.get(picture)
        return before


def _same(one: Box, other: Box) -> bool:
    width = min(one.x + one.w, other.x + other.w) - max(one.x, other.x)
    height = min(one.y + one.h, other.y + other.h) - max(one.y, other.y)
    return max(0, width) * max(0, height) > max(one.w * one.h, other.w * other.h) / 3


def snapped(box: Box, width: int, height: int) -> Box | None:
    """The whole pixels of a box that lie in the picture, or None if next to nothing does."""
    whole = Box(round(box.x), round(box.y), round(box.w), round(box.h), box.ignore)
    inside = clipped(whole, (width, height))
    return inside if min(inside.w, inside.h) >= SMALLEST_SIDE else None


def kept_inside(box: Box, width: int, height: int) -> Box:
    """A moved box stops at the picture's edge, and keeps its size."""
    return box._replace(x=max(0, min(box.x, width - box.w)), y=max(0, min(box.y, height - box.h)))
