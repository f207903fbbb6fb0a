"""Steady boxes and identities from one frame's detections to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from facelab.arrays import Floats
from facelab.cascade.detector import Detections
from facelab.faces.attributes import Attribute

HOLD_SECONDS = 0.5
_REACH = 0.8  # how far a face may move or grow between sightings, in face widths
_JITTER = 0.25  # movement below this many face widths is partly noise, and is damped


@dataclass(frozen=True, eq=False)
class Track:
    identity: int  # from 1, in order of first sighting
    box: Floats  # x, y, w, h, steadied
    detected: Floats  # as last detected
    score: float
    view: str = ""
    roll: float = 0.0
    missed: int = 0  # frames since then
    points: Floats | None = None  # its facial features, if they were asked for
    answers: Mapping[Attribute, float] = field(default_factory=dict)


class Tracker:
    """Follows each face, and holds on to it for `hold` frames in which it is missed."""

    def __init__(self, hold: int) -> None:
        self._hold = hold
        self._tracks: list[Track] = []
        self._identities = 0

    @classmethod
    def for_rate(cls, frames_per_second: float) -> "Tracker":
        return cls(max(3, round(HOLD_SECONDS * frames_per_second)))

    def update(self, found: Detections) -> list[Track]:
        boxes = found.boxes.astype(float)
        owners = self._assign(boxes)
        tracks = []
        for index, (box, score) in enumerate(zip(boxes, found.scores.tolist(), strict=True)):
            seen_as = (found.views[index], float(found.rolls[index])) if found.views else ("", 0.0)
            if index in owners:
                old = self._tracks[owners[index]]
                follow = np.clip(_distances(old.box[None], box[None])[0, 0] / _JITTER, 0.25, 1)
                tracks.append(
                    Track(old.identity, old.box + follow * (box - old.box), box, score, *seen_as)
                )
            else:
                self._identities += 1
                tracks.append(Track(self._identities, box, box, score, *seen_as))
        seen = set(owners.values())
        tracks += (
            replace(track, missed=track.missed + 1)
            for index, track in enumerate(self._tracks)
            if index not in seen and track.missed < self._hold
        )
        self._tracks = tracks
        return tracks

    def _assign(self, boxes: Floats) -> dict[int, int]:
        """Each detection's track, nearest pairs first."""
        distances = _distances(boxes, np.reshape([t.detected for t in self._tracks], (-1, 4)))
        near = np.argwhere(distances < _REACH)
        owners: dict[int, int] = {}
        taken: set[int] = set()
        for box, track in near[np.argsort(distances[tuple(near.T)], kind="stable")].tolist():
            if box not in owners and track not in taken:
                owners[box] = track
                taken.add(track)
        return owners


def untracked(found: Detections) -> list[Track]:
    """A still picture's detections in the same form, numbered from the surest."""
    return Tracker(0).update(found)


def _distances(first: Floats, second: Floats) -> Floats:
    """Between centres and widths, in units of the mean width, for every pair."""
    a, b = first[:, None], second[None]
    shift = a[..., :2] + a[..., 2:] / 2 - b[..., :2] - b[..., 2:] / 2
    apart = np.hypot(np.hypot(shift[..., 0], shift[..., 1]), a[..., 2] - b[..., 2])
    distances: Floats = apart / np.maximum((a[..., 2] + b[..., 2]) / 2, 1)
    return distances
