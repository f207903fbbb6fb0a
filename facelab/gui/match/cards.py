"""The cards under the pictures: each step, the match under the pointer, and advice."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from facelab.arrays import Floats
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import Card, ElidedLabel, button, label, row
from facelab.gui.widgets.controls import Toggle
from facelab.gui.widgets.feature_art import draw_window
from facelab.gui.widgets.painting import draw_brackets, to_qimage
from facelab.twoview.pair import Pair


class StepCard(QFrame):
    """A step's switch, its count and its time."""

    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.layer = Toggle(title, tip, on=True)
        self.layer.box.setStyleSheet("font-weight: 600")
        self.count = QLabel(textFormat=Qt.TextFormat.RichText)
        self.count.setProperty("role", "caption")
        self.count.setMinimumWidth(120)
        self.time = ElidedLabel(role="faint")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 10, 6)
        layout.setSpacing(2)
        for widget in (self.layer, self.count, self.time):
            layout.addWidget(widget, widget is self.count)


def fill_steps(cards: tuple[StepCard, StepCard, StepCard], pair: Pair) -> None:
    colours, inliers = theme.colours, int(pair.fit.inliers.sum())
    guided = int(np.sum(pair.guided))
    counts = (
        f"<b>{len(pair.corners1):,}</b> left<br><b>{len(pair.corners2):,}</b> right",
        f"<b>{len(pair.matches):,}</b> matches<br>"
        + (f"<b>{guided:,}</b> guided" if guided else "all mutual"),
        f'<span style="color:{colours.positive}">●</span> <b>{inliers:,}</b> inliers<br>'
        f'<span style="color:{colours.negative}">✕</span> <b>{len(pair.matches) - inliers:,}</b>'
        " outliers",
    )
    notes = "", "", f", {pair.fit.trials:,} trials"
    times = (pair.seconds[step] for step in ("corners", "matches", "ransac"))
    for card, count, seconds, note in zip(cards, counts, times, notes, strict=True):
        card.count.setText(count)
        card.time.setText(f"{1000 * seconds:.1f} ms{note}")


class Patches(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.images: list[QImage] = []
        self.setFixedSize(182, 88)
        self.setAccessibleName("The two patches")

    def show_patches(self, *patches: Floats) -> None:
        self.images = [to_qimage(np.rint(patch).astype(np.uint8)) for patch in patches]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index, image in enumerate(self.images):
                draw_window(painter, QRectF(94 * index, 0, 88, 88), image, smooth=False)


class PatchCard(Card):
    def __init__(self) -> None:
        self.patches, self.verdict = Patches(), label()
        self.verdict.setMinimumWidth(118)
        super().__init__("", row(self.patches, self.verdict, stretch=(0, 1), spacing=10))

    def show_match(self, pair: Pair, match: int | None) -> None:
        """Without a match, the one that correlates best stands in."""
        self.patches.show_patches()
        if not len(pair.matches):
            self.heading.setText("Patches")
            self.verdict.setText("No matches")
            return
        hovered = match is not None
        match = int(np.argmax(pair.matches.scores)) if match is None else match
        self.heading.setText("This match's patches" if hovered else "Best match (hover for others)")
        self.patches.show_patches(*pair.patches(match))
        lines = [f"Correlation {pair.matches.scores[match]:.3f}"]
        if pair.fit.matrix is not None:
            lines.append("Inlier" if pair.fit.inliers[match] else "Outlier")
            lines.append(f"Off by {pair.fit.residuals[match]:.2f} px")
        self.verdict.setText("\n".join(lines))


class MatrixLabel(QLabel):
    """Three rows of numbers between brackets, which can be selected and copied."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAccessibleName("The matrix")
        self.setContentsMargins(7, 2, 7, 2)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self._found = False

    def show_matrix(self, matrix: Floats | None) -> None:
        self._found = matrix is not None
        lines = [] if matrix is None else [" ".join(f"{v:9.2e}" for v in line) for line in matrix]
        self.setText("\n".join(lines) or "none found\n\n")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._found:
            with QPainter(self) as painter:
                painter.setPen(QColor(theme.colours.text))
                draw_brackets(painter, QRectF(self.rect()).adjusted(0.5, 0.5, -1.5, -1.5))


class Advice(QFrame):
    """Why plain correlation failed, with the way out; or what is special about the geometry."""

    def __init__(self, go_invariant: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setProperty("role", "news")
        self.text = label(wrap=True)
        tip = "Match again, on patches that are normalised for scale and orientation."
        self.offer = button("Try invariant patches", "rotate-right", tip, go_invariant, True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 6, 5)
        layout.addWidget(self.text, 1)
        layout.addWidget(self.offer)
        self.hide()

    def show_pair(self, pair: Pair) -> None:
        sentences = [each.rstrip(".") for each in (pair.advice, pair.fit.note) if each]
        self.text.setText(" ".join(f"{each[0].upper()}{each[1:]}." for each in sentences))
        self.offer.setVisible(bool(pair.advice) and not pair.settings.invariant)
        self.setVisible(bool(sentences))
