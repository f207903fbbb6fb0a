import csv
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

import facelab
from facelab.media.pictures import load_nonblank, save_image
from facelab.media.pixels import to_grey, to_rgb
from tests.support import portrait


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
    header = b"IHDR" + struct.pack(">II", 40_000, 40_000) + whole[24:29]
    (tmp_path / "huge.png").write_bytes(
        whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
    )
    (tmp_path / "cut.png").write_bytes(whole[:5000])
    (tmp_path / "text.png").write_text("hello")
    causes = {"cut": "damaged", "text": "not a picture", "none": "no such", "huge": "limit"}
    for name, cause in (causes | {"blank": "blank"}).items():
        with pytest.raises(facelab.InputError, match=rf"{name}\.png: .*{cause}"):
            load_nonblank(tmp_path / f"{name}.png")


@pytest.mark.parametrize("pixels", [np.zeros((4, 4)), np.zeros((0, 4), "u1"), np.zeros(4, "u1")])
def test_arrays_that_are_not_pictures_are_refused(pixels):
    with pytest.raises(facelab.InputError, match="a picture must"):
        to_grey(pixels)


def test_real_files_look_as_their_references_do(data):
    folder = data / "formats"
    wrong = []
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        image = PIL.Image.fromarray(to_rgb(facelab.load_image(folder / row["file"])))
        with PIL.Image.open(folder / row["reference"]) as file:
            reference = np.asarray(file.convert("RGBA"), float)
        reduced = np.asarray(image.resize(reference.shape[1::-1], PIL.Image.Resampling.BOX))
        difference = np.abs(reduced - reference[..., :3]).mean(axis=2)
        error = np.average(difference, weights=reference[..., 3])
        if image.size != (int(row["width"]), int(row["height"])) or error > 4:
            wrong.append(row["file"])
    assert wrong == []
