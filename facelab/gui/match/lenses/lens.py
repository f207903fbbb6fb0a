"""What every view of the Match panel can do."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match.pipeline import Scene
from facelab.gui.widgets.controls import Control
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.pair import Pair

PLOT_HEIGHT = 190


class Lens(QObject):
    title: str
    tip: str
    about_pictures = True

    changed = Signal()  # `study` would now give something else
    refreshed = Signal()  # the same study is to be described and painted again

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.settings: QWidget | None = None
        """Controls that stand beside the pictures in this view only."""
        self.remembered: tuple[Control, ...] = ()

    @cached_property
    def widgets(self) -> tuple[QWidget | None, QWidget | None]:
        """Built on first use, since plots would delay the window."""
        return self.build()

    def build(self) -> tuple[QWidget | None, QWidget | None]:
        """What stands in for the two pictures, and what goes under the sentence."""
        return None, None

    def title_for(self, model: str) -> str:
        return self.title

    def study(self) -> Callable[[Scene], Any]:
        """The work to do off the GUI thread, with this view's present settings bound to it."""
        return lambda _: None

    def take(self, scene: Scene, study: Any) -> None:
        self.scene = scene

    def describe(self, pair: Pair) -> str:
        """Bring the widgets up to date, and return the sentence under the pictures."""
        raise NotImplementedError

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        pass

    def hover(self, view: PictureView, pair: Pair, side: int, xy: Floats | None) -> None:
        pass

    def click(self, side: int, xy: Floats) -> None:
        pass

    def nudge(self, x: int, y: int, shift: bool) -> bool:
        return False

    def show_badges(self, badges: Sequence[str]) -> None:
        """For a view that shows the pictures in widgets of its own."""

    def forget_clicks(self) -> None:
        """The pictures that were clicked on are gone."""

    def leave(self) -> None:
        self.scene = None


def linked_views(left: str, right: str) -> tuple[PictureView, PictureView]:
    """Two views that zoom and pan together."""
    views = PictureView(left), PictureView(right)
    for view, other in (views, views[::-1]):
        view.view_changed.connect(partial(other.look_like, view))
    return views


def without_geometry(pair: Pair) -> str:
    return f"{pair.summary()}. This view needs a geometry."
