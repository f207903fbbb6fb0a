import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider

from facelab.gui.theme import GREEN, PINK, YELLOW
from facelab.gui.widgets.controls import Control
from facelab.media.pictures import load_image, save_image
from facelab.media.samples import PORTRAIT
from facelab.twoview.geometry import transfer
from tests.gui.acting import LEFT, click, drop, pixels_in, press, seen
from tests.gui.test_detect_panel import plug_in  # noqa: F401
from tests.support import portrait, write_clip


@pytest.fixture
def panel(window, until):
    press(window, "Match")
    until(lambda: "inliers" in window.match.caption.text())
    return window.match


@pytest.fixture
def settle(panel, until, qtbot):
    """Presses buttons, waits for the result, and gives the sentence under the pictures."""

    def press_and_wait(*names):
        for name in names:
            press(panel, name)
        until(lambda: not panel.busy)
        qtbot.wait(1)
        return panel.caption.text()

    return press_and_wait


def errors_in(sentence):
    return [float(number) for number in re.findall(r"off by ([\d.]+) px", sentence)]


def test_every_view_fits_and_explains_its_distinctly_named_controls(window, panel, settle):
    for name in panel.lens_choice.buttons:
        assert "…" not in settle(name) and not panel.banner.message
        assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 700
        for kind in (QAbstractButton, QSlider, QComboBox):
            for control in panel.findChildren(kind):
                assert not control.isVisible() or (control.toolTip() and control.accessibleName())
    names = [control.objectName() for control in panel.findChildren(Control)]
    assert len(set(names)) == len(names)


def test_every_view_copes_with_pictures_that_give_no_matches(window, panel, settle, tmp_path):
    save_image(tmp_path / "ramp.png", np.tile(np.arange(200, dtype=np.uint8), (150, 1)))
    drop(window, panel.views[0], tmp_path / "ramp.png")
    assert "no geometry found" in settle()
    for name in panel.lens_choice.buttons:
        assert "…" not in settle(name) and not panel.banner.message
        seen(panel)
    assert "needs a geometry" in panel.caption.text()


def test_the_correlation_map_peaks_at_the_clicked_points_partner(panel, settle):
    settle("Correlation map")
    xy = panel.pair.xy1[3], panel.pair.xy2[3]
    for side, other in enumerate(("right", "left")):
        click(panel.views[side], *xy[side])
        assert f"best correlation in the {other} picture" in settle()
        assert np.hypot(*(panel.figure.lens.found.peaks[0] - xy[1 - side])) < 3
        assert pixels_in(panel.views[side], GREEN) > 20


@pytest.mark.parametrize(("choice", "warped"), [("Right from left", 1), ("Left from right", 0)])
def test_a_turned_copy_fails_until_the_offer_of_invariance_is_taken(panel, settle, choice, warped):
    source = panel.source_section.controls
    source.warped_side.box.setCurrentText(choice)
    for slider, value in zip(source.sliders, (80, 0.8, 15), strict=True):
        slider.set_value(value)
    assert "no geometry found" in settle("Homography") and "upright" in panel.advice.text.text()
    assert "inliers" in settle("Try invariant patches") and not panel.advice.isVisible()
    assert panel.views[warped].badge.startswith("Warp of")
    points, truth = np.array([[250, 150], [500, 350]]), source.warp().homography((500, 741))
    found = transfer(panel.pair.fit.matrix, points, 2 - warped)
    assert np.abs(found - transfer(truth, points)).max() < 1
    assert "mosaic" in settle("Mosaic")
    settle("Sample")
    assert source.warped_side.value is None


def test_a_plane_is_explained_and_gets_no_epipoles(panel, settle):
    panel.source_section.controls.warped_side.set_value(1)
    assert "do not determine the epipoles" in settle("Epipoles, residuals")
    assert "homography" in panel.advice.text.text() and not panel.advice.offer.isVisible()
    assert "Not rectified" in settle("Rectified")


def test_ransac_steps_scrubs_and_follows_its_seed(panel, settle):
    assert "inliers after refinement" in settle("RANSAC")
    lens = panel.figure.lens
    lens.transport.slider.setValue(0)
    first, picture = settle(), seen(panel.views[0])
    assert first.startswith("Trial 1: 7 matches") and pixels_in(panel.views[0], YELLOW) > 300
    assert settle("Step").startswith("Trial 2") and (seen(panel.views[0]) != picture).any()
    lens.transport.slider.setValue(lens.transport.count)
    assert "inliers after refinement" in settle()
    lens.transport.slider.setValue(0)
    assert settle() == first
    trials = lens.transport.count
    panel.adder.count.set_value(200)
    panel.controls.seed.set_value(7)
    settle()
    assert lens.transport.count > 5 * trials and "seed 7" in lens.terms.text()


def test_the_line_warm_up_plays_to_its_end_and_takes_new_points(panel, settle, until):
    assert "2 points give a line" in settle("Line warm-up")
    lens = panel.figure.lens
    lens.transport.speed.box.setCurrentText("500 a second")
    press(panel, "Play")
    assert panel.caption.text().startswith("Trial 1:")
    until(lambda: "Done" in panel.caption.text())
    assert 48 <= int(re.search(r"(\d+) inliers", panel.caption.text())[1]) <= 60
    place = lens.field.canvas.mapFromScene(lens.field.item.vb.mapViewToScene(QPointF(50, 80)))
    QTest.mouseClick(lens.field.canvas.viewport(), LEFT, pos=place)
    assert "of 101 " in settle() and "of 100 " in settle("Remove my points")


def test_false_matches_break_least_squares_but_not_ransac(panel, settle):
    assert max(errors_in(settle("Least squares"))) < 0.2
    click(panel.views[0], 100, 80)
    click(panel.views[1], 600, 420)
    assert "and 1 false" in settle() and pixels_in(panel.views[1], PINK) > 20
    panel.adder.count.set_value(100)
    plain, robust = errors_in(settle())
    assert "and 101 false" in panel.caption.text() and plain > 2 and robust < 0.2
    assert "and 0 false" in settle("Remove false matches")


def test_the_histogram_holds_every_match_and_the_rectified_views_are_ruled(panel, settle):
    assert "Both epipoles are near infinity" in settle("Epipoles, residuals")
    counts = [bars.getData()[1].sum() for bars in panel.figure.lens.histogram.series]
    assert counts == [panel.pair.fit.inliers.sum(), (~panel.pair.fit.inliers).sum()]
    assert settle("Rectified").startswith("Rectified")
    left, right = panel.figure.lens.views
    assert left.picture.bounds == right.picture.bounds and not panel.views[0].isVisible()
    assert (seen(left)[..., 1] > seen(left)[..., 0] + 50).sum() > 5 * left.width()


def test_the_camera_shows_that_it_is_on_and_stops_with_the_panel(
    window,
    panel,
    until,
    plug_in,  # noqa: F811
    tmp_path,
):
    cameras = plug_in(write_clip(tmp_path / "clip.mp4", frames=200))
    press(panel, "Camera on the right")
    until(lambda: panel.pair.shapes[1] != panel.pair.shapes[0])
    assert "Camera on" in panel.views[1].badge and "Camera" not in panel.views[0].badge
    press(window, "Detect")
    until(lambda: not cameras[0].isOpened())
    assert "Camera on" not in panel.views[1].badge


def test_no_camera_gives_a_message_and_loses_nothing(panel, settle, plug_in):  # noqa: F811
    plug_in("no such device")
    assert "inliers" in settle("Camera on the left")
    assert "could not be opened" in panel.banner.message
    assert panel.views[0].badge == "motorcycle_left.png"


def test_exports_read_back(panel, settle, answer, tmp_path):
    files = {"Matrix": "F.txt", "Table": "matches.csv", "Figure": "figure.png"}
    for name, file in files.items():
        answer(tmp_path / file)
        settle(name)
    assert (np.loadtxt(tmp_path / "F.txt") == panel.pair.fit.matrix).all()
    table = np.genfromtxt(tmp_path / "matches.csv", delimiter=",", names=True)
    assert table["y2"] == pytest.approx(panel.pair.xy2[:, 1], abs=1e-3)
    assert (table["inlier"] == panel.pair.fit.inliers).all()
    assert load_image(tmp_path / "figure.png").std() > 30


def test_an_export_never_replaces_an_input(window, panel, settle, answer, tmp_path):
    save_image(mine := tmp_path / "mine.png", portrait())
    before = mine.read_bytes()
    window.open_paths([mine, PORTRAIT])
    settle()
    answer(mine)
    settle("Figure")
    assert "this is an input" in panel.banner.message and mine.read_bytes() == before
