"""Snapshots, recordings and whole videos, saved as the Detect panel shows them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from PySide6.QtCore import QObject

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.faces.batch import Batch, Copy, FrameDone
from facelab.faces.marking import MISS_WARNING, outlined
from facelab.faces.sources import Source
from facelab.files import check_writable, refuse_overwrite
from facelab.gui import dialogs
from facelab.gui.detect.pipeline import Result
from facelab.gui.panel import Panel
from facelab.gui.theme import set_icon
from facelab.gui.widgets.basics import button
from facelab.media.pictures import save_image
from facelab.media.recording import WRITABLE_VIDEO_SUFFIXES, video_writer

_VIDEO_KINDS = {"Video": WRITABLE_VIDEO_SUFFIXES}
_MOST_WAITING = 8  # frames; beyond that the encoder is too slow, and the recording skips some
_LONGEST_GAP = 1.0  # seconds; a pause is not recorded


def _as_shown(result: Result) -> Image:
    finding = result.findings[0]
    if result.request.hiding_style:
        return finding.picture.pixels
    return outlined(finding.picture.pixels, finding.tracks, result.shot.origin.rate > 0)


def _spare_input(path: Path, result: Result) -> None:
    source = result.shot.origin.source
    refuse_overwrite([path], [source] if isinstance(source, Path) else [])


def _saved(path: Path, result: Result) -> str:
    return f"Saved {path}." + f" {MISS_WARNING}" * bool(result.request.hiding_style)


class Saving(QObject):
    """Nothing is written until the user has named a file for it."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._panel = panel
        self._result: Result | None = None
        self._recording: SimpleQueue[Result | None] | None = None
        self._stills, self._videos, self._recorder = (panel.worker() for _ in range(3))
        for worker in (self._stills, self._videos, self._recorder):
            worker.produced.connect(self._report)
        self._videos.finished.connect(self._offer)
        self._recorder.failed.connect(self.stop_recording)
        tip = "Save this frame as it is shown, with its boxes or with its faces hidden."
        self.snapshot_button = button("Snapshot…", "camera-outline", tip, self._snapshot)
        tip = "Record the frames as they are shown, without sound."
        self.record_button = button("Record…", "record-circle-outline", tip, self._toggle_recording)
        tip = "Save every frame of this video, with its boxes or with its faces hidden. No sound."
        self.video_button = button("Whole video…", "movie-outline", tip, self._toggle_video)
        self._offer()

    def take(self, result: Result) -> None:
        last, self._result = self._result, result
        if not last or last.shot.origin is not result.shot.origin:
            self.stop_recording()
        if self._recording and self._recording.qsize() < _MOST_WAITING:
            self._recording.put(result)

    def _offer(self) -> None:
        origin = self._result and self._result.shot.origin
        self.snapshot_button.setEnabled(bool(origin))
        self.record_button.setEnabled(bool(origin and origin.rate))
        self.record_button.setText("Stop recording" if self._recording else "Record…")
        set_icon(self.record_button, "stop" if self._recording else "record-circle-outline")
        self.video_button.setEnabled(bool(origin and origin.video_file) or self._videos.busy)
        self.video_button.setText("Cancel" if self._videos.busy else "Whole video…")

    @property
    def recording(self) -> bool:
        return self._recording is not None

    def _name(self, result: Result) -> str:
        kind = "hidden" if result.request.hiding_style else "boxes"
        return f"{Path(result.shot.origin.name.replace('/', ' ')).stem} {kind}".replace(".", " ")

    def _report(self, event: object) -> None:
        if isinstance(event, FrameDone):
            self.video_button.setText(f"Cancel ({event.done / max(event.total, event.done):.0%})")
        else:
            self._panel.banner.confirm(str(event))

    def _snapshot(self) -> None:
        result = self._result  # the moment of the click, not of closing the dialog
        kinds = {"PNG picture": [".png"], "JPEG picture": [".jpg", ".jpeg"]}
        if result and (path := dialogs.ask_save(self._panel, "Save", self._name(result), kinds)):

            def save() -> str:
                _spare_input(path, result)
                save_image(path, _as_shown(result))
                return _saved(path, result)

            self._stills.compute(save, interrupt=False)

    def _toggle_recording(self) -> None:
        if self._recording:
            self.stop_recording()
        elif (result := self._result) and (
            path := dialogs.ask_save(self._panel, "Record to", self._name(result), _VIDEO_KINDS)
        ):
            self._recording = SimpleQueue()
            self._recording.put(self._result)
            self._recorder.compute(partial(_record, path, self._recording), interrupt=False)
            self._offer()

    def stop_recording(self) -> None:
        if self._recording:
            self._recording.put(None)
            self._recording = None
        self._offer()

    def _toggle_video(self) -> None:
        if self._videos.busy:
            self._videos.cancel()
        elif (result := self._result) and (
            path := dialogs.ask_save(self._panel, "Save", self._name(result), _VIDEO_KINDS)
        ):
            self._videos.submit(partial(_whole_video, path, result))
        self._offer()


def _record(path: Path, queue: SimpleQueue[Result | None]) -> str:
    """Repeats a frame for as long as it was shown, so that the recording keeps real time."""
    shown = queue.get()
    assert shown is not None
    _spare_input(path, shown)
    rate, owed = shown.shot.origin.rate, 0.5
    with video_writer(path, rate) as append:
        while following := queue.get():
            owed += rate * min(_LONGEST_GAP, following.shot.frame.time - shown.shot.frame.time)
            while owed >= 1:
                append(_as_shown(shown))
                owed -= 1
            shown = following
        append(_as_shown(shown))
    return _saved(path, shown)


def _whole_video(path: Path, result: Result) -> Iterator[FrameDone | str]:
    origin, survey = result.shot.origin, result.findings[0].survey
    assert origin.video_file is not None
    _spare_input(path, result)
    check_writable(path)
    batch = Batch(
        survey.detector,
        survey.search,
        [],
        questions=result.request.questions_for(result.findings[0].model),
    )
    copy = Copy(path, result.request.hiding_style)
    for step in batch.video(Source(origin.video_file, origin.name), [copy]):
        if isinstance(step, FrameDone):
            yield step
        elif step.error:
            raise InputError(step.error)
    yield _saved(path, result)
