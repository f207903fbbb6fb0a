"""The labelling page: the picture, its tools and keys, and the filmstrip."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QVBoxLayout, QWidget

from facelab.errors import InputError
from facelab.gui.data.editor import BoxEditor
from facelab.gui.data.tiles import Tile, Tiles, read_small
from facelab.gui.jobs import Worker
from facelab.gui.widgets.basics import button, icon_button, label, row
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.words import counted
from facelab.media.pictures import load_image
from facelab.training.data.editing import Document, Entry
from facelab.training.data.labels import Box

_KEYS = (
    "A, D previous, next  ·  U next unlabelled  ·  N no object  ·  B new box  ·  S select"
    "  ·  Arrows move (Shift: resize)  ·  I ignore"
)


def _state(entry: Entry) -> tuple[str, str]:
    """In words, and the colour for them."""
    if entry.proposals:
        return f"? {counted(len(entry.proposals), 'proposal')}", "negative"
    if entry.boxes:
        return f"✓ {counted(len(entry.boxes), 'box')}", "positive"
    return ("✓ no object", "third") if entry.empty else ("unlabelled", "faint")


class Labelling(QWidget):
    changed = Signal()  # the document, the picture on show or the selection

    def __init__(self, new_worker: Callable[[], Worker]) -> None:
        super().__init__()
        self.position = 0
        self.remark = ""  # about the current picture, such as why it cannot be shown
        self.view = view = BoxEditor()
        self._loader = new_worker()
        self._loader.produced.connect(self._arrive)
        self._load = lru_cache(3)(_loaded)
        tip = "Every picture, with its state. Click one to label it."
        self.strip = Tiles("Pictures", tip, QSize(80, 54), new_worker(), wrap=False)
        self.strip.chosen.connect(self.go_to)
        view.turned.connect(self.turn)
        view.edited.connect(self.refresh)
        view.selection_changed.connect(self.refresh)
        self._tools: dict[QAbstractButton, Callable[[], object]] = {}
        self.tools = self._build_tools()
        self.add_keys(view.select_next, "S")
        self.add_keys(lambda: view.select(None), "Esc")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(view, 1)
        layout.addWidget(self.strip)
        layout.addWidget(label(_KEYS, "faint", wrap=True))

    def _build_tools(self) -> QWidget:
        view = self.view
        for name, icon, tip, keys, act, usable in (
            ("Previous", "chevron-left", "The previous picture", ("A",),
             partial(self.turn, -1), lambda: self.position > 0),
            ("Next", "chevron-right", "The next picture", ("D",),
             partial(self.turn, 1), lambda: self.position + 1 < len(self.document.pictures)),
            ("Next unlabelled", "page-last", "The next picture that has no labels yet", ("U",),
             self._find_unlabelled,
             lambda: len(self.document.pictures) - self.document.labelled_count),
            ("Undo", "undo", "Take back the last change", ("Ctrl+Z",),
             lambda: self._travel(self.document.undo()), lambda: self.document.can_undo),
            ("Redo", "redo", "Make that change again", ("Ctrl+Y", "Ctrl+Shift+Z"),
             lambda: self._travel(self.document.redo()), lambda: self.document.can_redo),
            ("New box", "vector-square-plus", "Add a box, to move with the arrow keys", ("B",),
             view.add_box, lambda: view.path),
            ("Delete", "trash-can-outline", "Delete the selected box", ("Del", "Backspace"),
             view.delete_box, lambda: view.box),
            ("Ignore", "eye-off-outline",
             "Make the selected box neither object nor background, or an object again", ("I",),
             view.toggle_ignore, lambda: view.box),
            ("No object here", "image-off-outline",
             "Use this whole picture as background and go on, or take that back", ("N",),
             self._toggle_empty, lambda: view.path),
        ):  # fmt: skip
            make = button if name in ("Ignore", "No object here") else icon_button
            tool = make(name, icon, f"{tip} ({keys[0]}).", partial(self._use, act))
            self._tools[tool] = usable
            self.add_keys(act, *keys)
        return row(*self._tools, spacing=3)

    def add_keys(self, act: Callable[[], object], *keys: str) -> None:
        """Keys that work wherever the focus is, while this page is on show."""
        shortcut = QShortcut(self)
        shortcut.setKeys([QKeySequence(key) for key in keys])
        shortcut.activated.connect(partial(self._use, act))

    def _use(self, act: Callable[[], object]) -> None:
        self.view.setFocus()  # so that the arrow keys go on from here
        act()

    @property
    def document(self) -> Document:
        return self.view.document

    @property
    def current(self) -> Path | None:
        return self.document.pictures[self.position] if self.document.pictures else None

    @property
    def summary(self) -> str:
        document = self.document
        if not document.pictures:
            return "There are no pictures here. Add some from the camera or a video."
        text = f"{document.labelled_count:,} of {len(document.pictures):,} labelled"
        text += f", {counted(document.box_count, 'box')}."
        if waiting := document.proposal_count:
            text += f" {counted(waiting, 'model-labelled proposal')} to accept (Y) or delete."
        elif self.view.path and not self.view.entry.labelled:
            text += " Drag over each object to draw its box."
        return f"{text} {self.remark}".strip()

    def open(self, document: Document) -> None:
        self._loader.cancel()
        self._load.cache_clear()
        self.view.document, self.position, self.remark = document, 0, ""
        self.strip.read_with(partial(read_small, side=self.strip.side))
        self.view.edit(None, None)
        unlabelled = document.unlabelled()
        self.go_to(document.pictures.index(unlabelled[0]) if unlabelled else 0)

    def turn(self, by: int) -> None:
        self.go_to(self.position + by)

    def _find_unlabelled(self) -> None:
        pictures = self.document.pictures
        for position in (*range(self.position + 1, len(pictures)), *range(self.position)):
            if not self.document[pictures[position]].labelled:
                self.go_to(position)
                return

    def go_to(self, position: int, box: Box | None = None) -> None:
        pictures = self.document.pictures
        if 0 <= position < len(pictures):
            self.position, self.remark = position, ""
            if self.view.path != self.current:  # keys must not reach the picture that is leaving
                self.view.edit(None, self.view.picture)
            self._loader.submit(partial(self._read, pictures[position : position + 2], box))
            self.refresh()

    def _read(self, paths: list[Path], box: Box | None) -> Iterator[object]:
        yield paths[0], self._load(paths[0]), box
        self._load(paths[-1])

    def _arrive(self, arrival: tuple[Path, Picture | str, Box | None]) -> None:
        path, picture, box = arrival
        if isinstance(picture, str):
            self.remark = picture
            self.view.edit(None, None)
        else:
            marks = self.document[path].marks
            self.view.edit(path, picture, marks.index(box) if box in marks else None)

    def _travel(self, picture: Path | None) -> None:
        if picture:
            self.view.select(None)
            if picture != self.current:
                self.go_to(self.document.pictures.index(picture))

    def _toggle_empty(self) -> None:
        if path := self.view.path:
            self.document.toggle_empty(path)
            self.view.select(None)
            if self.document[path].empty:
                self.turn(1)

    def _tile(self, position: int) -> Tile:
        path = self.document.pictures[position]
        return Tile(path, *_state(self.document[path]))

    def refresh(self) -> None:
        count, current = len(self.document.pictures), self.current
        self.strip.show_tiles(count, self._tile, self.position)
        self.view.badge = ""
        if current:
            state = _state(self.document[current])[0]
            self.view.badge = f"{self.position + 1:,} of {count:,}   {current.name}   {state}"
        self.view.update()
        for tool, usable in self._tools.items():
            tool.setEnabled(bool(usable()))
        self.changed.emit()


def _loaded(path: Path) -> Picture | str:
    try:
        return Picture.of(load_image(path))
    except InputError as error:
        return str(error)
