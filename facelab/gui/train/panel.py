"""The Train panel."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal

from facelab.cascade.features import kind_of
from facelab.cascade.loading import save_detector
from facelab.cascade.native_detector import NativeDetector
from facelab.gui import dialogs
from facelab.gui.panel import Panel
from facelab.gui.train.board import Board
from facelab.gui.train.controls import TrainControls
from facelab.gui.train.session import Session, new_run_folder
from facelab.gui.train.stage_table import StageTable
from facelab.gui.widgets.basics import ElidedLabel, button, label, row
from facelab.gui.widgets.transport import Speed, Transport
from facelab.training.dataset import Dataset, built_in_dataset, folder_dataset, pictures_in
from facelab.training.steps import Finished, Progress

_SPEEDS: dict[str, Speed] = {
    "Speeding up": lambda position: max(2.5, position / 3),
    "1 per second": 1,
    "3 per second": 3,
    "10 per second": 10,
    "Fastest": 2000,
}
_ROLES = "crops", "backgrounds"


class TrainPanel(Panel):
    title, icon = "Train", "school-outline"
    summary = "Watch AdaBoost choose rectangle features, one each round."

    try_requested = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self._data: Dataset | None = None
        self._built_in = True
        self._folders: dict[str, Path] = {}
        self._use_detector: Callable[[NativeDetector], object] = lambda _: None
        self._loader, self._trainer, self._exporter = self.worker(), self.worker(), self.worker()
        for worker in (self._loader, self._trainer, self._exporter):
            worker.produced.connect(self._receive)
            worker.finished.connect(self.activity.end)
        self._trainer.finished.connect(self._carry_on)
        self._trainer.failed.connect(self._give_up)
        self._loader.failed.connect(self._show_folders)
        self.activity.cancelled.connect(self._cancel)
        self._redraw = QTimer(self, singleShot=True)
        self._redraw.timeout.connect(self._show_round)

        self.board = Board()
        self.transport = Transport("round", _SPEEDS)
        self.transport.moved.connect(self._redraw_soon)
        self.transport.wanted.connect(self._want)
        self.transport.play_changed.connect(self._follow_play)
        self.board.round_chosen.connect(self._go_to)
        self.board.heaviest.asked.connect(self.caption.setText)
        self.caption.setMinimumHeight(40)
        self.stage.addWidget(self.board, 1)
        self.stage.addWidget(self.caption_row)
        self.stage.addWidget(self.transport)
        self._build_controls()

    def _build_controls(self) -> None:
        self.controls = controls = TrainControls()
        self.data_note = label(role="faint", wrap=True)
        self.folder_buttons = {
            role: button(f"{role.capitalize()}…", "folder-outline", tip, partial(self._ask, role))
            for role, tip in zip(
                _ROLES,
                (
                    "Choose a folder of your own pictures, each cropped to one object.",
                    "Choose a folder of your own pictures that show no such object.",
                ),
                strict=True,
            )
        }
        self._folder_note = ElidedLabel(role="faint")
        tip = "Go back to the built-in faces."
        self.built_in_button = button("Built-in faces", "face-man-outline", tip, self.start)
        folders = row(*self.folder_buttons.values())
        self.add_section("Data", self.data_note, folders, self._folder_note, self.built_in_button)
        self.stage_table = StageTable()
        self.stage_table.round_chosen.connect(self._go_to)
        self.add_section("Method", *controls.main, self.stage_table)
        tip = "Run the model, as it stands at the round shown, on a picture or the camera."
        self.try_button = button("Try in Detect", "face-recognition", tip, self._try, primary=True)
        tip = "Save the model as it stands at the round shown, for facelab or OpenCV."
        self.save_button = button("Save…", "content-save-outline", tip, self._save)
        self.add_section("", row(self.try_button, self.save_button, stretch=(1,)))
        self.add_advanced(*controls.advanced)
        self.remember(*controls.main, *controls.advanced)
        for control in (*controls.main, *controls.advanced):
            control.changed.connect(self._restart)
        self._restart()

    def start(self) -> None:
        self._folders = {}
        self._load(built_in_dataset, built_in=True)

    def accepts(self, paths: Sequence[Path]) -> bool:
        return len(paths) <= 2 and all(path.is_dir() for path in paths)

    def ask_to_open(self) -> None:
        self._folders = {}
        if self._ask("crops"):
            self._ask("backgrounds")

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Two folders are crops and backgrounds, in that order. One fills whichever is missing."""
        missing = [role for role in _ROLES if role not in self._folders] or list(_ROLES)
        dropped = [role for role, each in self.folder_buttons.items() if each is self.drop_target]
        roles = _ROLES if len(paths) == 2 else (dropped or missing)[:1]
        self._choose(dict(zip(roles, paths, strict=True)))

    def _ask(self, role: str) -> bool:
        if folder := dialogs.ask_folder(self, f"Choose the folder of {role}"):
            self._choose({role: folder})
        return folder is not None

    def _choose(self, folders: dict[str, Path]) -> None:
        self._folders.update(folders)
        if len(self._folders) == len(_ROLES):
            paths = [self._folders[role] for role in _ROLES]
            self._load(partial(folder_dataset, paths[0], paths[1]), built_in=False)
            self.opened.emit(paths)
        else:
            self.banner.hide()
            self._show_folders()
            self._exporter.compute(partial(pictures_in, *folders.values()))

    def _load(self, read: Callable[[], Generator[Progress, None, Dataset]], built_in: bool) -> None:
        def job() -> Iterator[Progress | tuple[Dataset, bool]]:
            yield (yield from read()), built_in

        self.banner.hide()
        self.transport.set_playing(False)
        self._show_folders()
        self.activity.report("Reading")
        self._loader.submit(job)

    def _show_folders(self) -> None:
        names = [self._folders[r].name if r in self._folders else f"now choose {r}" for r in _ROLES]
        self._folder_note.setText(" + ".join(names))
        self._folder_note.setVisible(bool(self._folders))
        self.built_in_button.setVisible(bool(self._folders))

    def _receive(self, event: object) -> None:
        if isinstance(event, Progress):
            self.activity.report(event.activity, event.done, event.total)
        elif isinstance(event, Finished):
            self._use_detector(event.detector)
        elif isinstance(event, str):
            self.banner.confirm(event)
        elif isinstance(event, tuple):
            self._use_data(*event)
        elif event is None and (session := self.session):
            self.activity.end()
            self.transport.set_count(len(session.rounds), growing=session.result is None)
            self._redraw_soon()

    def _use_data(self, data: Dataset, built_in: bool) -> None:
        self._data, self._built_in = data, built_in
        self.data_note.setText(data.summary())
        self.board.show_data(data, of_faces=built_in)
        self._restart()
        if data.skipped:
            self.banner.say(f"Files skipped: {len(data.skipped):,}. The first: {data.skipped[0]}")

    def _restart(self) -> None:
        self.controls.show_relevant()
        self.stage_table.setVisible(self.controls.mode.value)
        self.try_button.setEnabled(False)
        self.save_button.setEnabled(False)
        if self._data is None:
            return
        self._trainer.cancel()
        folder = None if self._built_in else new_run_folder()
        self.session = Session(self._data, self.controls.settings(self._built_in), folder)
        self.stage_table.show_stages([])
        self.caption.setText("Preparing the samples for the first round…")
        self.transport.follow(0)
        self.transport.set_count(0, growing=True)

    def _want(self, position: int) -> None:
        if session := self.session:
            session.wanted = position + 1
            if not self._trainer.busy:
                self.activity.report("Training")
                self._trainer.submit(session.advance)

    def _carry_on(self) -> None:
        """Catch a request that came just as the worker was stopping."""
        session = self.session
        if session and self.transport.growing and session.wanted > len(session.rounds):
            self._want(session.wanted - 1)

    def _follow_play(self, playing: bool) -> None:
        if self.session and not playing:
            self.session.wanted = max(1, len(self.session.rounds))
        self._redraw_soon()

    def _give_up(self) -> None:
        self.transport.set_playing(False)
        self.transport.set_count(self.transport.count)
        self.caption.setText("Training stopped. Mend the data or change a setting to start again.")

    def _cancel(self) -> None:
        self.transport.set_playing(False)
        self.transport.follow(self.transport.position)
        for worker in (self._loader, self._trainer, self._exporter):
            worker.cancel()

    def _go_to(self, index: int) -> None:
        self.transport.set_playing(False)
        self.transport.seek(min(index, self.transport.count - 1))

    def _redraw_soon(self) -> None:
        if not self._redraw.isActive():
            # While rounds fly by, the processor is better spent on them than on drawing.
            flying = self.transport.playing and self.transport.position > 30
            self._redraw.start(120 if flying else 15)

    def _show_round(self) -> None:
        session, index = self.session, self.transport.position
        if not session or not self.transport.count:
            return
        rounds = session.rounds[: self.transport.count]
        self.board.show_round(rounds, index, session.settings.cascade)
        self.stage_table.show_stages(session.stages)
        self.try_button.setEnabled(True)
        self.save_button.setEnabled(True)
        self.caption.setText(self._sentence(session, index))

    def _sentence(self, session: Session, index: int) -> str:
        now = session.rounds[index]
        if session.result and index == len(session.rounds) - 1:
            kept = f" It is saved in {session.folder}." if session.folder else ""
            return f"Finished, with {index + 1:,} features. {session.result.reason}{kept}"
        if session.settings.cascade:
            text = (
                f"Stage {len(now.model.stages)}, feature {len(now.model.stages[-1].trees)}: the "
                f"stage keeps {now.hit_rate:.1%} of the crops and passes {now.false_alarm_rate:.0%}"
                f" of its negatives (target {session.settings.false_alarm_rate:.0%})."
            )
        else:
            text = (
                f"Round {index + 1} chose {kind_of(now.node.feature)}. Error: training "
                f"{now.training_error:.1%}, validation {now.validation_error:.1%}."
            )
        return text + " Press Play." * (len(session.rounds) == 1 and not self.transport.playing)

    def _with_detector(self, use: Callable[[NativeDetector], object]) -> None:
        if session := self.session:
            self._use_detector = use
            self.activity.report("Choosing the threshold")
            model = session.rounds[self.transport.position].model
            self._exporter.submit(partial(session.detector_at, model))

    def _try(self) -> None:
        self.transport.set_playing(False)
        name = f"Just trained, {self.transport.position + 1:,} features"
        self._with_detector(partial(self.try_requested.emit, name))

    def _save(self) -> None:
        kinds = {"facelab model": [".json"], "OpenCV cascade": [".xml"]}
        if path := dialogs.ask_save(self, "Save the model", "model", kinds):
            self._with_detector(partial(self._write, path))

    def _write(self, path: Path, detector: NativeDetector) -> None:
        def job() -> str:
            save_detector(path, detector)
            return f"Saved {path}"

        self._exporter.compute(job)
