"""Facial features and attributes for detected faces, steadied from frame to frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelab.arrays import Floats, Image
from facelab.faces.attributes import Attribute
from facelab.faces.locating import face_frames, shipped_locator
from facelab.faces.portraits import portraits
from facelab.faces.tracking import Track

_JITTER = 0.04  # movement below this many face widths is partly noise, and is damped
_ANSWER_FOLLOW = 0.35


@dataclass(frozen=True)
class Questions:
    features: bool = False
    attributes: tuple[Attribute, ...] = ()


def described(image: Image, tracks: Sequence[Track], questions: Questions) -> list[Track]:
    """The tracks, with answers for the faces that are seen now and not in profile."""
    asked = [t for t in tracks if not t.missed and not t.view.startswith("profile")]
    if not asked or questions == Questions():
        return list(tracks)
    faces = portraits(image, [t.detected for t in asked], [t.roll for t in asked])
    points = shipped_locator().locate(faces)
    scores = [a.score_aligned(faces.pixels, face_frames(points)) for a in questions.attributes]
    located = faces.to_picture(points)
    answered = {
        track.identity: replace(
            track,
            points=located[index] if questions.features else None,
            answers={a: float(s[index]) for a, s in zip(questions.attributes, scores, strict=True)},
        )
        for index, track in enumerate(asked)
    }
    return [answered.get(track.identity, track) for track in tracks]


def steadied(tracks: Sequence[Track], before: Sequence[Track]) -> list[Track]:
    """Blend each face's answers with those shown for it in the frame before."""
    earlier = {track.identity: track for track in before}
    return [_blend(track, earlier.get(track.identity, track)) for track in tracks]


def _blend(now: Track, before: Track) -> Track:
    points: Floats | None = now.points
    if points is not None and before.points is not None:
        # The head's own movement and a point's own are damped apart, so neither lags for the other.
        moves = points - before.points
        shared = moves.mean(axis=0)
        points = (
            before.points + _damped(shared, now.box[2] / 2) + _damped(moves - shared, now.box[2])
        )
    answers = {
        attribute: score + (1 - _ANSWER_FOLLOW) * (before.answers.get(attribute, score) - score)
        for attribute, score in now.answers.items()
    }
    return replace(now, points=points, answers=answers)


def _damped(moves: Floats, width: float) -> Floats:
    lengths = np.linalg.norm(moves, axis=-1, keepdims=True)
    damped: Floats = moves * np.clip(lengths / (_JITTER * width), 0.2, 1)
    return damped
