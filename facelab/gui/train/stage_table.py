"""How the cascade stands after each finished stage."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.tile_list import say_why_empty
from facelab.training.steps import StageDone

_LAST_ROUND = Qt.ItemDataRole.UserRole


class StageTable(QTreeWidget):
    round_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderLabels(["Stage", "Size", "Hits", "False alarms"])
        tip = (
            "Each stage's number of features, and the share of validation objects and of "
            "background windows that pass every stage up to it. Click to go to its last round."
        )
        explain(self, "Stages", tip)
        self.setRootIsDecorated(False)
        self.setMinimumHeight(108)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.round_chosen.emit(item.data(0, _LAST_ROUND)))

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def show_stages(self, stages: Sequence[StageDone]) -> None:
        if len(stages) < self.topLevelItemCount():
            self.clear()
        for stage in stages[self.topLevelItemCount() :]:
            sizes = [len(each.trees) for each in stage.model.stages]
            cells = [str(len(sizes)), str(sizes[-1]), f"{stage.hit_rate:.1%}", stage.odds]
            item = QTreeWidgetItem(self, cells)
            item.setData(0, _LAST_ROUND, sum(sizes) - 1)
            self.scrollToBottom()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            say_why_empty(self.viewport(), "No stage is finished yet")
