"""The false matches that the user adds, shared by the views that show their effect."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPainter

from facelab.arrays import Floats
from facelab.gui.match import marks
from facelab.gui.theme import PINK
from facelab.gui.widgets.basics import column, icon_button, label, row
from facelab.gui.widgets.controls import Slider, round_numbers
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.false_matches import Additions

MOST_ADDED = 500


class Adder(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.count = Slider(
            "False matches",
            "How many matches between random places to add.",
            [*range(10), *round_numbers(10, MOST_ADDED)],
            0,
        )
        self._placed: tuple[tuple[float, ...], ...] = ()
        self._ends: dict[int, Floats] = {}  # of the match being placed
        self._hint = label(role="faint", wrap=True)
        clear = icon_button("Remove false matches", "eraser", "Remove all of them.", self.clear)
        self.widget = column(self.count, row(self._hint, clear, stretch=(1,)), spacing=2)
        self.count.changed.connect(self.changed)
        self._announce()

    @property
    def additions(self) -> Additions:
        return Additions(self.count.value, self._placed)

    def click(self, side: int, xy: Floats) -> None:
        self._ends[side] = xy
        if len(self._ends) == 2:
            self._placed += ((*self._ends.pop(0), *self._ends.pop(1)),)
        self._announce()

    def forget_clicks(self) -> None:
        if self._placed or self._ends:
            self._placed, self._ends = (), {}
            self._announce()

    def clear(self) -> None:
        self.count.set_value(0)
        self.forget_clicks()

    def paint(self, painter: QPainter, view: PictureView, side: int) -> None:
        if side in self._ends:
            marks.ring(painter, view.points_on_screen(self._ends[side]), PINK)

    def _announce(self) -> None:
        self._hint.setText(
            "Now click the other picture." if self._ends else "Or click both pictures."
        )
        self.changed.emit()
