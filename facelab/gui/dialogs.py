"""File dialogs, which start where the user last was."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from facelab.gui.remembered import recall, store


def _filters(kinds: Mapping[str, Iterable[str]]) -> list[str]:
    return [f"{name} ({' '.join('*' + s for s in suffixes)})" for name, suffixes in kinds.items()]


def _ask(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, recall("folder", str(Path.home())))
    dialog.setFileMode(mode)
    return dialog


def _answer(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        store("folder", str(paths[0].parent))
    return paths


def ask_files(
    parent: QWidget, title: str, kinds: Mapping[str, Iterable[str]], several: bool = False
) -> list[Path]:
    modes = QFileDialog.FileMode
    dialog = _ask(parent, title, modes.ExistingFiles if several else modes.ExistingFile)
    dialog.setNameFilters([*_filters(kinds), "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    return _answer(dialog)


def ask_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    dialog = _ask(parent, title, QFileDialog.FileMode.Directory)
    if start and start.is_dir():
        dialog.setDirectory(str(start))
    return next(iter(_answer(dialog)), None)


def ask_save(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, Iterable[str]]
) -> Path | None:
    """The dialog adds the chosen kind's suffix itself, so that it also asks before replacing."""
    dialog = _ask(parent, title, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    filters = _filters(kinds)
    suffixes = {text: next(iter(s)) for text, s in zip(filters, kinds.values(), strict=True)}
    dialog.setNameFilters(filters)
    dialog.setDefaultSuffix(suffixes[filters[0]])
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(suffixes[text]))
    dialog.selectFile(name)
    return next(iter(_answer(dialog)), None)
