import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import facelab
from facelab.cascade.channels import channel_stack
from facelab.cascade.forest import Frames, cut_frames
from facelab.cascade.model import Cascade, Stage
from facelab.cascade.resample import Halvings
from facelab.cascade.stack import Stack
from facelab.media.samples import lfw_faces
from facelab.training.forests import regression_rounds
from facelab.training.pruning import pruned
from facelab.training.samples import Samples
from facelab.training.tree_search import Effort
from tests.support import small_portrait


def cells(patches):
    table = channel_stack(patches).table[..., : len(patches)]
    return np.moveaxis(np.diff(np.diff(table, axis=1), axis=2), 3, 0)


def plain_cells(patch):
    def pooled(values):
        return values.reshape(20, 2, 20, 2).sum(axis=(1, 3))

    patch = patch.astype(float)
    down, across = (ndimage.correlate1d(patch, [-1, 0, 1], axis, mode="nearest") for axis in (0, 1))
    length, angle = np.hypot(across, down), np.arctan2(down, across)
    grey, edge = pooled(patch), pooled(length)
    local = np.divide(
        *(ndimage.uniform_filter(v, 5, mode="constant") for v in (edge, edge * 0 + 1))
    )
    tunings = (np.abs(np.cos(angle - k * np.pi / 6)) - np.cos(np.pi / 6) for k in range(6))
    return [
        np.clip(128 + 45 * (grey - grey.mean()) / np.sqrt(grey.var() + 16), 0, 255),
        100 * edge / (edge.mean() + 4),
        *(
            1000 * pooled(length * np.maximum(t, 0)) / (local + edge.mean() / 4 + 4)
            for t in tunings
        ),
    ]


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_channels_equal_their_plain_definition(seed):
    corners = np.random.default_rng(seed).integers(0, 160, (19, 2))
    patches = np.stack([small_portrait()[y : y + 40, x : x + 40] for y, x in corners])
    assert np.abs(cells(patches) - [plain_cells(patch) for patch in patches]).max() < 0.6


def test_a_frame_undoes_a_turn_a_mirror_and_a_size():
    grey = small_portrait(512)
    upright = cut_frames(Halvings(grey), Frames.of(np.array([[160.0, 60, 120, 120]])), 1)[0]
    other = np.ascontiguousarray(np.rot90(grey[:, ::-1], -1))
    frames = Frames.of(np.array([[512.0 - 180, 512 - 280, 120, 120]]), np.pi / 2, flip=-1)
    assert np.abs(cut_frames(Halvings(other), frames, 1)[0] - upright.astype(int)).max() <= 2


def test_regression_finds_where_a_spot_is():
    shifts = np.random.default_rng(0).uniform(-6, 6, 1500)
    y, x = np.mgrid[-20:20, -20:20]
    patches = (200 * np.exp(-((x - shifts[:, None, None]) ** 2 + y**2) / 30)).astype(np.uint8)
    samples = Samples(channel_stack(patches), np.ones(1500))
    rounds = regression_rounds(samples, shifts, Effort(2, 100), 0.5, seed=0)
    errors = [np.abs(next(rounds)[1]).mean() for _ in range(20)]
    assert errors[0] > 1.2 and errors[-1] < 0.25


def test_pruning_keeps_the_objects_and_rejects_sooner():
    stages = facelab.load_detector("frontal").cascade.stages[:14]
    loose = Cascade(24, 24, tuple(Stage(s.trees, -99) for s in stages), 2, carries_score=True)
    windows = np.concatenate(
        [lfw_faces()[:, y : y + 24, x : x + 24] for y in (0, 1) for x in (0, 1)]
    )
    owners = np.tile(np.arange(100), 4)
    tight = pruned(loose, windows, owners, loss=0.05)
    alive, _ = Samples(Stack.of(windows), np.ones(400)).judge(tight)
    assert len(set(owners[alive])) == pytest.approx(95, abs=1) and alive.mean() < 0.95
    assert tight.node_count == loose.node_count
    upside_down, _ = Samples(Stack.of(windows[:, ::-1]), np.ones(400)).judge(tight)
    assert upside_down.mean() < alive.mean() / 2
