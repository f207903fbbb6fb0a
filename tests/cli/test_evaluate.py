import csv
import json

import pytest

from facelab.cli.main import main
from facelab.media.pictures import save_image
from tests.support import FACE, portrait, stock


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """One face, and one label where there is none."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    save_image(tmp_path / "set" / "a.png", portrait()[:240, :400])
    rows = ["image,x,y,w,h", f"a.png,{','.join(map(str, FACE))}", "a.png,330,170,60,60"]
    (tmp_path / "set" / "labels.csv").write_text("\n".join(rows))
    return tmp_path / "set"


def evaluate(*words):
    return main(["evaluate", "set", "--min-size", "60", *words])


def test_a_table_for_each_model(folder, capsys):
    assert evaluate("--model", "frontal", stock("frontalface_alt"), "--fp", "7") == 0
    blocks = capsys.readouterr().out.split("\n\n")
    assert len(blocks) == 2 and blocks[0].startswith("frontal: average precision")
    assert all("50.0%" in block and "at most 7 false" in block for block in blocks)


def test_what_detect_writes_scores_as_the_model_does(folder, capsys):
    assert main(["detect", "set", "--min-size", "60", "--csv", "found.csv"]) == 0
    assert evaluate("--model", "frontal", "--detections", "found.csv", "--json") == 0
    model, table = (m["at_threshold"] for m in json.loads(capsys.readouterr().out)["models"])
    assert model | {"threshold": None} == table and (table["hits"], table["misses"]) == (1, 1)


def test_curves_and_mistakes_are_written(folder, tmp_path):
    rows = ["image,x,y,w,h,score", "a.png,175,70,95,95,2", "a.png,11,12,30,30,1"]
    (tmp_path / "=found.csv").write_text("\n".join(rows))
    assert evaluate("--detections", "=found.csv", "--curves", "c.csv", "--mistakes", "m.csv") == 0
    assert list(csv.reader((tmp_path / "c.csv").read_text().splitlines()))[1:] == [
        ["./=found.csv", "2.0", "1", "0", "0.5", "1.0"],
        ["./=found.csv", "1.0", "1", "1", "0.5", "0.5"],
    ]
    mistakes = csv.DictReader((tmp_path / "m.csv").read_text().splitlines())
    assert [float(row["x"]) for row in mistakes] == [330, 11]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffImage;X;Y;W;H;Score\r\nset\\A.PNG;175;70;95;95;2,5\r\n;;;;;\r\n",
        "filename,xmin,ymin,xmax,ymax,confidence,class\n"
        "./a.png,175,70,270,165,2.5,face\na.png,9,9,50,50,3,cat\n",
    ],
)
def test_detections_are_read_as_other_programs_write_them(folder, tmp_path, capsys, text):
    (tmp_path / "found.csv").write_bytes(text.encode())
    assert evaluate("--detections", "found.csv", "--label", "face", "--json") == 0
    counts = json.loads(capsys.readouterr().out)["models"][0]["all"]
    assert (counts["threshold"], counts["hits"], counts["false_alarms"]) == (2.5, 1, 0)


def test_a_damaged_picture_is_reported_and_the_rest_are_measured(folder, capsys):
    (folder / "b.png").write_text("not a picture")
    with (folder / "labels.csv").open("a") as file:
        file.write("\nb.png,1,1,30,30")
    assert evaluate() == 2
    printed = capsys.readouterr()
    assert "b.png" in printed.err and "objects: 2, pictures: 1" in printed.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--fp 1,-2", "--fp takes"),
        ("--threshold nan", "--threshold must"),
        ("--max-ratio 0.5", "size ratio"),
        ("--model none.xml", "none.xml: no such file"),
        ("--detections none.csv", "none.csv: no such file"),
        ("--detections set/labels.csv", "line 1: the header must hold"),
        ("--detections stray.csv", "line 2: no labelled picture is 'z.png'"),
        ("--curves set/labels.csv", "would be overwritten"),
        ("--mistakes set/a.png", "would be overwritten"),
        ("--detections stray.csv --curves stray.csv", "would be overwritten"),
        ("--curves out.csv --mistakes out.csv", "a file each"),
    ],
)
def test_bad_input_gives_one_message_and_changes_nothing(folder, tmp_path, capsys, words, message):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    (tmp_path / "stray.csv").write_text("image,x,y,w,h,score\nz.png,1,1,9,9,1\n")
    before = files()
    assert evaluate(*words.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out
    assert files() == before
