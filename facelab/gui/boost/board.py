"""The stage: the plane, the plots of the view on show, and the formulas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from facelab.gui.boost import wording
from facelab.gui.boost.frames import Frame
from facelab.gui.boost.plane_view import PlaneView
from facelab.gui.boost.plots import CostPlot, CutPlot, ErrorPlot, LinePlot, MarginPlot
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import Card
from facelab.gui.widgets.text import legend_text

_LONGEST_NAME = 24


def _rich(height: QSizePolicy.Policy = QSizePolicy.Policy.Preferred) -> QLabel:
    text = QLabel(textFormat=Qt.TextFormat.RichText)
    text.setSizePolicy(QSizePolicy.Policy.Ignored, height)
    return text


class Board(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plane, self.legend, self.formulas = PlaneView(), _rich(), _rich()
        self.legend.setWordWrap(True)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for text in (self.formulas, self.legend):
            text.setProperty("role", "lesson")  # which grows in presentation mode
        self.rows = _rich(QSizePolicy.Policy.Ignored)
        self.errors, self.cuts, self.margins = ErrorPlot(), CutPlot(), MarginPlot()
        self.cost, self.line = CostPlot(), LinePlot()
        self._heaviest = Card("Heaviest samples", self.rows)
        self._views: dict[str, tuple[Card, ...]] = {
            "Your turn": (self.cuts,),
            "Margins": (self.margins, self.errors),
            "Gradient descent": (self.cost, self.line),
            "Boundary": (self.errors, self._heaviest),
        }
        self._cards = list(dict.fromkeys(card for cards in self._views.values() for card in cards))
        beside, layout = QVBoxLayout(), QGridLayout(self)
        for card in self._cards:
            beside.addWidget(card, 1)
            card.setVisible(card is self.errors)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(Card("Decision boundary", self.plane, self.legend), 0, 0)
        layout.addLayout(beside, 0, 1)
        layout.addWidget(Card("Formulas", self.formulas), 1, 0, 1, 2)
        layout.setRowStretch(0, 1)
        layout.setColumnStretch(0, 5)
        layout.setColumnStretch(1, 4)

    def show_frame(self, frame: Frame | None) -> None:
        self.plane.frame, self.plane.asked, self.plane.yours = frame, None, None
        self.plane.update()
        cards = self._views[frame.view] if frame else ()
        table = frame is not None and frame.moment.problem.noun != "point"
        for card in self._cards:
            card.setVisible(card in cards and (table or card is not self._heaviest))
        if frame is None:
            self.formulas.setText("They appear with the first point.")
            self.legend.clear()
            return
        moment = frame.moment
        self.plane.weak = moment.entry.rule
        self.formulas.setText(wording.formulas(moment))
        self.legend.setText(_legend(frame))
        self.errors.show_moment(moment)
        if table:
            self.rows.setText(wording.heaviest(moment, frame.heaviest))
        if frame.view == "Margins":
            self.margins.show_margins(moment, *frame.curves)
        elif frame.view == "Gradient descent":
            self.cost.show_curves(*frame.curves[:3])
            self.line.show_line(moment, frame.curves[3])


def _legend(frame: Frame) -> str:
    colours, problem = theme.colours, frame.moment.problem
    keys = [
        (problem.classes[1][:_LONGEST_NAME], colours.positive, "●"),
        (problem.classes[0][:_LONGEST_NAME], colours.negative, "■"),
        ("Yours" if frame.cuts else "Vote", colours.text, "solid"),
        ("Best" if frame.cuts else "New rule", colours.third, "dashed"),
        ("Area: weight" if frame.cuts else "Area: new weight", colours.faint, ""),
    ]
    if len(problem.names) > 2 and not frame.cuts:
        keys.append(("The vote is shown with other columns at their medians", colours.faint, ""))
    return f"<small>{legend_text(keys)}</small>"
