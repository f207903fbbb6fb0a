import os
import struct
import sys
from contextlib import closing

import numpy as np
import pytest

import facelab
from facelab.media import video as videos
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


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
def test_a_name_that_would_crash_the_decoder_is_refused(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.mp4")).touch()
    with pytest.raises(facelab.InputError, match="must be UTF-8"):
        Video(path)


@pytest.mark.parametrize("name", ["顔 100%d #1.MP4", "e\u0301 😀.Avi"])
def test_any_name_will_do(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    with closing(Video(write_clip(folder / folder.name, frames=2))) as video:
        assert len(list(video.frames())) == 2 and video.damage is None


def test_damaged_frames_are_passed_over_and_a_cut_is_noticed(tmp_path):
    whole = write_clip(tmp_path / "a.avi", frames=12, rate=4).read_bytes()
    frame = whole.index(b"\xff\xd8", len(whole) // 2)
    (tmp_path / "hole.avi").write_bytes(whole[:frame] + bytes(800) + whole[frame + 800 :])
    (tmp_path / "cut.avi").write_bytes(whole[: len(whole) // 2])
    with closing(Video(tmp_path / "hole.avi")) as video:
        numbers = [frame.number for frame in video.frames()]
        assert (len(numbers), numbers[-1]) == (11, 11)
        assert "hole.avi: the video is damaged" in video.damage
    with closing(Video(tmp_path / "cut.avi")) as video:
        assert f"cut.avi: cut off after {len(list(video.frames()))} of 12" in video.damage


def test_a_phones_video_is_turned_upright(tmp_path):
    content = bytearray(write_clip(tmp_path / "a.mov", frames=1).read_bytes())
    struct.pack_into(">5i", content, content.index(b"tkhd") + 44, 0, 2**16, 0, -(2**16), 0)
    (tmp_path / "a.mov").write_bytes(content)
    with closing(Video(tmp_path / "a.mov")) as video:
        upright = np.rot90(portrait()[:240, 120:440], -1).astype(int)
        assert np.abs(next(video.frames()).pixels - upright).mean() < 6


def test_frames_over_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(videos, "MAX_FRAME_PIXELS", 320 * 240 - 1)
    with pytest.raises(facelab.InputError, match=r"a\.mp4: its frames are larger than the limit"):
        Video(write_clip(tmp_path / "a.mp4", frames=1))
