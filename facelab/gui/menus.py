"""The window's menus and shortcuts."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from facelab.gui import dialogs
from facelab.gui.classroom.lesson_file import LESSON_SUFFIX, read_lesson, shipped_lessons
from facelab.gui.guide import Guide
from facelab.gui.remembered import add_recent, recent_files, store
from facelab.gui.theme import APPEARANCES, theme
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.text import as_caption
from facelab.gui.widgets.transport import Transport

if TYPE_CHECKING:
    from facelab.gui.window import MainWindow

Keys = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        edit = bar.addMenu("&Edit")
        self._add(
            edit, "&Paste", Keys.Paste, lambda: window.take(QApplication.clipboard().mimeData())
        )
        self._add(edit, "&Reset this panel's settings", "", lambda: window.panel.reset())
        self._view(bar.addMenu("&View"))
        self._play(bar.addMenu("&Play"))
        self.lessons = bar.addMenu("&Lessons")
        self.lessons.aboutToShow.connect(self._list_lessons)
        self._help(bar.addMenu("&Help"))

    def _add(self, menu: QMenu, text: str, keys: Keys | str, act: Callable[[], object]) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        self._window.addAction(action)  # so that its keys work while the menus are hidden
        return action

    def _file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&Open…", Keys.Open, lambda: window.panel.ask_to_open())
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        self._add(menu, "Open a sess&ion…", "Ctrl+Shift+O", window.sessions.ask_to_open)
        self._add(menu, "&Save the session…", Keys.Save, window.sessions.ask_to_save)
        self.export = menu.addMenu("&Export")
        self.export.aboutToShow.connect(partial(window.exports.fill, self.export))
        menu.addSeparator()
        self._add(menu, "&Quit", "Ctrl+Q", window.close)

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for number, panel in enumerate(window.panels, 1):
            self._add(menu, panel.title, f"Ctrl+{number}", partial(window.show_panel, panel))
        menu.addSeparator()
        self._add(
            menu, "Zoom &in", Keys.ZoomIn, partial(self._each_view, lambda v: v.zoom_by(1.25))
        )
        self._add(
            menu, "Zoom &out", Keys.ZoomOut, partial(self._each_view, lambda v: v.zoom_by(0.8))
        )
        self._add(menu, "&Fit the picture", "Ctrl+0", partial(self._each_view, PictureView.fit))
        menu.addSeparator()
        self._add(menu, "P&resentation", "F5", lambda: window.present(not theme.presenting))
        self._add(
            menu,
            "Show or hide the &controls",
            "F9",
            lambda: window.show_controls(not window.controls_shown),
        )
        menu.addSeparator()
        appearances = QActionGroup(window)
        for name in APPEARANCES:
            action = appearances.addAction(
                self._add(menu, f"{name} colours", "", partial(_wear, name))
            )
            action.setCheckable(True)
            action.setChecked(name == theme.appearance)

    def _play(self, menu: QMenu) -> None:
        self._add(menu, "&Play or pause", "Space", partial(self._drive, Transport.toggle))
        self._add(menu, "Step &forward", ".", partial(self._drive, lambda bar: bar.step(1)))
        self._add(menu, "Step &back", ",", partial(self._drive, lambda bar: bar.step(-1)))
        menu.addSeparator()
        # These are the keys that a presenter's remote control sends.
        self._add(menu, "&Next, in the lesson or on the bar", "PgDown", partial(self._turn, 1))
        self._add(menu, "Pre&vious", "PgUp", partial(self._turn, -1))

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Getting started", Keys.HelpContents, lambda: self.guide.open_at(0))
        self._add(menu, "&Keys and mouse", "", lambda: self.guide.open_at(1))
        menu.addSeparator()
        self._add(menu, "&About facelab", "", self._about)

    @cached_property
    def guide(self) -> Guide:
        return Guide(self._window)

    def _each_view(self, act: Callable[[PictureView], None]) -> None:
        for view in self._window.panel.findChildren(PictureView):
            act(view)

    def _drive(self, act: Callable[[Transport], None]) -> None:
        if transport := self._window.panel.active_transport():
            act(transport)

    def _turn(self, by: int) -> None:
        card = self._window.lesson_card
        (card if card.lesson else self._window.panel).turn(by)

    def _list_lessons(self) -> None:
        self.lessons.clear()
        for number, path in enumerate(shipped_lessons(), 1):
            text = as_caption(f"{number}  {read_lesson(path).title}")
            self.lessons.addAction(text, partial(self._window.open_paths, [path]))
        self.lessons.addSeparator()
        self.lessons.addAction("Open a lesson of your own…", self._ask_lesson)

    def _ask_lesson(self) -> None:
        if paths := dialogs.ask_files(self._window, "Open a lesson", {"Lessons": [LESSON_SUFFIX]}):
            self._window.open_paths(paths)

    def remember(self, paths: list[Path]) -> None:
        add_recent([self._window.panel.title, *(str(path.absolute()) for path in paths)])

    def _list_recent(self) -> None:
        self.recent.clear()
        for title, *names in recent_files():
            paths = [Path(name) for name in names]
            text = as_caption(", ".join(path.name for path in paths))
            self.recent.addAction(
                text, partial(self._window.open_paths, paths, self._window.panel_called(title))
            )
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _about(self) -> None:
        text = "Watch classical computer vision work.\n\nNothing you open leaves this computer."
        QMessageBox.about(self._window, "About facelab", f"facelab {version('facelab')}\n\n{text}")


def _wear(appearance: str) -> None:
    store("appearance", appearance)
    theme.choose(appearance)
