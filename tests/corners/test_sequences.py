import numpy as np
import pytest

from facelab.corners.sequences import read_sequence
from facelab.media.pictures import save_image
from tests.support import small_portrait


@pytest.mark.parametrize(
    "text",
    [
        "# x2 ~ H x1\n 1.5e+00 0 -4\n0 1 2\n0 0 1\n",
        "\ufeff1,5;0;-4\r\n0;1;2\r\n0;0;1\r\n",
        "[[1.5, 0, −4],\n [0, 1, 2],\n [0, 0, 1]]",
        "[1.5 0 -4; 0 1 2; 0 0 1] % by hand",
        "Homography 1 to 2\n\n1.5 0 -4\n0 1 2\n0 0 1",
        "H = np.array([[1.5, 0., -4.],\n [0., 1., 2.],\n [0., 0., 1.]])",
    ],
)
def test_a_homography_is_read_as_people_and_programs_write_it(tmp_path, text):
    for name in ("IMG1.PNG", "img2.jpg"):
        save_image(tmp_path / name, small_portrait(40))
    (tmp_path / "h1to2.TXT").write_bytes(text.encode())
    first, change, _ = read_sequence(tmp_path, 40)
    assert np.allclose(change.apply(first, 2).homography, [[1.5, 0, -4], [0, 1, 2], [0, 0, 1]])
