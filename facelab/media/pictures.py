"""Reading and writing picture files."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageOps
import pillow_heif

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.files import replacing

MAX_PIXELS = 256_000_000
_SUFFIXES_OF = {
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "HEIF": ".heic .heif",
    "PPM": ".pgm .ppm .pbm .pnm",
    "JPEG2000": ".jp2",
}
PICTURE_SUFFIXES = tuple(" ".join(_SUFFIXES_OF.values()).split())

pillow_heif.register_heif_opener()
# Pillow's own limit would refuse a 200-megapixel phone photograph.
if PIL.Image.MAX_IMAGE_PIXELS:
    PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def load_image(path: str | os.PathLike[str]) -> Image:
    """Read a picture, turned upright by its orientation tag, as uint8 (h, w) or (h, w, 3) RGB."""
    with _opened(path) as picture:
        return _upright(picture)


def load_reduced(path: Path, scale: float) -> Image:
    """`load_image` at no less than `scale` of the full size, maybe grey. JPEG decodes faster."""
    with _opened(path) as picture:
        if picture.format in ("JPEG", "MPO"):
            width, height = (max(1, math.ceil(side * scale)) for side in picture.size)
            picture.draft("L", (width, height))
        return _upright(picture)


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `load_image` gives, from the file's header."""
    with _opened(path) as picture:
        # The base class looks at the header only, where PNG's own method decodes every pixel.
        orientation = PIL.Image.Image.getexif(picture).get(PIL.ExifTags.Base.Orientation)
        turned = orientation in (5, 6, 7, 8) and picture.format != "TIFF"  # whose size is upright
        return (picture.height, picture.width) if turned else picture.size


def _upright(picture: PIL.Image.Image) -> Image:
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    return _eight_bit(picture)


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[PIL.Image.Image]:
    try:
        with PIL.Image.open(path, formats=list(_SUFFIXES_OF)) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise PIL.Image.DecompressionBombError
            yield picture
        return
    except PIL.Image.DecompressionBombError:
        cause = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    except PIL.UnidentifiedImageError:
        cause = "not a picture in a known format (JPEG, PNG, TIFF, WebP, HEIC, ...)"
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        system_cause = getattr(error, "strerror", None)
        cause = system_cause.lower() if system_cause else f"the picture is damaged ({error})"
    raise InputError(f"{path}: {cause}")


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


def _eight_bit(picture: PIL.Image.Image) -> Image:
    if picture.mode.startswith(("I", "F")):
        return _from_deep_grey(picture)
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        pixels = np.array(picture.convert(mode))
        pixels[np.asarray(picture.getchannel("A")) == 0] = 255
        return pixels
    return np.array(picture if picture.mode == mode else picture.convert(mode))


def _from_deep_grey(picture: PIL.Image.Image) -> Image:
    """Scale 16 bits to 8. Data that fills little of that range would look black: stretch it."""
    values = np.nan_to_num(np.asarray(picture, dtype=np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    if low >= 0 and 4096 <= high <= 65535:
        low, high = 0, 65535
    scaled: Image = np.rint((values - low) * (255 / (high - low or 1))).astype(np.uint8)
    return scaled


def save_image(path: Path, image: Image) -> None:
    """Write a picture, with no metadata, in the format that the file's suffix names."""
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: end the name with a picture format, such as .png or .jpg")
    with replacing(path) as scratch:
        lossy = path.suffix.lower() not in _SUFFIXES_OF["TIFF"]  # Pillow's TIFF refuses a quality
        PIL.Image.fromarray(image).save(scratch, None, **({"quality": 95} if lossy else {}))
