"""The two pictures, the sentence under them, and whatever the view on show adds."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facelab.gui.match.lenses.lens import Lens, linked_views
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.picture_view import PictureView


class Stage(QWidget):
    def __init__(self, lens: Lens, caption: QWidget) -> None:
        super().__init__()
        self.lens = lens
        self.views = linked_views("Left picture", "Right picture")
        for side, view in enumerate(self.views):
            view.overlay = partial(self._paint, side)
            view.hovered.connect(partial(self._hover, side))
            view.clicked.connect(partial(self._click, side))
            view.nudge = lambda *keys: self.lens.nudge(*keys)
        self._pictures = row(*self.views, spacing=8)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._pictures, 1)
        self._layout.addWidget(caption)
        self._on_show: list[QWidget] = [self._pictures]

    def look_through(self, lens: Lens) -> None:
        self.lens.leave()
        self.lens = lens
        for widget in self._on_show:
            widget.hide()
        top, inspector = lens.widgets
        if top and top.parent() is None:
            self._layout.insertWidget(0, top, 1)
        if inspector and inspector.parent() is None:
            self._layout.addWidget(inspector)
        self._on_show = [each for each in (top or self._pictures, inspector) if each]
        for widget in self._on_show:
            widget.show()

    def set_badges(self, badges: Sequence[str]) -> None:
        for view, badge in zip(self.views, badges, strict=False):
            view.badge = badge
            view.update()
        self.lens.show_badges(badges)

    def _paint(self, side: int, painter: QPainter, view: PictureView) -> None:
        if self.lens.scene:
            self.lens.paint(painter, view, self.lens.scene.pair, side)

    def _hover(self, side: int, point: QPointF | None) -> None:
        if self.lens.scene:
            xy = None if point is None else np.array(point.toTuple())
            self.lens.hover(self.views[side], self.lens.scene.pair, side, xy)

    def _click(self, side: int, point: QPointF) -> None:
        self.lens.click(side, np.array(point.toTuple()))
