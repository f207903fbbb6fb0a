"""Writing video files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import PIL.Image

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import replacing
from facelab.media.pixels import pad, resize_area, to_rgb
from facelab.media.video import ffmpeg_name

_CODEC_OF = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
_FAST_PALETTE = PIL.Image.Quantize.FASTOCTREE
WRITABLE_VIDEO_SUFFIXES = tuple(_CODEC_OF)


@contextmanager
def video_writer(path: Path, rate: float) -> Iterator[Callable[[Image], None]]:
    """Yield a function that appends a frame. The file, which has no sound, appears at the end."""
    if path.suffix.lower() not in _CODEC_OF:
        raise InputError(f"{path}: end the name with one of {', '.join(_CODEC_OF)}")
    codec = cv2.VideoWriter.fourcc(*_CODEC_OF[path.suffix.lower()])
    writer, size, written = cv2.VideoWriter(), (0, 0), 0

    def append(image: Image) -> None:
        nonlocal size, written
        height, width = image.shape[:2]
        # The codecs need even sides, and would otherwise cut a row or column off.
        image = pad(to_rgb(image), 1)[1 : 1 + height + height % 2, 1 : 1 + width + width % 2]
        if not written:
            size = image.shape[1], image.shape[0]
            if not writer.open(ffmpeg_name(scratch), cv2.CAP_FFMPEG, codec, rate, size):
                raise InputError(f"{path}: a video of {width}x{height} cannot be written")
        writer.write(cv2.cvtColor(resize_area(image, *size), cv2.COLOR_RGB2BGR))
        written += 1

    with replacing(path) as scratch:
        try:
            yield append
        finally:
            writer.release()
        # The writer reports no errors, so a full disk shows only in what can be read back.
        check = cv2.VideoCapture(ffmpeg_name(scratch), cv2.CAP_FFMPEG)
        stored = check.get(cv2.CAP_PROP_FRAME_COUNT)
        check.release()
        if not written or stored < written - 1:
            cause = "is the disk full?" if written else "there was no frame to write"
            raise InputError(f"{path}: the video could not be written: {cause}")


def save_animation(path: Path, frames: Sequence[Image], rate: float) -> None:
    """A looping GIF or a video, by the file's suffix."""
    if path.suffix.lower() == ".gif":
        first, *rest = (
            PIL.Image.fromarray(frame).quantize(method=_FAST_PALETTE) for frame in frames
        )
        with replacing(path) as scratch:
            first.save(scratch, save_all=True, append_images=rest, duration=1000 / rate, loop=0)
        return
    with video_writer(path, rate) as append:
        for frame in frames:
            append(frame)
