"""Pictures with their faces outlined or hidden."""

from collections.abc import Sequence

import numpy as np

from facelab.arrays import Image
from facelab.faces.tracking import Track
from facelab.media.drawing import YELLOW, draw_box, draw_ring
from facelab.media.pixels import resize_area, resize_linear, to_rgb

HIDING_STYLES = ("blur", "pixelate")
MISS_WARNING = "A detector can miss a face. Look through the result before you share it."

_CELLS = 7  # across a hidden face, whatever its size: too few to know anyone by
_MARGIN = 0.2  # of the box on each side, for hair and ears
_MARGIN_PER_MISS = 0.03  # a face that is not seen may be moving


def label(track: Track, with_identity: bool) -> str:
    view = f"  {track.view}" * (track.view not in ("", "frontal"))
    return f"#{track.identity}  " * with_identity + f"{track.score:.1f}{view}"


def answers_in_words(track: Track) -> list[str]:
    return [attribute.answers[score > 0] for attribute, score in track.answers.items()]


def outlined(image: Image, tracks: Sequence[Track], with_identities: bool) -> Image:
    marked = to_rgb(image)
    for track in tracks:
        if not track.missed:
            draw_box(
                marked,
                track.box,
                ", ".join([label(track, with_identities), *answers_in_words(track)]),
            )
            for point in () if track.points is None else track.points:
                draw_ring(marked, point, max(1.5, track.box[2] / 40), YELLOW)
    return marked


def hidden(image: Image, tracks: Sequence[Track], style: str) -> Image:
    """A copy in which each face, seen or held, is reduced to a few cells' mean colours."""
    result = image.copy()
    for track in tracks:
        boxes = np.stack([track.box, track.detected])
        margin = boxes[:, 2:] * min(0.5, _MARGIN + _MARGIN_PER_MISS * track.missed)
        left, top = np.maximum((boxes[:, :2] - margin).min(axis=0), 0).astype(int)
        right, bottom = np.ceil((boxes[:, :2] + boxes[:, 2:] + margin).max(axis=0)).astype(int)
        region = result[top:bottom, left:right]
        if region.size:
            region[:] = _coarse(region, style)
    return result


def _coarse(region: Image, style: str) -> Image:
    height, width = region.shape[:2]
    cells = resize_area(region, min(_CELLS, width), min(_CELLS, height))
    if style == "pixelate":
        rows = np.arange(height) * cells.shape[0] // height
        blocks: Image = cells[rows][:, np.arange(width) * cells.shape[1] // width]
        return blocks
    for side in (3 * _CELLS // 2, 3 * _CELLS):  # enlarging in steps rounds off the cells' corners
        cells = resize_linear(cells, side, side)
    return resize_linear(cells, width, height)
