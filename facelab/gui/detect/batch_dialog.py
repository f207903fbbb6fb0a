"""Detection over folders and videos, from the window."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QDialog, QListWidget, QProgressBar, QVBoxLayout

from facelab.faces.batch import Batch, FrameDone, Outputs
from facelab.faces.marking import MISS_WARNING
from facelab.faces.sources import gather
from facelab.faces.tables import FileResult
from facelab.gui import dialogs
from facelab.gui.detect.pipeline import Request
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import ElidedLabel, button, explain, label, row
from facelab.gui.widgets.controls import Toggle
from facelab.gui.widgets.words import counted
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.media.video import VIDEO_SUFFIXES

MEDIA_KINDS = {"Pictures and videos": PICTURE_SUFFIXES + VIDEO_SUFFIXES}


class BatchDialog(QDialog):
    """It uses the Detect panel's model and settings, and goes on working if it is closed."""

    def __init__(self, panel: Panel, request: Callable[[], Request]) -> None:
        super().__init__(panel)
        self.setWindowTitle("Detect in many files")
        self.setMinimumWidth(560)
        self._request = request
        self._paths: list[Path] = []
        self._folder: Path | None = None
        self._total = self._done = self._detections = 0
        self._hiding = False
        self._worker = panel.worker()
        self._worker.produced.connect(self._advance)
        self._worker.failed.disconnect(panel.banner.say)
        self._worker.failed.connect(self._fail)
        self._worker.finished.connect(self._finish)

        self._inputs, self._destination = ElidedLabel(role="faint"), ElidedLabel(role="faint")
        self.wanted = {
            "csv": Toggle("CSV table", "One row for each detection.", on=True),
            "json": Toggle("JSON", "Every file, with its detections or its error."),
            "annotated": Toggle("Copies with boxes", "Pictures and videos with the boxes drawn."),
            "crops": Toggle("Crops", "A picture of each detection."),
            "hidden": Toggle("Copies with faces hidden", MISS_WARNING),
        }
        self.progress, self.status = QProgressBar(textVisible=False), label(wrap=True)
        self.progress.setRange(0, 1000)
        self.problems = QListWidget()
        self.problems.setWordWrap(True)
        explain(self.problems, "Problems", "The files that could not be read. The rest go on.")
        self.problems.hide()
        tip = "Run the Detect panel's model, with its settings, over the files."
        self.start_button = button("Start", "play", tip, self._toggle, primary=True)
        self._lay_out()
        self._offer()

    def _lay_out(self) -> None:
        folder = button(
            "Folder…", "folder-outline", "Read a folder, with those in it.", self._ask_folder
        )
        files = button("Files…", "image-multiple-outline", "Read some files.", self._ask_files)
        out = button("Choose…", "folder-outline", "Where the results go.", self._ask_destination)
        toggles = list(self.wanted.values())
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        for widget in (
            label("Read", "heading"),
            row(self._inputs, folder, files, stretch=(1,)),
            label("Write", "heading"),
            row(self._destination, out, stretch=(1,)),
            row(*toggles[:2], toggles[3], stretch=(1, 1, 1)),
            row(toggles[2], toggles[4], stretch=(1, 2)),
            self.progress,
            self.problems,
            row(self.status, self.start_button, stretch=(1,)),
        ):
            layout.addWidget(widget)
        for toggle in toggles:
            toggle.changed.connect(self._offer)

    def choose(self, paths: Sequence[Path]) -> None:
        self._paths = list(paths) or self._paths
        self._offer()
        self.show()
        self.raise_()

    def _ask_folder(self) -> None:
        self.choose(list(filter(None, [dialogs.ask_folder(self, "Folder to read")])))

    def _ask_files(self) -> None:
        self.choose(dialogs.ask_files(self, "Files to read", MEDIA_KINDS, several=True))

    def _ask_destination(self) -> None:
        self._folder = dialogs.ask_folder(self, "Folder for the results") or self._folder
        self._offer()

    def _offer(self) -> None:
        paths = self._paths
        many = f"{len(paths):,} files" if paths else "Choose pictures and videos."
        self._inputs.setText(str(paths[0]) if len(paths) == 1 else many)
        self._destination.setText(str(self._folder or "Choose a folder for the results."))
        ready = paths and self._folder and any(toggle.value for toggle in self.wanted.values())
        self.start_button.setEnabled(bool(ready) or self._worker.busy)
        self.start_button.setText("Cancel" if self._worker.busy else "Start")

    def _toggle(self) -> None:
        if self._worker.busy:
            self._worker.cancel()
            self.status.setText("Cancelled. Finished copies and crops are kept.")
        elif self._folder:
            self._total = self._done = self._detections = 0
            self._hiding = self.wanted["hidden"].value
            self.problems.clear()
            self.problems.hide()
            self.status.setText("Looking for files…")
            request = self._request()
            self._worker.submit(partial(_run, self._paths, request, self._outputs(request)))
        self._offer()

    def _outputs(self, request: Request) -> Outputs:
        """Each run gets a new folder, so that it can replace nothing."""
        assert self._folder is not None
        names = ("detections" if n == 1 else f"detections {n}" for n in count(1))
        self._run_folder = next(p for name in names if not (p := self._folder / name).exists())
        places = {"csv": "detections.csv", "json": "detections.json"}
        wanted = (name for name, toggle in self.wanted.items() if toggle.value)
        paths = {name: self._run_folder / places.get(name, name) for name in wanted}
        return Outputs(**paths, hiding_style=request.hiding_style or "blur")

    def _advance(self, step: int | str | FileResult | FrameDone) -> None:
        if isinstance(step, int | str):
            self._total = step if isinstance(step, int) else self._total
            self._note_problem(step if isinstance(step, str) else None)
            return
        part = 0.0
        if isinstance(step, FrameDone):
            part = step.done / max(step.total, step.done)
        else:
            self._done, self._detections = self._done + 1, self._detections + len(step.rows)
            self._note_problem(step.error)
        self.progress.setValue(round(1000 * (self._done + part) / self._total))
        self.status.setText(f"{self._done:,} of {self._total:,} files: {step.name}")

    def _note_problem(self, problem: str | None) -> None:
        if problem:
            self.problems.addItem(problem)
            self.problems.show()

    def _fail(self, message: str) -> None:
        self._total = 0
        self.status.setText(message)

    def _finish(self) -> None:
        if self._total:
            found = f"{counted(self._detections, 'detection')} in {counted(self._done, 'file')}"
            warning = f" {MISS_WARNING}" * self._hiding
            self.status.setText(f"{found}. The results are in {self._run_folder}.{warning}")
        self._offer()


def _run(
    paths: Sequence[Path], request: Request, outputs: Outputs
) -> Iterator[int | str | FileResult | FrameDone]:
    """Yields the number of files, a message for each empty folder, and then the batch's steps."""
    sources, empty = gather(paths)
    yield len(sources)
    yield from empty
    for table in filter(None, (outputs.csv, outputs.json)):
        table.parent.mkdir(exist_ok=True)
    detector = request.models[0].load()
    yield from Batch(
        detector,
        request.search_for(detector),
        sources,
        outputs,
        request.questions_for(request.models[0]),
    ).run()
