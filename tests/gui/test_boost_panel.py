import numpy as np
import pytest

from facelab.errors import InputError
from facelab.gui.classroom.director import apply_settings
from facelab.gui.theme import theme
from tests.gui.acting import click, drag, drop, pixels_in, press


@pytest.fixture
def panel(window, until):
    press(window, "Boost")
    until(lambda: not window.boost.busy)
    return window.boost


@pytest.fixture
def settled(panel, until):
    def facts(**settings):
        assert not list(apply_settings(panel, settings))
        until(lambda: not panel.busy)
        return panel.facts()

    return facts


def test_rounds_step_seek_and_wind_back(panel, settled):
    first = settled()
    assert first["round"] == "1" and first["alpha"] in panel.board.formulas.text()
    assert pixels_in(panel.board.plane, theme.colours.third) > 100
    press(panel, "Step")
    assert settled()["round"] == "2"
    panel.transport.seek(299)
    assert settled()["round"] == "300" and panel.transport.position == 299
    assert settled(Cost="Sigmoid")["round"] == "300"
    assert "exponential cost" in panel.board.errors.legend.text()
    panel.transport.seek(0)
    assert settled(Cost="Exponential") == first


def test_each_view_shows_its_plot_and_mails_have_a_rule_in_words(panel, settled):
    assert settled(Points="Mails")["rule"] == 'the mail contains "buy"'
    for view, plot in (("Margins", panel.board.margins), ("Gradient descent", panel.board.line)):
        settled(View=view)
        assert plot.isVisible() and len(list(plot.table())) > 40
    click(panel.board.plane, 0.8, 0.3)
    assert panel.caption.text().startswith("This mail (buy")


def test_the_student_can_drag_a_stump_to_the_best_place(panel, settled):
    assert float(settled(View="Your turn")["your error"]) > float(panel.facts()["best error"])
    best = panel.board.plane.frame.cuts[1]
    panel.controls.direction.set_value(best.column)
    drag(panel.board.plane, (0.1, 0.1), [(best.threshold + 1.5) / 3] * 2)
    facts = panel.facts()
    assert float(facts["your error"]) == pytest.approx(float(facts["best error"]), abs=0.011)


def test_painted_points_outlast_a_fresh_start_and_a_session(panel, settled):
    press(panel, "Blue")
    click(panel.board.plane, 0.2, 0.5)
    assert settled() and "only one class" in panel.caption.text()
    press(panel, "Orange")
    click(panel.board.plane, 0.8, 0.5)
    painted, kept = settled(), panel.inputs()
    assert "perfect" in panel.caption.text() and panel.transport.count == 1
    panel.start()
    assert settled() != painted and settled(Points="My points") == painted
    press(panel, "Clear")
    assert settled() == {}
    panel.restore(kept)
    assert settled() == painted
    with pytest.raises(InputError):
        panel.restore({"points": np.full((2, 3), np.nan)})


def test_a_dropped_table_offers_its_label_columns(window, panel, settled, tmp_path):
    rows = "".join(f"{n},{'ab'[n % 2]},{'yes' if n > 19 else 'no'}\n" for n in range(40))
    (path := tmp_path / "t.csv").write_text("age,group,old\n" + rows)
    drop(window, panel.board, path)
    assert settled()["rule"].startswith("age ≥ ") and panel.input_files() == [path]
    panel.restore(panel.inputs())
    assert float(settled(**{"Label column": "group"})["epsilon"]) > 0.2
