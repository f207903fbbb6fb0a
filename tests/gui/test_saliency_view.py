import math

import pytest

from facelab.attention.stimuli import odd_colour, odd_orientation
from facelab.gui.theme import YELLOW
from tests.gui.acting import click, pixels_in, press, seen
from tests.support import write_clip


@pytest.fixture
def panel(window, until):
    press(window, "Detect")
    press(window.detect, "Saliency")
    until(lambda: "fixations, the first at" in window.detect.caption.text())
    return window.detect


def test_the_maps_show_and_the_odd_bar_is_looked_at_first(panel, window, until):
    assert (
        window.width() == 1280
        and panel.viewer.saliency.inspector.accessibleName() == "Saliency maps"
    )
    assert all(seen(view).std() > 10 for view in panel.viewer.saliency.maps.values())
    for name, stimulus in ("Odd colour", odd_colour), ("Odd orientation", odd_orientation):
        panel.controls.stimulus.take_setting(name)
        until(lambda wanted=stimulus: panel.result.request.stimulus is wanted)
        first = [float(part) for part in panel.facts()["first fixation"].split(", ")]
        assert math.dist(first, stimulus().odd) < 25 and pixels_in(panel.view, YELLOW) > 100
    press(panel, "Boxes")
    until(lambda: panel.caption.text().startswith("1 detection "))


def test_the_gate_reports_its_cost_and_why_names_it(panel, until):
    assert "windows saved" not in panel.facts()
    press(panel, "Gate the scan")
    panel.controls.share.set_value(0.05)
    until(lambda: panel.result.request.gate_share == 0.05)
    facts = panel.facts()
    assert int(facts["windows saved"].rstrip("%")) > 70 and facts["faces lost"] in "01"
    assert f"saves {facts['windows saved']} of the windows" in panel.caption.text()
    click(panel.view, 500, 10)
    until(lambda: "the gate hid it" in panel.caption.text())
    assert "gated" in panel.view.badge


def test_the_gate_never_acts_on_hidden_faces_and_is_not_remembered(
    panel, window, open_window, until
):
    press(panel, "Gate the scan")
    panel.controls.hiding.set_value("blur")
    until(lambda: panel.result.request.hiding_style)
    assert panel.result.findings[0].gate is None and panel.result.findings[0].tracks
    assert not panel.controls.gate.isEnabled() and "windows saved" not in panel.facts()
    window.close()
    assert not open_window().detect.controls.gate.value


def test_the_maps_follow_a_video(panel, until, tmp_path):
    totals = set()
    panel.shown.connect(lambda result: totals.add(result.findings[0].saliency.total.tobytes()))
    panel.open_paths([write_clip(tmp_path / "clip.mp4")])
    until(lambda: len(totals) > 2)
    assert "fixation" in panel.caption.text()
