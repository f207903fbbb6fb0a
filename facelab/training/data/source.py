"""Where a run's pictures are. Quick to import, for the command line's help."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataSource:
    positives: tuple[Path, ...]
    """Folders of crops, folders that hold `p/` and `n/`, labelled folders, label files, `.vec`."""
    negatives: tuple[Path, ...] = ()
    """Folders of backgrounds, or lists such as `bg.txt`. Labelled pictures bring their own."""
    window: tuple[int, int] | None = None  # proposed from the objects' shape unless given
    mistakes: tuple[Path, ...] = ()
    """Files from `write_mistakes`: misses and false alarms to train on with extra weight."""
    label: str | None = None  # the class to take from label files that have several
