"""The main window: the side bar of panels, the menus, and where opened files go."""

import json
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSettings, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QMainWindow,
    QMenu,
    QMessageBox,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
)

from facelab.cascade.detector import Detector
from facelab.gui.data.panel import DataPanel
from facelab.gui.detect.panel import DetectPanel
from facelab.gui.evaluate.panel import EvaluatePanel
from facelab.gui.match.panel import MatchPanel
from facelab.gui.panel import Panel
from facelab.gui.theme import APPEARANCES, set_icon, theme
from facelab.gui.train.panel import TrainPanel
from facelab.gui.widgets.basics import explain, row
from facelab.gui.widgets.painting import from_qimage
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.transport import Transport
from facelab.training.data.source import DataSource
from facelab.training.run_folder import holds_run

_RECENT_FILES = 10


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("facelab")
        self.setAcceptDrops(True)
        settings = QSettings()
        self._appearance = str(settings.value("appearance", APPEARANCES[0]))
        theme.choose(self._appearance)
        self.match, self.train, self.detect = MatchPanel(), TrainPanel(), DetectPanel()
        self.data, self.evaluate = DataPanel(), EvaluatePanel()
        self.panels: tuple[Panel, ...]
        self.panels = self.match, self.data, self.train, self.evaluate, self.detect
        self._started: set[Panel] = set()
        self._stack = QStackedWidget()
        self.tabs: dict[Panel, QToolButton] = {
            panel: self._add_panel(panel) for panel in self.panels
        }
        self.setCentralWidget(row(self._rail(), self._stack, stretch=(0, 1), spacing=0))
        self._add_menus()
        self.data.train_requested.connect(self._train_on)
        self.train.try_requested.connect(self._try_detector)
        self.train.evaluation_requested.connect(self._evaluate)
        self.evaluate.retrain_requested.connect(self._retrain)
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize()))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        last = settings.value("panel")
        self._stack.setCurrentWidget(next((p for p in self.panels if p.title == last), self.match))

    @property
    def panel(self) -> Panel:
        return self.panels[self._stack.currentIndex()]

    def show_panel(self, panel: Panel) -> None:
        self._stack.setCurrentWidget(panel)
        self.tabs[panel].setChecked(True)
        if panel not in self._started:
            self._started.add(panel)
            panel.start()

    def open_paths(self, paths: Sequence[Path], preferred: Panel | None = None) -> None:
        """Give files to the preferred panel if it can use them, or else to one that can."""
        usual: Panel = self.match if len(paths) == 2 else self.detect
        usual = self.train if holds_run(paths[0]) else usual
        choices = (preferred or usual, usual, self.detect)
        panel = next((p for p in choices if p.accepts(paths)), self.detect)
        self.show_panel(panel)
        panel.open_paths(paths)

    def _add_panel(self, panel: Panel) -> QToolButton:
        self._stack.addWidget(panel)
        panel.opened.connect(self._remember_files)
        tab = QToolButton()
        tab.setText(panel.title)
        tab.setCheckable(True)
        tab.setAutoExclusive(True)
        tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tab.setIconSize(QSize(26, 26))
        explain(tab, panel.title, panel.summary)
        set_icon(tab, panel.icon)
        tab.clicked.connect(lambda: self.show_panel(panel))
        return tab

    def _rail(self) -> QFrame:
        rail = QFrame()
        rail.setObjectName("rail")
        layout = QVBoxLayout(rail)
        layout.setContentsMargins(6, 10, 6, 10)
        for tab in self.tabs.values():
            layout.addWidget(tab)
        layout.addStretch()
        return rail

    def _add_menus(self) -> None:
        keys, bar = QKeySequence.StandardKey, self.menuBar()
        file = bar.addMenu("&File")
        _add(file, "&Open…", keys.Open, lambda: self.panel.ask_to_open())
        self.recent_menu = file.addMenu("Open &recent")
        self.recent_menu.aboutToShow.connect(self._list_recent)
        file.addSeparator()
        _add(file, "&Quit", "Ctrl+Q", self.close)

        edit = bar.addMenu("&Edit")
        _add(edit, "&Paste", keys.Paste, lambda: self._take(QApplication.clipboard().mimeData()))
        _add(edit, "&Reset this panel's settings", "", lambda: self.panel.reset())

        view = bar.addMenu("&View")
        for number, panel in enumerate(self.panels, 1):
            _add(view, panel.title, f"Ctrl+{number}", self.tabs[panel].click)
        view.addSeparator()
        _add(view, "Zoom &in", keys.ZoomIn, lambda: self._each_view(lambda v: v.zoom_by(1.25)))
        _add(view, "Zoom &out", keys.ZoomOut, lambda: self._each_view(lambda v: v.zoom_by(0.8)))
        _add(view, "&Fit the picture", "Ctrl+0", lambda: self._each_view(PictureView.fit))
        view.addSeparator()
        appearances = QActionGroup(self)
        for name in APPEARANCES:
            action = appearances.addAction(f"{name} colours")
            action.setCheckable(True)
            action.setChecked(name == self._appearance)
            action.triggered.connect(lambda _, name=name: self._choose_appearance(name))
        view.addActions(appearances.actions())

        play = bar.addMenu("&Play")
        _add(play, "&Play or pause", "Space", lambda: self._drive(Transport.toggle))
        _add(play, "Step &forward", ".", lambda: self._drive(lambda bar: bar.step(1)))
        _add(play, "Step &back", ",", lambda: self._drive(lambda bar: bar.step(-1)))
        _add(bar.addMenu("&Help"), "&About facelab", "", self._about)

    def _each_view(self, act: Callable[[PictureView], None]) -> None:
        for view in self.panel.findChildren(PictureView):
            act(view)

    def _drive(self, act: Callable[[Transport], None]) -> None:
        if transport := self.panel.active_transport():
            act(transport)

    def _choose_appearance(self, name: str) -> None:
        QSettings().setValue("appearance", name)
        theme.choose(name)

    def _about(self) -> None:
        text = "Watch classical computer vision work.\n\nNothing you open leaves this computer."
        QMessageBox.about(self, "About facelab", f"facelab {version('facelab')}\n\n{text}")

    def _train_on(self, source: DataSource) -> None:
        self.show_panel(self.train)
        self.train.use_source(source)

    def _retrain(self, mistakes: Path) -> None:
        self.show_panel(self.train)
        self.train.learn_from(mistakes)

    def _evaluate(self, name: str, detector: Detector, labels: Path | None) -> None:
        self.show_panel(self.evaluate)
        if labels:
            self.evaluate.open_paths([labels])
        self.evaluate.use_detector(name, detector)
        self.data.add_model(name, detector)

    def _try_detector(self, name: str, detector: Detector) -> None:
        self.show_panel(self.detect)
        self.detect.use_detector(name, detector)
        self.data.add_model(name, detector)

    def _remember_files(self, paths: list[Path]) -> None:
        entry = [self.panel.title, *(str(path.absolute()) for path in paths)]
        entries = [entry, *(other for other in _recent() if other != entry)]
        QSettings().setValue("recent", json.dumps(entries[:_RECENT_FILES]))

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for title, *names in _recent():
            paths = [Path(name) for name in names]
            panel = next((p for p in self.panels if p.title == title), None)
            action = self.recent_menu.addAction(", ".join(p.name for p in paths).replace("&", "&&"))
            action.triggered.connect(lambda _, a=(paths, panel): self.open_paths(*a))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("No files yet").setEnabled(False)

    def _take(self, data: QMimeData | None) -> None:
        if data and (paths := [Path(u.toLocalFile()) for u in data.urls() if u.isLocalFile()]):
            self.open_paths(paths, self.panel)
        elif data and data.hasImage():
            self.panel.paste(from_qimage(data.imageData()))
        else:
            self.panel.banner.say("That is neither a picture nor a file on this computer.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.panel.drop_target = self.childAt(event.position().toPoint())
        self._take(event.mimeData())
        self.panel.drop_target = None
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete it
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        QSettings().setValue("geometry", self.saveGeometry())
        QSettings().setValue("panel", self.panel.title)
        self.hide()  # a kernel that is being compiled cannot be interrupted, and takes a moment
        QApplication.processEvents()
        for panel in self.panels:
            panel.shut_down()
        event.accept()


def _add(
    menu: QMenu, text: str, keys: QKeySequence.StandardKey | str, act: Callable[[], object]
) -> None:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())


def _recent() -> list[list[str]]:
    """Each entry is a panel's title and the paths that were opened in it."""
    entries: list[list[str]] = json.loads(str(QSettings().value("recent", "[]")))
    return entries
