"""Working a panel from outside, as a user would: one thing at a time, waiting for each result."""

from collections.abc import Generator, Iterator, Mapping
from typing import Any, TypeAlias

from PySide6.QtCore import QObject, QTimer, Signal

from facelab.errors import InputError, describe
from facelab.gui.panel import Panel
from facelab.gui.widgets.controls import Control

Script: TypeAlias = Generator[Panel, None, None]
"""Yields a panel whenever it must wait for that panel to settle."""

_CALM_TICKS = 4  # a panel may be between two jobs, or about to redraw
_OF_THIS_MACHINE = "Camera", "Speed"


class Director(QObject):
    """Runs one script at a time. A new one replaces the last."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._script: Script | None = None
        self._awaited: Panel | None = None
        self._calm = 0
        self._clock = QTimer(self, interval=12)
        self._clock.timeout.connect(self._tick)

    @property
    def busy(self) -> bool:
        return self._script is not None

    def run(self, script: Script) -> None:
        self.stop()
        self._script, self._awaited = script, None
        self._clock.start()

    def stop(self) -> None:
        self._clock.stop()
        if script := self._script:
            self._script = None
            script.close()

    def _tick(self) -> None:
        if self._awaited:
            self._calm = 0 if self._awaited.busy else self._calm + 1
            if self._calm < _CALM_TICKS:
                return
        assert self._script is not None
        try:
            self._awaited, self._calm = next(self._script), 0
        except StopIteration:
            self.stop()
        except (InputError, OSError) as error:
            self.stop()
            self.failed.emit(describe(error))


def controls_of(panel: Panel) -> dict[str, Control]:
    """By name, with those that set others first."""
    every = sorted(panel.findChildren(Control), key=lambda control: not control.sets_others)
    return {c.objectName(): c for c in every if c.objectName() not in _OF_THIS_MACHINE}


def settings_of(panel: Panel) -> dict[str, Any]:
    return {name: control.setting for name, control in controls_of(panel).items()}


def apply_settings(panel: Panel, settings: Mapping[str, Any]) -> Iterator[str]:
    """Set what can be set, and yield a message for each setting that cannot."""
    controls = controls_of(panel)
    for name in settings.keys() - controls.keys():
        yield f"{panel.title} has no control called {name!r}"
    for name, control in controls.items():
        if name in settings and not control.take_setting(settings[name]):
            yield f"{name!r} in {panel.title} cannot be {settings[name]!r}"
