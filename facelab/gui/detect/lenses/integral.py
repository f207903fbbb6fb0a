"""The integral image explorer: any rectangle's sum from four look-ups."""

from collections.abc import Callable
from functools import lru_cache, partial
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QLabel

from facelab.arrays import Ints
from facelab.cascade.features import KINDS, VIOLA_JONES, feature_filling
from facelab.cascade.integral import Lookup, integral_image, lookups
from facelab.cascade.model import Feature, Rect
from facelab.cascade.survey import Survey
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import ORANGE, SKY, YELLOW, faded, theme
from facelab.gui.widgets.basics import Card, column, label, row
from facelab.gui.widgets.box_drag import as_box, as_rect, grab_box, span_from
from facelab.gui.widgets.controls import Choice, Toggle
from facelab.gui.widgets.feature_art import draw_feature
from facelab.gui.widgets.painting import outline, pen, tag, to_qimage
from facelab.gui.widgets.picture_view import Drag, PictureView

_PLAIN = -1
_SHOWN_SIDE = 600


class _Study(NamedTuple):
    feature: Feature
    lookups: list[Lookup]
    table: QImage | None


@lru_cache(maxsize=1)
def _table(survey: Survey) -> Ints:
    return integral_image(survey.grey)


def _study(box: QRectF | None, kind: int, show_table: bool, survey: Survey) -> _Study:
    size = np.array(survey.grey.shape[::-1])
    wanted = as_box(box) if box else (*(0.35 * size), *(0.25 * size))
    extent = np.clip(np.rint(wanted[2:]), np.minimum(3, size), size)
    x, y, w, h = map(int, (*np.clip(np.rint(wanted[:2]), 0, size - extent), *extent))
    feature = None if kind == _PLAIN else feature_filling(kind, (x, y, w, h))
    feature = feature or Feature((Rect(x, y, w, h),))
    table, picture = _table(survey), None
    if show_table:
        skip = 1 + max(size) // _SHOWN_SIDE
        picture = to_qimage(
            (table[1::skip, 1::skip] * 255 // max(1, table[-1, -1])).astype(np.uint8)
        )
    return _Study(feature, lookups(table, feature), picture)


def _factor(factor: int) -> str:
    return f"{'+' if factor > 0 else '−'} {abs(factor) if abs(factor) > 1 else ''}"


class IntegralLens(Lens):
    title = "Integral image"
    tip = "Drag a rectangle or a feature, and see the few look-ups that give its sum."

    def __init__(self) -> None:
        super().__init__()
        self.now: _Study | None = None
        self._box: QRectF | None = None
        shapes = {"One rectangle": _PLAIN} | {KINDS[k].capitalize(): k for k in VIOLA_JONES}
        self.shape = Choice("Shape", "A plain rectangle, or a feature.", shapes, named=False)
        tip = "Show the table itself: it grows brighter towards the bottom right."
        self.show_table = Toggle("Show the integral image", tip)
        self.sum = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.sum.setMinimumWidth(200)
        self.sum.setAccessibleName("The look-ups and their sum")
        for control in (self.shape, self.show_table):
            control.changed.connect(self.changed)
        help_text = "Drag on the picture to draw, move or resize it. The right button pans."
        settings = Card(
            "Shape", column(self.shape, self.show_table, label(help_text, "faint", True))
        )
        settings.setFixedWidth(270)
        title = "Each look-up is the sum of all pixels above and to the left of its corner"
        self.inspector = row(Card(title, self.sum), settings, stretch=(1,), spacing=8)

    def study(self) -> Callable[[Survey], Any]:
        return partial(_study, self._box, self.shape.value, self.show_table.value)

    def show(self, finding: Finding, study: _Study) -> str:
        self.finding, self.now = finding, study
        named = list(zip(ascii_uppercase, study.lookups, strict=False))
        total = sum(lookup.factor * lookup.value for lookup in study.lookups)
        per_row = sum(lookup.y == study.lookups[0].y for lookup in study.lookups)
        cells = []
        for index, (name, lookup) in enumerate(named):
            colour = theme.colours.positive if lookup.factor > 0 else theme.colours.negative
            cells.append(
                "<tr>" * (index % per_row == 0)
                + f'<td><b style="color:{colour}"><i>{name}</i></b> = {lookup.value:,} &nbsp; </td>'
            )
        terms = " ".join(f"{_factor(lookup.factor)}<i>{name}</i>" for name, lookup in named)
        text = (
            f'<table cellspacing="3">{"".join(cells)}</table>'
            f'<p style="font-size:12pt">{terms.removeprefix("+ ")} = <b>{total:,}</b></p>'
        )
        self.fill_inspector(partial(self.sum.setText, text))
        _, _, width, height, _ = study.feature.rects[0]
        what = "sum of" if len(study.feature.rects) == 1 else "feature's value on"
        pixels = f"{width}×{height} = {width * height:,} pixels"
        return f"{len(named)} look-ups give the {what} {pixels}: {total:,}."

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if not (self.finding and self.now and view.picture):
            return
        feature, corners, table = self.now
        whole = view.transform.mapRect(view.picture.bounds)
        box = view.box_on_screen(feature.rects[0][:4])
        if table:
            painter.drawImage(whole, table)
        if len(feature.rects) == 1:
            painter.fillRect(box, faded(YELLOW, 0.25))
            outline(painter, box, YELLOW)
        else:
            draw_feature(painter, whole, view.picture.pixels.shape[1], feature)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # which is slow on dashes
        painter.setPen(pen(faded(YELLOW, 0.8), 1, dashed=True))
        for corner in (box.topLeft(), box.bottomRight()):
            painter.drawLine(corner, QPointF(whole.left(), corner.y()))
            painter.drawLine(corner, QPointF(corner.x(), whole.top()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for name, lookup in zip(ascii_uppercase, corners, strict=False):
            point = view.box_on_screen((lookup.x, lookup.y, 0, 0)).topLeft()
            text = _factor(lookup.factor).replace(" ", "") + name
            size = painter.fontMetrics().size(0, text)
            centred = point + QPointF(-size.width() / 2 - 5, size.height() / 2 + 1)
            tag(painter, centred, text, SKY if lookup.factor > 0 else ORANGE)

    def facts(self) -> dict[str, str]:
        if self.now is None:
            return {}
        whole = self.now.feature.rects[0]
        return {"look-ups": str(len(self.now.lookups)), "pixels": f"{whole.width * whole.height:,}"}

    def leave(self) -> None:
        super().leave()
        _table.cache_clear()  # eight bytes a pixel

    def _put(self, box: QRectF) -> None:
        self._box = box
        self.changed.emit()

    def _shown_box(self) -> QRectF:
        return as_rect(self.now.feature.rects[0][:4]) if self.now else QRectF()

    def grab(self, view: PictureView, point: QPointF) -> Drag | None:
        return grab_box(view, self._shown_box(), point, self._put) or span_from(point, self._put)

    def click(self, point: QPointF) -> bool:
        box = self._shown_box()
        box.moveCenter(point)
        self._put(box)
        return True

    def nudge(self, x: int, y: int, shift: bool) -> bool:
        box = self._box or self._shown_box()
        self._put(box.adjusted(0, 0, x, y) if shift else box.translated(x, y))
        return True
