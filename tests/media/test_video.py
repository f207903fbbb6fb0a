from contextlib import closing

import numpy as np
import pytest

import facelab
from facelab.media.recording import video_writer
from facelab.media.video import Video
from tests.support import portrait, write_clip


def test_frames_come_in_order_in_rgb_and_from_any_place(tmp_path):
    with closing(Video(write_clip(tmp_path / "vidéo 1.mp4", frames=12, rate=25))) as video:
        frames = list(video.frames())
        assert (video.length, video.rate, [f.number for f in frames]) == (12, 25, list(range(12)))
        assert np.abs(frames[0].pixels - portrait()[:240, 120:440].astype(int)).mean() < 6
        assert np.array_equal(next(video.frames(7)).pixels, frames[7].pixels)


def test_odd_sides_lose_no_pixels(tmp_path):
    with video_writer(tmp_path / "odd.mp4", 10) as append:
        append(portrait()[:101, :51])
    with closing(Video(tmp_path / "odd.mp4")) as video:
        assert next(video.frames()).pixels.shape == (102, 52, 3)


def test_a_file_that_is_no_video_is_named(tmp_path):
    (tmp_path / "fake.mp4").write_text("hello")
    with pytest.raises(facelab.InputError, match=r"fake\.mp4: not a video"):
        Video(tmp_path / "fake.mp4")


def test_an_empty_recording_leaves_no_file(tmp_path):
    with pytest.raises(facelab.InputError, match="no frame"), video_writer(tmp_path / "a.mp4", 10):
        pass
    assert list(tmp_path.iterdir()) == []
