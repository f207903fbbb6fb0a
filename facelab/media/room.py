"""A cap on the pixels that all threads together hold decoded."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from facelab.media.pictures import MAX_PIXELS

_MOST_PIXELS = 2 * MAX_PIXELS
_changed = threading.Condition()
_held = 0


@contextmanager
def room_for(size: tuple[int, int]) -> Iterator[None]:
    """Wait until a picture of `size` fits. One huge photograph for each core would not."""
    global _held
    pixels = size[0] * size[1]
    with _changed:
        _changed.wait_for(lambda: not _held or _held + pixels <= _MOST_PIXELS)
        _held += pixels
    try:
        yield
    finally:
        with _changed:
            _held -= pixels
            _changed.notify_all()
