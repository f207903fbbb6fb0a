"""OpenCV's `.vec` files of equal-sized samples."""

import math
import struct
from pathlib import Path

import numpy as np

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import replacing
from facelab.parsing import read_bytes

MAX_VEC_BYTES = 1_000_000_000
_HEADER = struct.Struct("<iihh")  # samples, pixels in each, and two zeros


def _record(area: int) -> np.dtype[np.void]:
    return np.dtype([("gap", "u1"), ("pixels", "<i2", (area,))])


def is_vec(path: Path) -> bool:
    """OpenCV's tools take any name, so the header counts too."""
    if path.suffix.lower() == ".vec":
        return True
    if not path.is_file() or (size := path.stat().st_size) <= _HEADER.size:
        return False
    with path.open("rb") as file:
        count, area, *zeros = _HEADER.unpack(file.read(_HEADER.size))
    return min(count, area) > 0 and not any(zeros) and not (size - _HEADER.size) % (1 + 2 * area)


def read_vec(path: Path, window: tuple[int, int] | None) -> Image:
    """The samples as (n, h, w). The file holds only their area, so no window means a square."""
    content = read_bytes(path, MAX_VEC_BYTES)
    promised, area, *_ = _HEADER.unpack_from(content) if len(content) > _HEADER.size else (0, 0)
    if promised <= 0 or area <= 0:
        raise InputError(f"{path}: holds no samples, or is not a .vec file")
    # opencv_createsamples writes its -num in the header even when it finds fewer boxes.
    count, spare = divmod(len(content) - _HEADER.size, 1 + 2 * area)
    if spare or not 0 < count <= promised:
        raise InputError(
            f"{path}: damaged, or not a .vec file: its {len(content):,} bytes do not fit "
            f"{promised:,} samples of {area:,} pixels"
        )
    width, height = window or (math.isqrt(area),) * 2
    if width * height != area:
        cause = f"do not fill a {width}x{height} window" if window else "are not square"
        raise InputError(
            f"{path}: samples of {area:,} pixels {cause}; give the window that they were made with"
        )
    pixels = np.frombuffer(content, _record(area), offset=_HEADER.size)["pixels"]
    samples = np.empty(pixels.shape, np.uint8)
    np.clip(pixels, 0, 255, out=samples, casting="unsafe")
    return samples.reshape(count, height, width)


def looks_swapped(samples: Image) -> bool:
    """Whether each row would resemble the next far more with width and height exchanged."""
    some = samples[:500].astype(np.int16)
    count, height, width = some.shape
    as_given, swapped = (
        np.abs(np.diff(rows, axis=1)).mean() for rows in (some, some.reshape(count, width, height))
    )
    return bool(swapped < 0.8 * as_given)


def save_vec(path: Path, samples: Image) -> None:
    records = np.zeros(len(samples), _record(samples[0].size))
    records["pixels"] = samples.reshape(len(samples), -1)
    with replacing(path) as scratch:
        scratch.write_bytes(_HEADER.pack(len(samples), samples[0].size, 0, 0) + records.tobytes())
