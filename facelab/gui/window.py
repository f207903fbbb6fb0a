"""The main window: the side bar of panels, what passes between them, and where opened files go."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QImage, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QMainWindow,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
)

from facelab.arrays import Image
from facelab.cascade.detector import Detector
from facelab.errors import InputError, describe
from facelab.faces.attributes import Attribute
from facelab.gui.boost.panel import BoostPanel
from facelab.gui.classroom.director import Director
from facelab.gui.classroom.exports import Exports
from facelab.gui.classroom.lesson_file import LESSON_SUFFIX
from facelab.gui.classroom.lessons import LessonCard
from facelab.gui.classroom.session_file import SESSION_SUFFIX
from facelab.gui.classroom.sessions import Sessions
from facelab.gui.corners.panel import CornersPanel
from facelab.gui.data.panel import DataPanel
from facelab.gui.detect.panel import DetectPanel
from facelab.gui.evaluate.panel import EvaluatePanel
from facelab.gui.jobs import Worker
from facelab.gui.match.panel import MatchPanel
from facelab.gui.menus import Menus
from facelab.gui.panel import Panel
from facelab.gui.remembered import recall, store
from facelab.gui.theme import APPEARANCES, set_icon, theme
from facelab.gui.train.panel import TrainPanel
from facelab.gui.widgets.basics import explain, row
from facelab.gui.widgets.painting import from_qimage
from facelab.training.data.labels import LABEL_FILE
from facelab.training.data.source import DataSource
from facelab.training.run_folder import holds_run


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("facelab")
        self.setAcceptDrops(True)
        theme.choose(recall("appearance", APPEARANCES[0]))
        self.corners, self.match, self.boost = CornersPanel(), MatchPanel(), BoostPanel()
        self.data, self.train = DataPanel(), TrainPanel()
        self.evaluate, self.detect = EvaluatePanel(), DetectPanel()
        self.panels: tuple[Panel, ...] = (
            *(self.corners, self.match, self.boost),
            *(self.data, self.train, self.evaluate, self.detect),
        )
        self.started: set[Panel] = set()
        self.controls_shown = True
        self.compiler = Worker(self)  # no panel's, or lessons there would wait for every kernel
        self._build_classroom()
        self.menus = Menus(self)
        self._stack, self._rail = QStackedWidget(), QFrame()
        self._build_rail()
        self.setCentralWidget(row(self._rail, self._stack, stretch=(0, 1), spacing=0))
        self.data.train_requested.connect(self._train_on)
        self.train.try_requested.connect(self._try_detector)
        self.train.evaluation_requested.connect(self._evaluate)
        self.evaluate.retrain_requested.connect(self._retrain)
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize()))
        self.restoreGeometry(recall("geometry", QByteArray()))
        self._stack.setCurrentWidget(self.panel_called(recall("panel", "")))

    def _build_classroom(self) -> None:
        self.director, self.scribe = Director(self), Worker(self)
        self.scribe.produced.connect(lambda then: then())
        for failed in (self.director.failed, self.scribe.failed):
            failed.connect(self.say)
        self.lesson_card = LessonCard(self, self.director)
        self.sessions = Sessions(self, self.director, self.scribe)
        self.exports = Exports(self, self.director)

    def _build_rail(self) -> None:
        self._rail.setObjectName("rail")
        layout = QVBoxLayout(self._rail)
        layout.setContentsMargins(6, 10, 6, 10)
        self.tabs: dict[Panel, QToolButton] = {}
        for panel in self.panels:
            self._stack.addWidget(panel)
            panel.opened.connect(self.menus.remember)
            self.tabs[panel] = tab = QToolButton()
            tab.setText(panel.title)
            tab.setCheckable(True)
            tab.setAutoExclusive(True)
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tab.setIconSize(QSize(26, 26))
            explain(tab, panel.title, panel.summary)
            set_icon(tab, panel.icon)
            tab.clicked.connect(lambda _, panel=panel: self.show_panel(panel))
            layout.addWidget(tab)
        layout.addStretch()

    @property
    def panel(self) -> Panel:
        return self.panels[self._stack.currentIndex()]

    def say(self, problem: str) -> None:
        self.panel.banner.say(problem)

    def panel_called(self, title: str) -> Panel:
        return next((panel for panel in self.panels if panel.title == title), self.corners)

    def show_panel(self, panel: Panel) -> None:
        if panel is not self.panel and self.panel.isAncestorOf(self.focusWidget()):
            self.setFocus()  # or Qt hands it to a button there, whose ring looks like a choice
        self._stack.setCurrentWidget(panel)
        self.tabs[panel].setChecked(True)
        self.lesson_card.move_to(panel)
        if panel not in self.started:
            self.started.add(panel)
            panel.start()

    def present(self, on: bool) -> None:
        """Full screen, with large type and thick lines, and only a lesson beside the stage."""
        theme.present(on)
        self.menuBar().setVisible(not on)
        self._rail.setVisible(not on)
        self.show_controls(not on or self.lesson_card.lesson is not None)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if on else self.windowState() & ~full)
        if on:
            self.panel.banner.confirm("Page Down steps, F9 shows the controls, and Esc leaves.", 5)

    def show_controls(self, shown: bool) -> None:
        self.controls_shown = shown
        for panel in self.panels:
            panel.side.setVisible(shown)

    def open_paths(self, paths: Sequence[Path], preferred: Panel | None = None) -> None:
        """Give files to the preferred panel if it can use them, or else to one that can."""
        suffix = paths[0].suffix.lower()
        if suffix in (SESSION_SUFFIX, LESSON_SUFFIX):
            self.show_panel(self.panel)
            self.show_controls(True)
            try:
                (self.sessions if suffix == SESSION_SUFFIX else self.lesson_card).open(paths[0])
            except (InputError, OSError) as error:
                self.say(describe(error))
            return
        usual = self._usual_panel(paths)
        panel = next((p for p in (preferred or usual, usual) if p.accepts(paths)), self.detect)
        self.show_panel(panel)
        panel.open_paths(paths)

    def _usual_panel(self, paths: Sequence[Path]) -> Panel:
        if holds_run(paths[0]):
            return self.train
        if paths[0].name.lower() == LABEL_FILE:
            return self.data
        if self.boost.accepts(paths):
            return self.boost
        return self.match if len(paths) == 2 else self.detect

    def take(self, data: QMimeData | None) -> None:
        """Something dropped or pasted."""
        if data and (paths := [Path(u.toLocalFile()) for u in data.urls() if u.isLocalFile()]):
            self.open_paths(paths, self.panel)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self._paste(image)
        else:
            self.say("That is neither a picture nor a file on this computer.")

    def _paste(self, image: QImage) -> None:
        panel, target = self.panel, self.panel.drop_target

        def hand_over(pixels: Image) -> None:
            panel.drop_target = target
            panel.paste(pixels)
            panel.drop_target = None

        self.scribe.enqueue(lambda: partial(hand_over, from_qimage(image)))

    def _train_on(self, source: DataSource) -> None:
        self.show_panel(self.train)
        self.train.use_source(source)

    def _retrain(self, mistakes: Path) -> None:
        self.show_panel(self.train)
        self.train.learn_from(mistakes)

    def _evaluate(self, name: str, detector: Detector, source: DataSource | None) -> None:
        self.show_panel(self.evaluate)
        self.evaluate.test(name, detector, source)
        self.data.add_model(name, detector)

    def _try_detector(
        self, name: str, detector: Detector | Attribute, example: Path | None
    ) -> None:
        self.show_panel(self.detect)
        self.detect.use_detector(name, detector, example)
        if isinstance(detector, Detector):
            self.data.add_model(name, detector)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and theme.presenting:
            self.present(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        panel = self.panel
        panel.drop_target = self.childAt(event.position().toPoint())
        self.take(event.mimeData())
        panel.drop_target = None
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the source delete it
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if theme.presenting:
            self.present(False)
        store("geometry", self.saveGeometry())
        store("panel", self.panel.title)
        self.lesson_card.end()
        self.compiler.cancel()
        self.hide()  # a kernel that is being compiled cannot be interrupted, and takes a moment
        QApplication.processEvents()
        event.accept()
        with ExitStack() as endings:  # one that fails must not keep the others from saving
            endings.callback(self.compiler.shut_down)
            endings.callback(self.scribe.shut_down, finishing=True)
            for panel in reversed(self.panels):
                endings.callback(panel.shut_down)
