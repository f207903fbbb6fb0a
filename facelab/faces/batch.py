"""Detection over many pictures and videos, as a stream of progress and results."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from facelab.arrays import Image
from facelab.cascade.detector import Detector, Search
from facelab.cascade.verified_detector import VerifiedDetector
from facelab.errors import InputError, describe
from facelab.faces.describing import Questions, described, steadied
from facelab.faces.marking import hidden, outlined
from facelab.faces.sources import Source
from facelab.faces.tables import FileResult, Row, csv_text, json_text, table_columns, table_row
from facelab.faces.tracking import Track, Tracker, untracked
from facelab.files import check_folder, check_writable, refuse_overwrite, write_text
from facelab.media.pictures import load_nonblank, picture_size, save_image
from facelab.media.recording import video_writer
from facelab.media.room import room_for
from facelab.media.video import Video, is_video
from facelab.threads import ordered_map

_KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".mp4")


@dataclass(frozen=True)
class Outputs:
    """Where results go. The last three are folders."""

    csv: Path | None = None
    json: Path | None = None
    annotated: Path | None = None
    hidden: Path | None = None
    crops: Path | None = None
    hiding_style: str = "blur"

    def copies(self, source: Source) -> list["Copy"]:
        folders = (self.annotated, "boxes", None), (self.hidden, "hidden", self.hiding_style)
        name = Path(source.name)
        stem, suffix = name.with_suffix(""), name.suffix
        if suffix.lower() not in _KEPT_SUFFIXES:
            stem, suffix = name, ".mp4" if is_video(name) else ".jpg"
        return [Copy(to / f"{stem}.{tag}{suffix}", style) for to, tag, style in folders if to]


@dataclass(frozen=True)
class Copy:
    """A picture or video to write, with its faces hidden in a style or else outlined."""

    path: Path
    hiding_style: str | None

    def marked(self, image: Image, tracks: Sequence[Track], video: bool) -> Image:
        if self.hiding_style:
            return hidden(image, tracks, self.hiding_style)
        return outlined(image, tracks, with_identities=video)


@dataclass(frozen=True)
class FrameDone:
    name: str
    done: int
    total: int  # 0 if the video does not say


@dataclass(frozen=True)
class Batch:
    detector: Detector
    search: Search
    sources: Sequence[Source]
    outputs: Outputs = field(default=Outputs())
    questions: Questions = field(default=Questions())

    @property
    def columns(self) -> list[str]:
        video = any(is_video(source.path) for source in self.sources)
        views = isinstance(self.detector, VerifiedDetector) and len(self.detector.views) > 1
        return table_columns(video, views, self.questions)

    def run(self) -> Generator[FileResult | FrameDone, None, None]:
        """Yield each file's result, in order. A file that fails has an `error`; the rest go on."""
        outputs = self.outputs
        tables = [path for path in (outputs.csv, outputs.json) if path]
        copies = [copy.path for source in self.sources for copy in outputs.copies(source)]
        earlier_crops = outputs.crops.rglob("*.face*.png") if outputs.crops else ()
        refuse_overwrite([*tables, *copies, *earlier_crops], (s.path for s in self.sources))
        check_writable(*tables)
        for folder in filter(None, (outputs.annotated, outputs.hidden, outputs.crops)):
            check_folder(folder)
        results = []
        for step in self._steps():
            if isinstance(step, FileResult):
                results.append(step)
            yield step
        if all(result.failed for result in results):
            return  # an earlier table is worth more than an empty one
        if outputs.csv:
            write_text(outputs.csv, csv_text(results, self.columns))
        if outputs.json:
            write_text(outputs.json, json_text(results))

    def _steps(self) -> Iterator[FileResult | FrameDone]:
        for videos, sources in groupby(self.sources, lambda source: is_video(source.path)):
            group = list(sources)
            if videos:
                for source in group:
                    yield from self.video(source, self.outputs.copies(source))
            else:
                # Threads share out the files; for a lone file they share out its scan instead.
                yield from ordered_map(self._picture, group)

    def _picture(self, source: Source) -> FileResult:
        try:
            # A pipe, such as standard input, can be read only once.
            with room_for(picture_size(source.path) if source.path.is_file() else (0, 0)):
                return FileResult(source.name, self._still(source))
        except (InputError, OSError, MemoryError) as error:
            return FileResult(source.name, error=_message(source, error))

    def _still(self, source: Source) -> tuple[Row, ...]:
        image = load_nonblank(source.path)
        tracks = described(image, untracked(self.detector.find(image, self.search)), self.questions)
        for copy in self.outputs.copies(source):
            save_image(_with_folder(copy.path), copy.marked(image, tracks, video=False))
        return tuple(self._record(source, image, tracks, None))

    def video(self, source: Source, copies: Sequence[Copy]) -> Iterator[FileResult | FrameDone]:
        rows: list[Row] = []
        tracks: list[Track] = []
        try:
            with ExitStack() as stack:
                video = stack.enter_context(closing(Video(source.path)))
                writers: list[Callable[[Image], None]] = [
                    stack.enter_context(video_writer(_with_folder(copy.path), video.rate))
                    for copy in copies
                ]
                tracker = Tracker.for_rate(video.rate)
                detected = ordered_map(
                    lambda frame: (frame, self.detector.find(frame.pixels, self.search)),
                    video.frames(),
                )
                for frame, found in detected:
                    tracks = steadied(
                        described(frame.pixels, tracker.update(found), self.questions), tracks
                    )
                    rows += self._record(source, frame.pixels, tracks, frame.number)
                    for copy, write in zip(copies, writers, strict=True):
                        write(copy.marked(frame.pixels, tracks, video=True))
                    yield FrameDone(source.name, frame.number + 1, video.length)
        except (InputError, OSError, MemoryError) as error:
            yield FileResult(source.name, tuple(rows), _message(source, error))
        else:
            yield FileResult(source.name, tuple(rows), video.damage)

    def _record(
        self, source: Source, image: Image, tracks: Sequence[Track], frame: int | None
    ) -> list[Row]:
        """The rows for the faces that were really seen, whose crops are saved if wanted."""
        rows = []
        for track in tracks:
            if track.missed:
                continue
            x, y, w, h = map(int, track.detected)
            rows.append(table_row(track, frame))
            if self.outputs.crops:
                place = "" if frame is None else f".frame{frame:06}"
                path = self.outputs.crops / f"{source.name}.face{track.identity}{place}.png"
                save_image(_with_folder(path), image[y : y + h, x : x + w])
        return rows


def _message(source: Source, error: Exception) -> str:
    """Among many files, even a fault of the search must say which it was."""
    cause = (
        "there is not enough memory for it" if isinstance(error, MemoryError) else describe(error)
    )
    return cause if str(source.path) in cause else f"{source.path}: {cause}"


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
