"""How a panel says that something went wrong, and that it is busy."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QWidget

from facelab.gui.widgets.basics import button, icon_button, label


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 4, 4)
        layout.addWidget(self._text, 1)
        layout.addWidget(icon_button("Dismiss", "close", "Hide this message.", self.hide))
        self.hide()

    @property
    def message(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, problem: str) -> None:
        self._show(problem, "warning")

    def confirm(self, news: str, seconds: int = 0) -> None:
        self._show(news, "news")
        if seconds:
            QTimer.singleShot(
                1000 * seconds, self, lambda: self.setHidden(self.message in ("", news))
            )

    def _show(self, message: str, role: str) -> None:
        self._text.setText(message)
        self.setProperty("role", role)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()


class Activity(QWidget):
    """Progress and Cancel, which appear only if the work outlasts a blink."""

    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text = label(role="faint")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(90)
        self._bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", "close", "Stop this work.", self.cancelled.emit)
        self.cancel_button.setStyleSheet("padding: 1px 6px")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.text, self._bar, self.cancel_button):
            layout.addWidget(widget)
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(self.show)
        self.cancelled.connect(self.end)
        self.hide()

    def report(self, text: str, done: float = 0, total: float = 0) -> None:
        """Without a total, the bar only shows that work goes on."""
        self.text.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, 260))
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(round(1000 * done / (total or 1)))
        if not self.busy:
            self._delay.start()

    @property
    def busy(self) -> bool:
        return self._delay.isActive() or not self.isHidden()

    def end(self) -> None:
        self._delay.stop()
        self.hide()
