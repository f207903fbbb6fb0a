"""Boxes that a detector proposes, for the user to accept or reject."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from facelab.cascade.loading import MODEL_SUFFIXES
from facelab.errors import InputError
from facelab.gui import dialogs
from facelab.gui.data.labelling import Labelling
from facelab.gui.detect.models import Model, installed_models, model_from
from facelab.gui.panel import Panel
from facelab.gui.tasks import Tasks
from facelab.gui.widgets.basics import button, column, icon_button, row
from facelab.gui.widgets.controls import Choice
from facelab.media.pictures import load_image
from facelab.training.data.labels import Box
from facelab.training.steps import Progress


class Proposing(QObject):
    def __init__(self, panel: Panel, labelling: Labelling) -> None:
        super().__init__(panel)
        self._panel, self._labelling = panel, labelling
        self.tasks = Tasks(panel)
        self.tasks.produced.connect(self._take)
        self._proposed = 0
        models = {model.name: model for model in installed_models()}
        self.model = Choice("Model", "The detector that proposes boxes.", models, named=False)
        tip = "Open a facelab model or an OpenCV cascade."
        open_model = icon_button("Open a model", "folder-open-outline", tip, self._ask_model)
        tip = "Propose boxes on this picture (P)."
        one = button("This picture", "auto-fix", tip, self._propose_here)
        tip = "Propose boxes on every picture that has no labels yet."
        rest = button("All unlabelled", "image-multiple-outline", tip, self._propose_rest)
        tip = "Make this picture's proposals count as labels (Y)."
        self._accept = button("Accept", "check", tip, self._accept_here)
        tip = "Make the proposals on every picture count as labels."
        accept_all = button("Accept all", "check-all", tip, partial(self._settle_all, True))
        tip = "Throw away the proposals on every picture."
        reject = icon_button("Reject all", "close", tip, partial(self._settle_all, False))
        self._verdicts = row(self._accept, accept_all, reject, stretch=(1, 1))
        self.controls = column(
            row(self.model, open_model, stretch=(1,)),
            row(one, rest, stretch=(1, 1)),
            self._verdicts,
        )
        labelling.add_keys(self._propose_here, "P")
        labelling.add_keys(self._accept_here, "Y")
        labelling.changed.connect(self._refresh)
        self._refresh()

    def add_model(self, model: Model) -> None:
        self.model.add(model.name, model)
        self.model.set_value(model)

    def open_model(self, path: Path) -> None:
        self.tasks.compute("Opening the model", partial(model_from, path), self.add_model)

    def _ask_model(self) -> None:
        for path in dialogs.ask_files(self._panel, "Open a model", {"Models": MODEL_SUFFIXES}):
            self.open_model(path)

    def _refresh(self) -> None:
        self._verdicts.setEnabled(self._labelling.document.proposal_count > 0)
        self._accept.setEnabled(bool(self._labelling.view.entry.proposals))

    def _propose_here(self) -> None:
        if current := self._labelling.current:
            self._propose([current])

    def _propose_rest(self) -> None:
        if pictures := self._labelling.document.unlabelled():
            self._propose(pictures)
        else:
            self._panel.banner.confirm("Every picture is labelled already.")

    def _propose(self, pictures: list[Path]) -> None:
        model, self._proposed = self.model.value, 0
        self._panel.banner.hide()

        def conclude(_: None) -> None:
            if not self._proposed:
                where = "here" if len(pictures) == 1 else f"in {len(pictures):,} pictures"
                self._labelling.remark = f"The model “{model.name}” finds nothing new {where}."
                self._labelling.refresh()

        self.tasks.run("Proposing", partial(_detected, model, pictures), conclude)

    def _take(self, found: tuple[Path, list[Box]]) -> None:
        self._proposed += self._labelling.document.propose(*found)
        self._labelling.refresh()

    def _accept_here(self) -> None:
        if path := self._labelling.view.path:
            self._labelling.document.accept([path])
            self._labelling.refresh()

    def _settle_all(self, accepted: bool) -> None:
        document = self._labelling.document
        (document.accept if accepted else document.reject)(document.pictures)
        self._labelling.view.select(None)


def _detected(model: Model, pictures: list[Path]) -> Iterator[Progress | tuple[Path, list[Box]]]:
    detector = model.load()
    for done, path in enumerate(pictures):
        yield Progress("Proposing", done, len(pictures))
        try:
            pixels = load_image(path)
        except InputError:
            continue  # the filmstrip and Check name unreadable pictures
        yield path, [Box(*box) for box in detector.detect(pixels).boxes.tolist()]
