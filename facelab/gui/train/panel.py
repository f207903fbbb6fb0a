"""The Train panel."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal

from facelab.gui import dialogs
from facelab.gui.panel import Panel
from facelab.gui.train import keeping, wording
from facelab.gui.train.board import Board
from facelab.gui.train.controls import TrainControls
from facelab.gui.train.data_choice import DataChoice
from facelab.gui.train.handing_on import HandingOn
from facelab.gui.train.preparing import Preparing
from facelab.gui.train.session import Session, runs_folder
from facelab.gui.train.stage_table import StageTable
from facelab.gui.widgets.basics import ElidedLabel, button, row
from facelab.gui.widgets.transport import Speed, Transport
from facelab.gui.widgets.words import COMPILING
from facelab.training.attribute_run import AttributeRun
from facelab.training.data.source import DataSource
from facelab.training.run import Run
from facelab.training.run_folder import RUN_FILE, holds_run
from facelab.training.steps import Mining, Progress

_SPEEDS: dict[str, Speed] = {
    "Speeding up": lambda position: max(2.5, position / 2),
    "1 per second": 1,
    "3 per second": 3,
    "10 per second": 10,
    "Fastest": 2000,
}


class TrainPanel(Panel):
    title, icon = "Train", "school-outline"
    summary = "Watch boosting choose features."

    try_requested = Signal(str, object, object)  # a name, a detector, perhaps a picture for it
    evaluation_requested = Signal(str, object, object)  # and the DataSource, if not built in

    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self._play_when_ready = False
        self.controls, self.choice = TrainControls(self), DataChoice()
        self._preparing = Preparing(self, self.controls, self.choice)
        self._preparing.began.connect(self._begin_loading)
        self._preparing.ready.connect(self._use_run)
        self._trainer, self._handing_on = self.worker(), HandingOn(self)
        self._trainer.produced.connect(self._receive)
        self._trainer.finished.connect(self._end_activity)
        self._trainer.finished.connect(self._carry_on)
        self._trainer.failed.connect(self._give_up)
        self.activity.cancelled.connect(self._cancel)
        self._redraw = QTimer(self, singleShot=True)
        self._redraw.timeout.connect(self._show_round)
        # After the board's first painting, which a busy worker would slow to a stall.
        self._first_load = QTimer(self, singleShot=True, interval=60)
        self._first_load.timeout.connect(lambda: self.choice.choose(self.choice.source))
        self._preparing.began.connect(self._first_load.stop)
        self._build_stage()
        self._build_controls()

    def _build_stage(self) -> None:
        self.board, self.transport = Board(), Transport("round", _SPEEDS)
        self.transport.moved.connect(self._redraw_soon)
        self.transport.wanted.connect(self._want)
        self.transport.play_changed.connect(self._follow_play)
        self.board.round_chosen.connect(self._go_to)
        self.board.heaviest.asked.connect(self.caption.setText)
        tip = "End here, and keep a usable model of what is trained. It can be carried on later."
        self.stop_button = button("Stop", "stop", tip, self._stop)
        self.caption.setMinimumHeight(40)
        self.stage.addWidget(self.board, 1)
        self.stage.addWidget(self.caption_row)
        self.stage.addWidget(row(self.transport, self.stop_button, stretch=(1,)))

    def _build_controls(self) -> None:
        self.stage_table = StageTable()
        self.time_note, self.mining_note = ElidedLabel(role="faint"), ElidedLabel(role="faint")
        self.add_section("", self.choice)
        self.add_section(
            "Method",
            *self.controls.presets,
            self.controls.biased,
            self.time_note,
            self.stage_table,
            self.mining_note,
        )
        self.add_section("", self._handing_on.buttons)
        self.add_advanced(*self.controls.fields.values())
        self.remember(*self.controls.presets)
        self.controls.show_preset()
        self.choice.use_for(self.controls.attribute)
        self.choice.run_wanted.connect(self._ask_run)
        self.stage_table.round_chosen.connect(self._go_to)
        self._offer()

    def start(self) -> None:
        self._first_load.start()

    def reset(self) -> None:
        super().reset()
        self.controls.show_preset()
        self._preparing.restart()

    def accepts(self, paths: Sequence[Path]) -> bool:
        lists = ".vec", ".txt", ".dat", ".csv"
        return all(p.is_dir() or p.name == RUN_FILE or p.suffix.lower() in lists for p in paths)

    def ask_to_open(self) -> None:
        self.choice.ask(0)

    def _ask_run(self) -> None:
        if folder := dialogs.ask_folder(self, "Choose a run's folder", runs_folder()):
            self._preparing.open_run(folder)

    def open_paths(self, paths: Sequence[Path]) -> None:
        if paths[0].name == RUN_FILE or holds_run(paths[0]):
            self._preparing.open_run(paths[0] if paths[0].is_dir() else paths[0].parent)
        else:
            self.choice.take(paths, self.drop_target)

    def inputs(self) -> dict[str, Any]:
        return keeping.source_entry(self.choice.source)

    def restore(self, inputs: Mapping[str, Any]) -> None:
        self.choice.choose(keeping.source_from(inputs))

    def input_files(self) -> list[Path]:
        source = self.choice.source
        return [*source.positives, *source.negatives, *source.mistakes] if source else []

    def facts(self) -> dict[str, str]:
        if self.session and self.transport.count:
            return keeping.facts_of(self.session.run, self.transport.position)
        return {}

    @property
    def busy(self) -> bool:
        return super().busy or self._redraw.isActive() or self._first_load.isActive()

    def use_source(self, source: DataSource) -> None:
        if self.controls.attribute:
            self.controls.mode.set_value("cascade")
        self.choice.choose(source)

    def learn_from(self, mistakes: Path) -> None:
        """Train again at once, on the same data and these mistakes."""
        if (source := self.choice.source) and not self.controls.attribute:
            self.choice.choose(replace(source, mistakes=(*source.mistakes, mistakes)))
            self._play_when_ready = True
        else:
            self.choice.waiting_mistakes = (mistakes,)
            self.banner.say("Choose the objects to learn from. The mistakes will be added to them.")

    def _begin_loading(self) -> None:
        self._play_when_ready = False
        self.banner.hide()
        self.transport.set_playing(False)
        if self.session is None:
            self.caption.setText("Reading the pictures…")

    def _end_activity(self) -> None:
        if not (self._preparing.tasks.busy or self._handing_on.tasks.busy):
            self.activity.end()

    def _receive(self, event: Progress | None) -> None:
        if isinstance(event, Progress):
            self.activity.report(event.activity, event.done, event.total)
            if isinstance(event, Mining) and event.latest and self.transport.count:
                self.board.mined.show_windows(event.latest)
                self.mining_note.setText(event.activity)
        elif session := self.session:
            self._end_activity()
            self.transport.set_count(len(session.run.rounds), session.run.reason is None)
            if session.stopped:
                self.transport.follow(self.transport.count - 1)
            self._redraw_soon()

    def _use_run(self, run: Run | AttributeRun) -> None:
        self._trainer.cancel()
        earlier, self.session = self.session, Session(run)
        self.session.earlier = earlier
        same_data = earlier and earlier.run.summary == run.summary  # so its warnings are known
        if (
            earlier
            and (news := wording.kept_note(earlier.run, run))
            and (same_data or not self.banner.message)
        ):
            self.banner.confirm(news)
        self.choice.summary.setText(run.summary)
        self.board.show_data(run.mean_object, wording.class_names(run))
        self.stage_table.show_stages([])
        self.mining_note.setText("")
        self.caption.setText("Preparing the first round…" + f" {COMPILING}" * (earlier is None))
        self.transport.follow(0)
        self.transport.set_count(len(run.rounds), growing=run.reason is None)
        self.transport.set_playing(self.transport.playing or self._play_when_ready)
        self._play_when_ready = False
        self._offer()
        self._redraw_soon()

    def _want(self, position: int) -> None:
        if session := self.session:
            session.wanted, session.stopped = position + 1, False
            if not self._trainer.busy:
                self.activity.report("Training")
                self._trainer.submit(session.advance)

    def _carry_on(self) -> None:
        """Catch a request that came just as the worker was stopping."""
        session = self.session
        if session and self.transport.growing and session.wanted > len(session.run.rounds):
            self._want(session.wanted - 1)

    def _follow_play(self, playing: bool) -> None:
        if self.session and not playing:
            self.session.wanted = max(1, len(self.session.run.rounds))
        self._redraw_soon()

    def _stop(self) -> None:
        if session := self.session:
            self._cancel()
            self.activity.report("Saving the model")
            self._trainer.submit(session.stop)

    def _give_up(self) -> None:
        self.transport.set_playing(False)
        self.transport.set_count(self.transport.count)
        self.caption.setText(wording.after_failure(self.session))

    def _cancel(self) -> None:
        self.transport.set_playing(False)
        self.transport.follow(self.transport.position)
        self._follow_play(False)
        self._trainer.cancel()
        if not self.transport.count:
            next_step = "Press Play to go on." if self.session else "Choose what to learn from."
            self.caption.setText(f"Cancelled. {next_step}")

    def _go_to(self, index: int) -> None:
        self.transport.set_playing(False)
        self.transport.seek(min(index, self.transport.count - 1))

    def _redraw_soon(self) -> None:
        if not self._redraw.isActive():
            # While rounds fly by, the processor is better spent on them than on drawing.
            flying = self.transport.playing and self.transport.position > 30
            self._redraw.start(120 if flying else 15)

    def _offer(self) -> None:
        cascade = self.session.run.settings.cascade if self.session else True
        for widget in (self.stage_table, self.mining_note, self.board.mined_card):
            widget.setVisible(cascade)
        attribute = bool(self.session and isinstance(self.session.run, AttributeRun))
        self.board.confusion_card.setVisible(attribute)
        self._handing_on.test_button.setEnabled(not attribute)
        self._handing_on.buttons.setEnabled(self.transport.count > 0)
        self.stop_button.setEnabled(self.transport.count > 0 and self.transport.growing)

    def _show_round(self) -> None:
        session, index = self.session, self.transport.position
        if not session or not self.transport.count:
            return
        run = session.run
        self.board.show_round(run.rounds[: self.transport.count], index)
        if not self.stage_table.topLevelItemCount() and (warning := wording.poor_start(run)):
            self.banner.say(warning)
        self.stage_table.show_stages(run.stages)
        finished = run.stages[: len(run.rounds[index].model.stages) - 1]
        self.board.mined.show_windows(list(finished[-1].mined) if finished else [])
        if isinstance(run, AttributeRun):
            self.board.confusion.show_counts(run.faces.answers, run.confusion(index))
        self.time_note.setText(wording.time_note(session))
        self.caption.setText(wording.sentence(session, index, self.transport.playing))
        self._offer()

    def shut_down(self) -> None:
        super().shut_down()
        if self.session:
            self.session.close()
