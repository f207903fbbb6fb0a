"""Reading and writing picture files."""

import math
import os
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageFile
import pillow_heif
from PIL.Image import DecompressionBombError, DecompressionBombWarning, Transpose

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.files import replacing
from facelab.parsing import over_limit

MAX_PIXELS, MAX_SIDE = 256_000_000, 500_000
MAX_PICTURE_BYTES = 2_500_000_000  # so many pixels fit, unpacked, in four channels of 16 bits
_BAND_PIXELS = 500_000
_PNG_TAIL = 70_000  # bytes, which hold the largest block of tags that cameras write
_SUFFIXES_OF = {
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "HEIF": ".heic .heif .hif",
    "PPM": ".pgm .ppm .pbm .pnm",
    "JPEG2000": ".jp2",
}
PICTURE_SUFFIXES = tuple(" ".join(_SUFFIXES_OF.values()).split())
_TURN_FOR = {  # each value of the orientation tag
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}
_SIDEWAYS, _LAST_ROW_FIRST = (5, 6, 7, 8), (3, 4, 6, 7)
_GREY_MODES = ("1", "L", "LA")
_DAMAGE = (  # all that Pillow's decoders raise
    *(OSError, EOFError, SyntaxError, RuntimeError, struct.error),
    *(ValueError, TypeError, LookupError, ArithmeticError),
)

pillow_heif.register_heif_opener()
# Pillow's own limit would refuse a 200-megapixel phone photograph.
if PIL.Image.MAX_IMAGE_PIXELS:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# Our own message follows the first, and the others are about tags that we do not read.
warnings.filterwarnings("ignore", category=DecompressionBombWarning, append=True)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.\w+Plugin", append=True)


def load_image(path: str | os.PathLike[str]) -> Image:
    """Read a picture, turned upright by its orientation tag, as uint8 (h, w) or (h, w, 3) RGB."""
    with _opened(path) as picture:
        return _upright(picture)


def load_reduced(path: Path, scale: float, in_colour: bool = False) -> Image:
    """`load_image` at no less than `scale` of the full size, maybe grey. JPEG decodes faster."""
    with _opened(path) as picture:
        if picture.format in ("JPEG", "MPO"):
            width, height = (max(1, math.ceil(side * scale)) for side in picture.size)
            picture.draft(None if in_colour else "L", (width, height))
        return _upright(picture)


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `load_image` gives, nearly always from the file's header."""
    with _opened(path) as picture:
        if picture.format == "PNG" and _has_tags_after_pixels(picture):
            picture.load()
        # Pillow gives a TIFF's size upright already.
        turned = picture.format != "TIFF" and _orientation(picture) in _SIDEWAYS
        return (picture.height, picture.width) if turned else picture.size


def _has_tags_after_pixels(png: PIL.ImageFile.ImageFile) -> bool:
    assert png.fp is not None
    png.fp.seek(max(0, png.fp.seek(0, os.SEEK_END) - _PNG_TAIL))
    tail = png.fp.read()
    return any(name in tail for name in (b"eXIf", b"profile type exif", b"com.adobe.xmp"))


def _orientation(picture: PIL.Image.Image) -> int:
    """Damaged tags do not spoil the pixels."""
    with suppress(*_DAMAGE):
        # The base class looks at what has been read, where PNG's own method decodes every pixel.
        return int(PIL.Image.Image.getexif(picture).get(PIL.ExifTags.Base.Orientation, 1))
    return 1


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[PIL.ImageFile.ImageFile]:
    try:
        if (size := Path(path).stat().st_size) <= MAX_PICTURE_BYTES:
            with PIL.Image.open(path, formats=list(_SUFFIXES_OF)) as picture:
                if picture.width * picture.height > MAX_PIXELS or max(picture.size) > MAX_SIDE:
                    raise DecompressionBombError
                yield picture
            return
        cause = over_limit(MAX_PICTURE_BYTES)
    except (DecompressionBombError, DecompressionBombWarning):
        cause = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels, {MAX_SIDE:,} a side"
    except PIL.UnidentifiedImageError:
        unknown = "not a picture in a known format (JPEG, PNG, TIFF, WebP, HEIC, ...)"
        cause = unknown if size else "the file is empty"
    except MemoryError:
        cause = "there is not enough memory to open this picture"
    except _DAMAGE as error:
        system_cause = getattr(error, "strerror", None)
        damaged = f"the picture is damaged ({str(error).strip()})"
        cause = system_cause.lower() if system_cause else damaged
    raise InputError(f"{path}: {cause}")


def _upright(picture: PIL.Image.Image) -> Image:
    """A band of rows at a time, since each step on the whole would cost a copy of it."""
    picture.load()
    orientation, (width, height) = _orientation(picture), picture.size
    sideways, rows = orientation in _SIDEWAYS, max(1, _BAND_PIXELS // width)
    tops = range(0, height, rows)

    def band(top: int) -> PIL.Image.Image:
        part = picture if rows >= height else picture.crop((0, top, width, min(top + rows, height)))
        return part.transpose(_TURN_FOR[orientation]) if orientation in _TURN_FOR else part

    deep = picture.mode.startswith(("I", "F"))
    convert = _deep_grey_scale(map(band, tops)) if deep else _eight_bit
    channels = () if deep or picture.mode in _GREY_MODES else (3,)
    pixels = np.empty((width, height, *channels) if sideways else (height, width, *channels), "u1")
    by_stored_row = pixels.swapaxes(0, 1) if sideways else pixels
    for top in tops:
        part = convert(band(top))
        part = part.swapaxes(0, 1) if sideways else part
        start = height - top - len(part) if orientation in _LAST_ROW_FIRST else top
        by_stored_row[start : start + len(part)] = part
    return pixels


def _eight_bit(picture: PIL.Image.Image) -> Image:
    mode = "L" if picture.mode in _GREY_MODES else "RGB"
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        picture.paste("white", mask=picture.getchannel("A").point([255] + [0] * 255))
    return np.asarray(picture if picture.mode == mode else picture.convert(mode))


def _deep_grey_scale(bands: Iterator[PIL.Image.Image]) -> Callable[[PIL.Image.Image], Image]:
    """Scales 16 bits to 8. Data that fills little of that range would look black: stretch it."""

    def values(band: PIL.Image.Image) -> Floats:
        return np.nan_to_num(np.asarray(band, dtype=np.float32), posinf=0, neginf=0)

    ends = [float(end) for each in map(values, bands) for end in (each.min(), each.max())]
    low, high = min(ends), max(ends)
    if low >= 0 and 4096 <= high <= 65535:
        low, high = 0, 65535
    return lambda band: np.rint((values(band) - low) * (255 / (high - low or 1))).astype(np.uint8)


def load_nonblank(path: str | os.PathLike[str]) -> Image:
    """`load_image`, for work that has nothing to go on in a picture of one flat colour."""
    return require_nonblank(load_image(path), str(path))


def require_nonblank(image: Image, name: str) -> Image:
    if is_blank(image):
        raise InputError(f"{name}: the picture is blank (one flat colour)")
    return image


def is_blank(image: Image) -> bool:
    # One row settles nearly every real picture without a pass over the rest.
    return all(bool((part == image[0, 0]).all()) for part in (image[len(image) // 2], image))


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: end the name with a picture format, such as .png or .jpg")


def save_image(path: Path, image: Image) -> None:
    """Write a picture, with no metadata, in the format that the file's suffix names."""
    check_picture_name(path)
    lossy = path.suffix.lower() not in _SUFFIXES_OF["TIFF"]  # Pillow's TIFF refuses a quality
    with replacing(path) as scratch:
        try:
            PIL.Image.fromarray(image).save(scratch, None, **({"quality": 95} if lossy else {}))
        except _DAMAGE as error:
            if getattr(error, "errno", None):
                raise
            size = f"{image.shape[1]}x{image.shape[0]}"
            raise InputError(f"{path}: this format cannot hold {size} pixels; try .png") from error
