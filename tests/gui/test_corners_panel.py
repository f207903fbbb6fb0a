import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from facelab.corners.changes import CHANGES
from facelab.gui.theme import YELLOW
from facelab.gui.widgets.controls import Control
from facelab.media.pictures import load_image, save_image
from tests.gui.acting import click, drop, move, pixels_in, press, seen
from tests.support import portrait

SQUARE = np.pad(np.full((40, 40), 200, np.uint8), 30)


@pytest.fixture
def panel(window, until):
    press(window, "Corners")
    until(lambda: not window.corners.busy)
    return window.corners


@pytest.fixture
def caption(panel, until):
    """The sentence under the picture, once the work is done."""
    return lambda: until(lambda: not panel.busy) or panel.caption.text()


def test_the_probe_follows_the_pointer_until_a_click_holds_it(panel, caption):
    assert caption().startswith("A corner")
    panel.paste(SQUARE)
    caption()
    view, before = panel.probe.picture, seen(panel.probe.sketches[1])
    for x, y, verdict in (50, 30, "A contour"), (30, 30, "A corner"), (10, 10, "A flat region"):
        move(view, x, y)
        assert caption().startswith(verdict) and f"({x}, {y})" in caption()
    assert (seen(panel.probe.sketches[1]) != before).any()
    click(view, 50, 30)
    move(view, 10, 10)
    caption()
    QTest.keyClick(view, Qt.Key.Key_Right)
    assert "(51, 30)" in caption()


def test_the_maps_follow_the_threshold_and_a_click_asks_why(panel, caption):
    press(panel, "Maps")
    caption()
    marked, points = pixels_in(panel.maps.pictures[1], YELLOW), len(panel.maps.points)
    panel.maps.threshold.set_value(0.2)
    caption()
    assert (
        0 < pixels_in(panel.maps.pictures[1], YELLOW) < marked and len(panel.maps.points) < points
    )
    panel.paste(SQUARE)
    assert "4 of them are local maxima" in caption() and (panel.maps.points % 1).all()
    panel.maps.subpixel.set_value(False)
    caption()
    assert not (panel.maps.points % 1).any()
    click(panel.maps.pictures[2], *panel.maps.points[0] + 0.7)
    assert caption().startswith("A corner") and panel.probe.isVisible()


def test_the_peaks_stand_in_the_ratio_of_the_zoom(panel, caption):
    press(panel, "Scale")
    panel.scale.zoom.set_value(3)
    assert "for a zoom of 3" in caption()
    assert panel.scale.shown.pair.ratio == pytest.approx(3, rel=0.1)
    panel.paste(np.pad(SQUARE, 150))
    caption()
    click(panel.scale.pictures[0], 20, 20)
    assert "no characteristic scale" in caption()


def test_the_bench_draws_explains_and_exports(panel, caption, answer, tmp_path):
    panel.paste(portrait()[:256, 100:356])
    panel.bench.change.set_value(CHANGES[1])
    press(panel, "Repeatability")
    assert caption().startswith("Harris, zoomed 1.4×")
    assert [len(curve.xData) for curve in panel.bench.curves.curves.values()] == [9] * 7
    panel.bench.curves.pointed.emit(QPointF(3, 1))
    assert caption().startswith("Scale-adapted Harris, zoomed 3×")
    for name, action in ("a.csv", "CSV…"), ("a.png", "Figure…"), ("a.svg", "Figure…"):
        answer(tmp_path / name)
        press(panel, action)
        caption()
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8").splitlines()))
    assert (
        len(rows) == 63
        and rows[0]["repeatability"] == "1"
        and float(rows[0]["information_bits"]) > 3
    )
    assert load_image(tmp_path / "a.png").shape[1] == 2 * panel.bench.width()
    assert "Information content" in "".join(
        ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    )


def test_cancel_stops_the_bench(panel, caption, until):
    press(panel, "Repeatability")
    until(lambda: panel.bench.trials)
    panel.activity.cancel_button.click()
    assert caption().startswith("Cancelled") and len(panel.bench.trials) < 7 * 13


def test_a_dropped_sequence_goes_to_the_bench_and_is_never_overwritten(
    window, panel, caption, answer, tmp_path
):
    folder = tmp_path / "wall"
    folder.mkdir()
    for number in (1, 2):
        save_image(folder / f"img{number}.png", portrait()[:200, 10 * number :])
    drop(window, panel, folder)
    caption()
    assert "no H1to2.txt" in panel.banner.message and panel.probe.isVisible()
    (folder / "H1to2.txt").write_text("1 0 -10\n0 1 0\n0 0 1")
    drop(window, panel, folder)
    assert caption().startswith("Harris, picture 2") and "(100%)" in caption()
    answer(folder / "img2.png")
    press(panel, "Figure…")
    caption()
    assert "would be overwritten" in panel.banner.message


def test_every_view_copes_with_a_tiny_picture(panel, caption):
    panel.paste(np.array([[0, 255, 0], [255, 0, 90]], np.uint8))
    for view in panel.views:
        press(panel, view.name)
        assert "…" not in caption() and not panel.banner.message
        assert seen(view).std() > 0


def test_settings_have_distinct_names(panel):
    names = [control.objectName() for control in panel.findChildren(Control)]
    assert len(names) == len(set(names)) > 15
