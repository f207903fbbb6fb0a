"""The page that lists every problem with the data, and what training will and will not use."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QListView

from facelab.gui.data.collection import Collection
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.words import counted
from facelab.training.data.check import Problem

Line = tuple[str, Path | None]  # and the picture that a click goes to


class ProblemList(QListView):
    picture_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        explain(self, "Problems", "What is wrong with the data. Click one to go to its picture.")
        self.summary = ""
        self._lines: list[Line] = []
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setSpacing(4)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self._choose(index.row()))

    def show_problems(self, problems: Sequence[Problem] | None, collection: Collection) -> None:
        """`problems` is None until the check has ended."""
        inside = str(collection.folder / "_")[:-1]
        self._lines = list(_overview(collection))
        if problems is not None and not any(problem.fatal for problem in problems):
            self._lines.append(("✓ Ready to train.", None))
        for problem in sorted(problems or (), key=lambda problem: not problem.fatal):
            kind = "✖ Stops training" if problem.fatal else "▲ Warning"
            self._lines.append((f"{kind}:  {problem.message.replace(inside, '')}", problem.picture))
        self._rows.setStringList([text for text, _ in self._lines])
        self.summary = _summary(problems)

    def _choose(self, number: int) -> None:
        if picture := self._lines[number][1]:
            self.picture_chosen.emit(picture)


def _overview(collection: Collection) -> Iterator[Line]:
    document = collection.document
    if collection.crops:
        yield f"● {counted(len(collection.crops), 'crop')}.", None
        return
    objects = len(document.objects())
    ignored = f", and {document.box_count - objects:,} ignored" * (document.box_count > objects)
    pictures = counted(document.labelled_count, "labelled picture")
    yield f"● {counted(objects, 'object')} in {pictures}{ignored}.", None
    if unlabelled := document.unlabelled():
        yield f"● Not used: {counted(len(unlabelled), 'picture')} with no labels.", unlabelled[0]
    if waiting := document.proposal_count:
        first = next(picture for picture in document.pictures if document[picture].proposals)
        yield f"● Not used: {counted(waiting, 'model-labelled proposal')} not yet accepted.", first


def _summary(problems: Sequence[Problem] | None) -> str:
    if not problems:
        return "Not checked yet." if problems is None else "No problems found."
    found, fatal = counted(len(problems), "problem"), sum(problem.fatal for problem in problems)
    return f"{found}, of which {fatal or 'none'} would stop training. Click one to see it."
