"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import facelab
from benchmarks.__main__ import BLOCK, with_tables
from facelab.cli.main import COMMANDS, main
from facelab.gui.classroom.lesson_file import read_lesson
from facelab.media.pictures import save_image
from facelab.media.samples import STEREO_PAIR
from facelab.training.data.reading import read_labels
from facelab.training.data.scenes import write_scenes
from facelab.training.settings import PRESETS
from tests.support import portrait, stock, write_clip, write_training_folders
from tests.twoview.scenes import scene

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(
    rf"^```(python|csv|toml)\n(.*?)^```|^    facelab ((?:{'|'.join(COMMANDS)}) [^\n]*)",
    re.MULTILINE | re.DOTALL,
)
SMALL = {"stages": 1, "rounds": 3, "objects": 200, "hard_negatives": 200, "mining_megapixels": 1}


def examples(page):
    """(language, text). A synopsis, with its [OPTIONS], is no example."""
    found = [(kind or "command", a or b) for kind, a, b in EXAMPLE.findall(page.read_text("utf-8"))]
    return [(kind, text) for kind, text in found if kind != "command" or "[" not in text]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with every file that the examples name."""
    root = tmp_path_factory.mktemp("desk")
    crops, backgrounds = write_training_folders(root)
    scenery = backgrounds.rename(root / "scenery")
    (root / "bg.txt").write_text("\n".join(f"scenery/{p.name}" for p in scenery.iterdir()))
    for name, path in zip(("left.jpg", "right.jpg"), STEREO_PAIR, strict=True):
        save_image(root / name, facelab.load_image(path)[::2, ::2])
    for name in ("photo.jpg", "wall.jpg", "holiday/beach.jpg", "cars/street.jpg"):
        (root / name).parent.mkdir(exist_ok=True)
        save_image(root / name, portrait()[:160, 130:310])
    write_clip(root / "clip.mp4", frames=3)
    for name in ("cars.xml", "old.xml"):
        shutil.copy(stock("frontalface_alt2"), root / name)
    shutil.copytree(write_scenes(root / "signs", count=8), root / "photos")
    assert main(["export", str(root / "signs"), str(root / "objects.vec"), "--window=24x24"]) == 0
    assert main(["detect", str(root / "photos"), "--csv", str(root / "found.csv")]) == 0
    facelab.train(crops, scenery, root / "run", **SMALL | {"stages": 3})
    for name in ("run1", "run2"):
        shutil.copytree(root / "run", root / name)
    return root


def run_command(text):
    words = shlex.split(text, comments=True)
    if words[0] == "train" and "--resume" not in words:
        shutil.rmtree(words[words.index("--out") + 1], ignore_errors=True)
    if words[0] == "traincascade":
        words += ["-numStages", "1", "-maxWeakCount", "3"]
    assert main(words) == 0, text


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_run(page, desk, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    for name, preset in PRESETS.items():
        monkeypatch.setitem(PRESETS, name, replace(preset, **SMALL))
    xy1, xy2 = scene(0, 60)
    names = {"facelab": facelab, "image": portrait(), "xy1": xy1, "xy2": xy2}
    names |= {"image1": facelab.load_image("left.jpg"), "image2": facelab.load_image("right.jpg")}
    names |= {"X": xy1, "y": np.where(xy1.sum(axis=1) > 560, 1, -1)}
    for kind, text in examples(page):
        if kind == "command":
            run_command(text)
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            (example := Path(f"example.{kind}")).write_text(text, "utf-8")
            for picture in re.findall(r"\w+\.jpg", text):
                shutil.copy("left.jpg", picture)
            assert read_lesson(example).steps if kind == "toml" else read_labels(example).pictures


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("resources/*/*.md"))], ids=lambda p: p.name
)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_benchmark_has_a_place_on_its_page_that_a_rerun_fills():
    page = (ROOT / "docs" / "benchmarks.md").read_text("utf-8")
    scripts = (path for path in ROOT.glob("benchmarks/[a-z]*.py"))
    runnable = {path.stem for path in scripts if "__main__" in path.read_text("utf-8")}
    assert {command.split()[0] for command in BLOCK.findall(page)} == runnable
    changed = with_tables(page, "corners", "| new |")
    assert changed.count("| new |") == 1 and BLOCK.sub("", changed) == BLOCK.sub("", page)
