import csv
import shutil
import zipfile
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import Qt

import facelab
from facelab.gui.classroom.director import settings_of
from facelab.gui.classroom.lesson_file import shipped_lessons
from facelab.gui.theme import SKY, theme
from facelab.media.pictures import save_image
from facelab.media.samples import PORTRAIT
from facelab.media.video import Video
from tests.gui.acting import pixels_in, press
from tests.support import portrait, stock, write_training_folders

DOCS = Path(__file__).parents[2] / "docs"


def choose(menu, *texts):
    menu.aboutToShow.emit()
    (action,) = (a for a in menu.actions() if a.text().replace("&", "").startswith(texts[0]))
    return choose(action.menu(), *texts[1:]) if texts[1:] else action.trigger()


def play_through(window, until):
    """The text of every step, once it has been set up."""
    card, texts = window.lesson_card, []
    while card.lesson:
        until(lambda: not window.director.busy)
        assert not window.panel.banner.message and window.panel.title == card.step.panel
        assert card.isVisible() and card.pointer.isVisible() == bool(card.step.watch)
        until(lambda: card.text.heightForWidth(card.text.width()) <= card.text.height())
        texts.append(card.text.text())
        assert "…" not in texts[-1] + card.task.text() and "{" not in texts[-1]
        press(card, "Next" if card.index + 1 < len(card.lesson.steps) else "Finish")
    return texts


@pytest.mark.parametrize("number", range(1, len(shipped_lessons()) + 1))
def test_every_step_of_every_lesson_plays_and_quotes_live_numbers(window, until, number):
    choose(window.menus.lessons, f"{number} ")
    texts = play_through(window, until)
    assert len(texts) >= 4 and any(character.isdigit() for character in "".join(texts))


def test_the_manuals_lesson_follows_what_the_student_does(window, until, tmp_path):
    example = (DOCS / "teaching.md").read_text(encoding="utf-8").split("```toml")[1].split("```")[0]
    (tmp_path / "mine.TOML").write_text("\ufeff" + example, encoding="utf-8", newline="\r\n")
    window.open_paths([tmp_path / "mine.TOML"])
    until(lambda: window.lesson_card.text.text().startswith("With 50 points"))
    window.match.controls.points.set_value(100)
    until(lambda: window.lesson_card.text.text().startswith("With 100 points"))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('panel = "Matsch"', "panel must be one of"),
        ('panel = "Match"\nwacth = "x"', "'wacth'"),
        ('panel = "Match"\nclick = [1]', "[x, y]"),
        ("panel = Match", "line 4"),
        ('panel = "Match"\nset = { Pionts = 1 }', "no control called 'Pionts'"),
    ],
)
def test_a_faulty_lesson_says_what_is_wrong(window, until, tmp_path, step, cause):
    (tmp_path / "bad.toml").write_text(f'[[step]]\ntitle = "a"\ntext = "b"\n{step}')
    window.open_paths([tmp_path / "bad.toml"])
    until(lambda: cause in window.panel.banner.message)


def test_presentation_has_large_type_thick_lines_and_keys_for_stepping(window, until, qtbot):
    press(window, "Detect")
    panel = window.detect
    until(lambda: panel.result)
    type_size, ink = (
        panel.caption.font().pointSizeF(),
        pixels_in(panel.view, SKY) / panel.view.scale,
    )
    choose(window.menuBar().actions()[2].menu(), "Presentation")
    qtbot.wait(20)
    assert window.isFullScreen() and not panel.side.isVisible()
    assert panel.caption.font().pointSizeF() > 1.4 * type_size
    assert pixels_in(panel.view, SKY) / panel.view.scale > 1.2 * ink
    window.show_panel(window.train)
    until(lambda: window.train.transport.count)
    (action,) = (a for a in window.actions() if a.shortcut().toString() == "PgDown")
    action.trigger()
    until(lambda: window.train.transport.position == 1)
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    assert not (window.isFullScreen() or theme.presenting) and window.train.side.isVisible()


def test_views_plots_and_animations_export(window, until, answer, tmp_path):
    press(window, "Train")
    panel = window.train
    until(lambda: panel.transport.count)
    panel.transport.seek(3)
    until(lambda: panel.transport.position == 3 and not panel.busy)
    for name, *path in (
        ("roc.png", "As PNG", "ROC"),
        ("all.svg", "The whole panel"),
        ("error.csv", "Data", "Error"),
        ("roc.csv", "Data", "ROC"),
        ("film.gif", "The animation"),
        ("film.mp4", "The animation"),
    ):
        answer(tmp_path / name)
        choose(window.menus.export, *path)
        until(lambda name=name: f"{name}." in panel.banner.message)
        panel.banner.hide()
    assert facelab.load_image(tmp_path / "roc.png").shape[1] == 2 * panel.board.roc.width()
    assert "Heaviest samples" in "".join(
        ElementTree.parse(tmp_path / "all.svg").getroot().itertext()
    )
    errors, curve = (
        list(csv.DictReader((tmp_path / n).read_text(encoding="utf-8").splitlines()))
        for n in ("error.csv", "roc.csv")
    )
    expected = [each.training_error for each in panel.session.run.rounds[:4]]
    assert [float(row["error"]) for row in errors if row["series"] == "training"] == expected
    assert all(0 < float(row["false alarm rate"]) <= 1 for row in curve)  # not their logarithms
    with (
        PIL.Image.open(tmp_path / "film.gif") as gif,
        closing(Video(tmp_path / "film.mp4")) as video,
    ):
        assert gif.n_frames == video.length == 4


def test_a_session_reopens_the_same_after_its_folder_has_moved(
    open_window, until, answer, tmp_path
):
    home, first = tmp_path / "here", open_window()
    home.mkdir()
    for name, part in ("a.png", portrait()[:400, :400]), ("b.png", portrait()[9:409, 20:420]):
        save_image(tmp_path / name, part)
    first.open_paths([tmp_path / "a.png", tmp_path / "b.png"])
    first.match.controls.seed.set_value(7)
    first.match.controls.model.set_value("homography")
    first.open_paths([Path(stock("eye")), PORTRAIT], first.detect)
    first.detect.controls.min_size.set_value(30)
    first.open_paths([tmp_path / "b.png"], first.corners)
    for panel in (first.boost, first.data, first.evaluate):
        first.show_panel(panel)
    first.open_paths(write_training_folders(home), first.train)
    until(lambda: not any(panel.busy for panel in first.panels))
    first.train.controls.fields["seed"].set_value(5)
    until(lambda: not first.train.busy and first.train.session.run.settings.seed == 5)
    first.train.transport.seek(5)
    until(lambda: not first.train.busy and first.train.transport.position == 5)
    answer(home / "lecture.facelab")
    first.sessions.ask_to_save()
    until(lambda: first.train.banner.message.endswith("lecture.facelab."))

    def state(window):
        found = window.detect.result.findings[0]
        numbers = (
            window.match.pair.fit.matrix,
            found.survey.detections.boxes,
            window.corners.subject.grey,
        )
        shown = window.panel.title, found.model.name, window.train.facts(), window.boost.facts()
        return [settings_of(p) for p in window.panels], [each.tolist() for each in numbers], shown

    before = state(first)
    for panel in first.panels:
        panel.reset()
    first.close()
    for name in ("a.png", "b.png"):
        (tmp_path / name).unlink()
    second = open_window()
    second.open_paths([shutil.move(home, tmp_path / "there") / "lecture.facelab"])
    until(lambda: not second.scribe.busy and not second.director.busy)
    assert not second.panel.banner.message and state(second) == before


def test_a_damaged_session_is_refused_and_nothing_is_unpickled(window, until, tmp_path):
    (tmp_path / "text.facelab").write_text("hello")
    np.save(tmp_path / "objects.npy", np.array([{}]), allow_pickle=True)
    index = '{"format":"facelab-session","version":%d,"shown":"Match","panels":{"Match":{"inputs":'
    index += '{"pictures":{"array":"0"}},"settings":{},"position":0}}}'
    for name, version in ("pickle", 1), ("future", 2):
        with zipfile.ZipFile(tmp_path / f"{name}.facelab", "w") as archive:
            archive.writestr("session.json", index % version)
            archive.write(tmp_path / "objects.npy", "0")
    for name, cause in (
        ("text", "not a facelab session"),
        ("pickle", "wrong form"),
        ("future", "newer"),
    ):
        window.open_paths([tmp_path / f"{name}.facelab"])
        until(lambda name=name: f"{name}.facelab: " in window.panel.banner.message)
        assert cause in window.panel.banner.message
