import csv
import struct
import threading
import zlib

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

import facelab
from facelab.files import files_in
from facelab.media import pictures
from facelab.media.pictures import (
    PICTURE_SUFFIXES,
    load_nonblank,
    load_reduced,
    picture_size,
    save_image,
)
from facelab.media.pixels import resize_linear, to_grey, to_rgb
from facelab.media.room import room_for
from tests.support import portrait


def chunk(kind, content):
    return (
        struct.pack(">I", len(content))
        + kind
        + content
        + struct.pack(">I", zlib.crc32(kind + content))
    )


def test_the_orientation_tag_is_applied(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(portrait()[:40, :60]).save(tmp_path / "é.png", exif=exif)
    assert np.array_equal(
        facelab.load_image(tmp_path / "é.png"), np.rot90(portrait()[:40, :60], -1)
    )


def test_sixteen_bits_are_scaled_not_clipped(tmp_path):
    PIL.Image.fromarray(np.array([[0, 257 * 100, 65535]], np.uint16)).save(tmp_path / "deep.png")
    assert facelab.load_image(tmp_path / "deep.png").tolist() == [[0, 100, 255]]


@pytest.mark.parametrize("suffix", [".png", ".JPG", ".tif", ".bmp", ".webp"])
def test_what_is_saved_loads_again(tmp_path, suffix):
    save_image(tmp_path / f"a{suffix}", portrait())
    assert np.abs(facelab.load_image(tmp_path / f"a{suffix}") - portrait().astype(int)).mean() < 4


def test_bad_files_are_named_with_their_cause(tmp_path):
    save_image(tmp_path / "whole.png", portrait())
    save_image(tmp_path / "blank.png", np.full((9, 9, 3), (9, 80, 7), np.uint8))
    whole = (tmp_path / "whole.png").read_bytes()
    sizes = {"huge": (40_000, 40_000), "large": (17_000, 17_000), "thin": (600_000, 1)}
    for name, size in sizes.items():
        header = chunk(b"IHDR", struct.pack(">II", *size) + whole[24:29])
        (tmp_path / f"{name}.png").write_bytes(whole[:8] + header + whole[33:])
    (tmp_path / "nothing.png").touch()
    (tmp_path / "cut.png").write_bytes(whole[:5000])
    (tmp_path / "text.png").write_text("hello")
    causes = {"cut": "damaged", "text": "not a picture", "none": "no such", "nothing": "empty"}
    for name, cause in (causes | {"blank": "blank"} | dict.fromkeys(sizes, "limit")).items():
        with pytest.raises(facelab.InputError, match=rf"{name}\.png: .*{cause}"):
            load_nonblank(tmp_path / f"{name}.png")


@pytest.mark.parametrize("pixels", [np.zeros((4, 4)), np.zeros((0, 4), "u1"), np.zeros(4, "u1")])
def test_arrays_that_are_not_pictures_are_refused(pixels):
    with pytest.raises(facelab.InputError, match="a picture must"):
        to_grey(pixels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("mode", ["RGB", "LA", "P", "I;16"])
def test_bands_of_rows_join_up_in_every_orientation(tmp_path, monkeypatch, orientation, mode):
    exif, path = PIL.Image.Exif(), tmp_path / "a.png"
    exif[0x0112] = orientation
    stored = PIL.Image.fromarray(portrait()[:23, :30])
    (stored.convert("L") if mode == "I;16" else stored).convert(mode).save(path, exif=exif)
    with PIL.Image.open(path) as picture:
        PIL.ImageOps.exif_transpose(picture).save(tmp_path / "upright.png")
    expected = facelab.load_image(tmp_path / "upright.png")
    monkeypatch.setattr(pictures, "_BAND_PIXELS", 5 * 30)
    assert np.array_equal(facelab.load_image(path), expected)


def test_the_size_follows_a_tag_that_comes_after_the_pixels(tmp_path):
    exif, path = PIL.Image.Exif(), tmp_path / "a.png"
    exif[0x0112] = 6
    save_image(path, portrait()[:40, :60])
    whole = path.read_bytes()
    path.write_bytes(whole[:-12] + chunk(b"eXIf", exif.tobytes()[6:]) + whole[-12:])
    assert picture_size(path) == facelab.load_image(path).shape[1::-1] == (40, 60)


def test_damaged_tags_do_not_spoil_the_pixels(tmp_path):
    PIL.Image.fromarray(portrait()[:40, :60]).save(tmp_path / "a.png", exif=b"Exif\0\0no tags")
    assert np.array_equal(facelab.load_image(tmp_path / "a.png"), portrait()[:40, :60])


def test_a_huge_file_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PICTURE_BYTES", 10**6)
    (tmp_path / "a.webp").write_bytes(bytes(10**6 + 1))
    with pytest.raises(facelab.InputError, match=r"a\.webp: larger than the limit of 1 MB"):
        facelab.load_image(tmp_path / "a.webp")


def test_a_format_that_cannot_hold_the_picture_is_named(tmp_path):
    with pytest.raises(facelab.InputError, match=r"a\.webp: this format cannot hold 17000x2"):
        save_image(tmp_path / "a.webp", np.zeros((2, 17_000, 3), np.uint8))
    assert not list(tmp_path.iterdir())


def test_opencv_runs_out_of_memory_as_python_does():
    with pytest.raises(MemoryError):
        resize_linear(portrait(), 2**30, 2**30)


def test_large_pictures_take_turns_in_memory():
    entered = threading.Event()

    def third():
        with room_for((16_320, 12_240)):
            entered.set()

    with room_for((16_320, 12_240)), room_for((12_240, 16_320)), room_for((640, 480)):
        (waiting := threading.Thread(target=third)).start()
        assert not entered.wait(0.05)
    waiting.join()
    assert entered.is_set()


def difference(pixels, reference, size):
    """The mean, weighted by the reference's opacity. Grey pixels are held against its grey."""
    image = PIL.Image.fromarray(pixels)
    seen, wanted, opacity = (
        np.asarray(each.resize(size, PIL.Image.Resampling.BOX), float)
        for each in (image, reference.convert(image.mode), reference.getchannel("A"))
    )
    return np.average(np.abs(seen - wanted).reshape(*opacity.shape, -1).mean(axis=2), None, opacity)


def test_real_files_look_as_their_references_do(data):
    folder = data / "formats"
    rows = list(csv.DictReader((folder / "expected.csv").read_text("utf-8").splitlines()))
    listed = files_in(folder, PICTURE_SUFFIXES)
    assert rows and {folder / row["file"] for row in rows} <= set(listed)
    for row in rows:
        path, size = folder / row["file"], (int(row["width"]), int(row["height"]))
        with PIL.Image.open(folder / row["reference"]) as file:
            reference = file.convert("RGBA")
        whole, reduced = to_rgb(facelab.load_image(path)), load_reduced(path, 0.5)
        assert whole.shape[1::-1] == picture_size(path) == size, path
        assert all(2 * side >= full for side, full in zip(reduced.shape[1::-1], size, strict=True))
        assert difference(whole, reference, reference.size) <= 4, path
        assert difference(reduced, reference, min(reference.size, reduced.shape[1::-1])) <= 4, path
