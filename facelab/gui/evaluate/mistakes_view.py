"""The galleries of misses and false alarms, beside the whole picture of the one that is chosen."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHBoxLayout, QWidget

from facelab.errors import InputError
from facelab.gui.evaluate.gallery import Gallery, Thumbnail, thumbnails
from facelab.gui.evaluate.marks import KEY, draw_judged
from facelab.gui.jobs import Worker
from facelab.gui.widgets.basics import Card, ElidedLabel, column
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView
from facelab.media.pictures import load_image
from facelab.training.data.labels import Mistake
from facelab.training.evaluation.curve import Counts
from facelab.training.evaluation.result import Evaluation, Scored


class MistakesView(QWidget):
    def __init__(self, cutter: Worker, reader: Worker) -> None:
        super().__init__()
        self._cutter, self._reader = cutter, reader
        self._result: Evaluation | None = None
        self._threshold = 0.0
        self._path: Path | None = None
        self._chosen: Mistake | None = None
        self.misses = Gallery(
            "Misses",
            "Objects that were not found, each over the threshold that would find it, or 'never'.",
        )
        self.false_alarms = Gallery(
            "False alarms", "Detections that fit no label, or a label already found, with scores."
        )
        self._galleries = self.misses, self.false_alarms
        self.view = PictureView("Picture")
        self.view.overlay = self._paint
        self.card = Card("Picture", self.view, ElidedLabel(KEY, "faint"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(column(*self._galleries, spacing=8), 1)
        layout.addWidget(self.card, 1)
        for gallery in self._galleries:
            gallery.chosen.connect(partial(self._choose, gallery))
        cutter.produced.connect(self._take_thumbnail)
        reader.produced.connect(self._take_picture)

    def show_result(self, result: Evaluation | None, threshold: float) -> None:
        """A new result opens on its worst mistake."""
        self._result, self._path, self.view.picture = result, None, None
        self._cutter.cancel()
        self._reader.cancel()
        self.card.heading.setText("Picture")
        self.view.update()
        self.misses.fill(result.hardest_objects if result else ())
        self.false_alarms.fill(result.surest_false_alarms if result else ())
        if not result:
            return
        self.show_counts(result.counts(threshold))
        tiles = [(g, row, e.mistake) for g in self._galleries for row, e in enumerate(g.worst)]
        tiles.sort(key=lambda tile: (tile[1] >= tile[0].shown, tile[1]))
        self._cutter.submit(partial(thumbnails, tiles))
        if gallery := next((g for g in self._galleries if g.shown), None):
            gallery.tiles.setCurrentRow(0)
        else:
            self._open(result.hardest_objects[0].mistake.picture, None)

    def preview(self, path: Path) -> None:
        """A picture to look at until there is a result."""

        def read() -> Iterator[tuple[Path, None, Picture]]:
            with suppress(InputError):  # the evaluation names unreadable pictures
                yield path, None, Picture.of(load_image(path))

        self._reader.submit(read)

    def show_counts(self, counts: Counts) -> None:
        self._threshold = counts.threshold
        self.misses.show_first(counts.misses)
        self.false_alarms.show_first(counts.false_alarms)
        self.view.update()

    def _choose(self, source: Gallery, scored: Scored) -> None:
        for gallery in self._galleries:
            if gallery is not source:
                gallery.tiles.clearSelection()
        self._open(scored.mistake.picture, scored.mistake)

    def _open(self, path: Path, chosen: Mistake | None) -> None:
        self._reader.compute(lambda: (path, chosen, Picture.of(load_image(path))))

    def _take_thumbnail(self, thumbnail: Thumbnail) -> None:
        thumbnail.gallery.set_thumbnail(thumbnail.row, thumbnail.image)

    def _take_picture(self, read: tuple[Path, Mistake | None, Picture]) -> None:
        self._path, self._chosen, picture = read
        self.card.heading.setText(self._path.name)
        self.view.show_picture(picture)
        self.view.fit()

    def _paint(self, painter: QPainter, view: PictureView) -> None:
        if self._result and self._path:
            judged = self._result.pictures[self._path]
            draw_judged(painter, view, judged, self._threshold, self._chosen)
