import numpy as np
import pytest

from facelab.gui.theme import GREEN, SKY, YELLOW
from facelab.media.pictures import save_image
from facelab.media.samples import PORTRAIT
from tests.gui.acting import click, drag, drop, move, on_screen, pixels_in, press, scroll, seen


@pytest.fixture
def panel(window, until):
    press(window, "Match")
    until(lambda: "inliers" in window.match.caption.text())
    return window.match


def test_each_step_is_a_layer(panel):
    left = panel.views[0]
    assert "500" in panel.steps[0].count.text() and "ms" in panel.steps[2].time.text()
    before = pixels_in(left, SKY), pixels_in(left, YELLOW)
    press(panel, "3  RANSAC")
    assert pixels_in(left, SKY) < before[0] / 20
    press(panel, "1  Harris points")
    assert pixels_in(left, YELLOW) < before[1] / 5
    with_matches = seen(left)
    press(panel, "2  Correlation")
    assert (seen(left) != with_matches).any()


def test_a_control_acts_while_it_is_dragged(panel, until):
    slider = panel.controls.points
    slider.slider.setSliderDown(True)
    slider.set_value(100)
    until(lambda: "<b>100</b> left" in panel.steps[0].count.text())
    assert panel.caption.text().startswith(f"{len(panel.pair.matches)} matches")


def test_hovering_a_match_shows_its_patches_and_score(panel):
    worst = int(np.argmin(panel.pair.matches.scores))
    before = seen(panel.patch_card.patches)
    scroll(panel.views[1], *panel.pair.xy2[worst], 8)
    move(panel.views[1], *panel.pair.xy2[worst])
    assert f"{panel.pair.matches.scores[worst]:.3f}" in panel.patch_card.verdict.text()
    assert (seen(panel.patch_card.patches) != before).any()


@pytest.mark.parametrize("side", [0, 1])
def test_a_click_draws_the_epipolar_line_in_the_other_picture(panel, side):
    click(panel.views[side], 400, 310)
    other = panel.views[1 - side]
    rows, columns = np.nonzero(np.abs(seen(other) - (0x22, 0xC7, 0x9A)).max(axis=2) < 8)
    assert np.ptp(columns) > 0.95 * other.width()
    assert np.abs(rows - on_screen(other, 0, 310).y()).max() < 5  # the sample pair is rectified


def test_under_a_homography_a_click_marks_one_point(panel, until):
    press(panel, "Homography")
    until(lambda: "where H maps" in panel.caption.text())
    click(panel.views[0], 400, 310)
    assert 20 < pixels_in(panel.views[1], GREEN) < 250


def test_the_views_zoom_about_the_pointer_and_pan_together(panel):
    left, right = panel.views
    anchor, scale = on_screen(left, 300, 250), left.scale
    scroll(left, 300, 250, 6)
    assert left.scale > 3 * scale and right.scale == pytest.approx(left.scale, rel=0.01)
    assert (on_screen(left, 300, 250) - anchor).manhattanLength() < 1
    drag(left, (300, 250), (320, 250))
    assert on_screen(left, 300, 250).x() - anchor.x() == pytest.approx(20 * left.scale, abs=2)


def test_a_picture_goes_where_it_is_dropped(window, panel, until):
    drop(window, panel.views[1], PORTRAIT)
    until(lambda: "no geometry found" in panel.caption.text())
    assert [view.badge for view in panel.views] == ["motorcycle_left.png", "astronaut.png"]


def test_a_bad_picture_gets_a_message_and_loses_nothing(panel, until, answer, tmp_path):
    save_image(tmp_path / "<b>white.png", np.full((99, 99), 255, np.uint8))
    answer(tmp_path / "<b>white.png")
    press(panel, "Left…")
    until(lambda: "<b>white.png: the picture is blank" in panel.banner.message)
    assert "inliers" in panel.caption.text() and panel.views[0].badge == "motorcycle_left.png"
