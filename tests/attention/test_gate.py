import numpy as np
import pytest

import facelab
from facelab.cascade.scan import GATED
from facelab.cascade.survey import survey
from facelab.errors import InputError
from facelab.media.pixels import to_grey
from facelab.streams import finish
from tests.support import small_portrait, stock

GREY = to_grey(small_portrait(300))


def surveyed(detector, gate=None):
    return finish(survey(detector, GREY, detector.defaults, gate))


@pytest.mark.parametrize("seed", range(4))
def test_windows_on_the_mask_are_judged_as_without_a_gate(seed):
    detector, gate = facelab.load_detector("frontal"), np.random.default_rng(seed).random((9, 7))
    gate = gate < 0.3
    whole, gated = surveyed(detector), surveyed(detector, gate)
    for level, depths in gated.depths.items():
        shown = depths != GATED
        assert (depths[shown] == whole.depths[level][shown]).all()
        corners = np.indices(depths.shape).reshape(2, -1).T * level.step - level.margin
        cells = (corners + detector.cascade.width / 2) * gate.shape / level.size[::-1]
        assert shown.ravel()[gate[tuple(cells.astype(int).T)]].all()
    passed = sum((d == len(detector.cascade.stages)).sum() for d in gated.depths.values())
    assert len(gated.windows) == passed
    assert 0.2 < gated.gate_cost(whole.detections).saved < 0.75


@pytest.mark.parametrize("model", ["faces", stock("frontalface_alt2")], ids=["ours", "OpenCV"])
def test_an_open_gate_changes_nothing_and_a_shut_one_hides_every_view(model):
    detector = facelab.load_detector(model)
    whole = surveyed(detector).detections
    opened, shut = (surveyed(detector, np.full((3, 3), value)) for value in (True, False))
    assert len(whole) and np.array_equal(opened.detections.scores, whole.scores)
    assert opened.gate_cost(whole).saved == 0 and not len(opened.gate_cost(whole).lost)
    assert shut.gate_cost(whole).saved == 1 and not len(shut.detections)
    assert np.array_equal(shut.gate_cost(whole).lost, whole.boxes)
    assert shut.funnel.alive[0] == 0 and (shut.attention() == -1).all()
    with pytest.raises(InputError, match="gate"):
        surveyed(detector, np.ones((0, 3), bool))
