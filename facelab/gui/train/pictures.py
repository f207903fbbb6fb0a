"""The round's feature on the mean face, the samples that weigh most, and those just mined."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from facelab.arrays import Image
from facelab.cascade.model import Feature
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.feature_art import draw_feature, draw_window, fitted
from facelab.gui.widgets.painting import pen, to_qimage
from facelab.gui.widgets.tile_list import say_why_empty
from facelab.media.pixels import stretched
from facelab.training.report import HEAVIEST, Heaviest


class FeatureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.backdrop = QImage()
        self.feature: Feature | None = None
        self.lbp = False
        self.setMinimumSize(80, 80)
        tip = "The feature's value is the sum under white less the sum under black."
        explain(self, "The chosen feature, over the mean of the crops", tip)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.backdrop.isNull():
            return
        window = self.backdrop.width(), self.backdrop.height()
        box = fitted(window, QRectF(self.rect()).adjusted(2, 2, -2, -2))
        with QPainter(self) as painter:
            draw_window(painter, box, self.backdrop)
            if self.feature:
                draw_feature(painter, box, window[0], self.feature, self.lbp)


class HeaviestView(QWidget):
    """Thumbnails of each class's heaviest samples. Pointing at one says why it is heavy."""

    asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[tuple[str, str, Heaviest]] = []  # name, colour, samples
        self.setMinimumSize(120, 110)
        explain(self, "The heaviest samples", "The next feature must get these right. Click one.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._current = -1  # among the samples of both groups

    def _layout(self) -> list[tuple[QRectF, list[QRectF]]]:
        """For each group, the place of its name and of its thumbnails."""
        half, line = self.height() / 2, self.fontMetrics().height() + 1
        places = []
        for index, (_, _, heaviest) in enumerate(self.groups):
            height, width = heaviest.windows.shape[1:]
            columns = HEAVIEST // 2
            scale = min(self.width() / columns / width, (half - line - 2) / 2 / height)
            w, h, top = width * scale, height * scale, index * half
            cells = [
                QRectF(k % columns * w, top + line + k // columns * h, w - 2, h - 2)
                for k in range(len(heaviest.windows))
            ]
            places.append((QRectF(0, top, self.width(), line), cells))
        return places

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for (name, colour, heaviest), (title, cells) in zip(
                self.groups, self._layout(), strict=True
            ):
                painter.setPen(QColor(getattr(theme.colours, colour)))
                text = f"{name}, up to {heaviest.weights.max():,.1f}× mean"
                painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, text)
                for cell, window in zip(cells, heaviest.windows, strict=True):
                    draw_window(painter, cell, to_qimage(stretched(window)))
            if self.hasFocus() and (cells := self._cells()):
                painter.setPen(pen(theme.colours.accent, 2.5))
                painter.drawRect(cells[max(0, self._current) % len(cells)])

    def _cells(self) -> list[QRectF]:
        return [cell for _, cells in self._layout() for cell in cells]

    def _stories(self) -> list[str]:
        return [
            f"This sample weighs {weight:,.1f} times the mean, because the vote on it so far is "
            f"{score:+.2f}: "
            + (
                "right, but not by much."
                if (score >= 0) == (colour == "positive")
                else "the wrong sign."
            )
            for _, colour, heaviest in self.groups
            for weight, score in zip(heaviest.weights, heaviest.scores, strict=True)
        ]

    def _story(self, point: QPointF) -> str:
        pairs = zip(self._cells(), self._stories(), strict=True)
        return next((story for cell, story in pairs if cell.contains(point)), "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if story := self._story(event.position()):
            self.asked.emit(story)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if by and (stories := self._stories()):
            self._current = (self._current + by) % len(stories)
            self.asked.emit(stories[self._current])
            self.update()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (story := self._story(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), f"<p>{story}</p>", self)
            return True
        return super().event(event)


class MinedView(QWidget):
    """The background windows that fooled the cascade most recently."""

    def __init__(self) -> None:
        super().__init__()
        self.windows: Sequence[Image] = ()
        self.setMinimumHeight(58)
        tip = "Background windows that pass every stage so far. The next stage learns from them."
        explain(self, "Hard negatives", tip)

    def show_windows(self, windows: Sequence[Image]) -> None:
        self.windows = windows
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self.windows):
            say_why_empty(self, "None before stage 2")
            return
        with QPainter(self) as painter:
            height = self.height() / 2
            width = height * self.windows[0].shape[1] / self.windows[0].shape[0]
            columns = max(1, int(self.width() / width))
            for k, window in enumerate(self.windows[: 2 * columns]):
                cell = QRectF(k % columns * width, k // columns * height, width - 2, height - 2)
                draw_window(painter, cell, to_qimage(stretched(window)))
