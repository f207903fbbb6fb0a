import csv
import json

import numpy as np
import PIL.Image
import pytest

from facelab.errors import InputError
from facelab.media.pictures import load_image, load_reduced, picture_size
from facelab.parsing import MAX_TEXT_BYTES
from facelab.streams import finish
from facelab.training.data.labels import Box, Labels, Mistake
from facelab.training.data.mistakes import read_mistakes, write_mistakes
from facelab.training.data.opencv_lists import read_backgrounds
from facelab.training.data.reading import read_labels, read_one_class
from facelab.training.data.vec import read_vec
from facelab.training.data.writing import write_labels, write_vec
from tests.training.data.making import BOX, picture, write

NAME = "my fish (1) é.png"
VOC = (
    "<annotation><filename>stale.png</filename><object><name>fish</name><difficult>{}</difficult>"
    "<bndbox><xmin>41</xmin><ymin>21</ymin><xmax>100</xmax><ymax>50</ymax></bndbox>"
    "</object></annotation>"
)


def coco(**more):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": NAME}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": BOX[:4], **more}],
            "categories": [{"id": 3, "name": "fish"}],
        }
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.csv", f"image,x,y,w,h\n{NAME},40,20,60,30\n"),
        ("a.csv", f"\ufeffFish\r\n\r\nFile; X; Y; Width; Height\r\n;;;;\r\n{NAME};40,0;20;60;30"),
        (
            "a.TSV",
            f"filename\twidth\theight\txmin\tymin\txmax\tymax\n{NAME}\t200\t100\t40\t20\t100\t50",
        ),
        ("a.csv", f"image,x,y,w,h\nC:\\Users\\me\\images\\{NAME.upper()},40,20,60,30\n"),
        ("a.csv", "image,x,y,w,h\nmy fish (1) e\u0301.png,40,20,60,30\n"),
        ("info.dat", f"images/{NAME} 1 40 20 60 30\n"),
        ("pos.txt", f'\ufeff# fish\r\n\r\n"images\\{NAME}"\t1  40 20 60 30\r\n'),
        ("Annotations/my fish (1) é.xml", VOC.format(0)),
        ("labels/my fish (1) é.txt", "0 0.35 0.35 0.3 0.3\n"),
        ("images/my fish (1) é.txt", "0 0.2 0.2 0.5 0.2 0.5 0.5\n"),
        ("annotations/instances.json", coco()),
    ],
)
def test_every_format_gives_the_same_box_as_a_file_and_in_a_folder(tmp_path, file, text):
    fish = picture(tmp_path / "images" / NAME)
    for path in (write(tmp_path / file, text), tmp_path):
        labels = read_labels(path)
        assert list(labels.pictures) == [fish] and not labels.problems
        assert np.allclose(labels.pictures[fish], [BOX])


def test_difficult_and_crowd_boxes_are_ignored(tmp_path):
    fish = picture(tmp_path / NAME)
    for file, text in (("my fish (1) é.xml", VOC.format(1)), ("c.json", coco(iscrowd=1))):
        labels = read_labels(write(tmp_path / file, text))
        assert labels.pictures == {fish: (BOX._replace(ignore=True),)}


def test_unlisted_pictures_are_empty_in_a_test_set_but_unknown_in_ours(tmp_path):
    a, b = (picture(tmp_path / "images" / name) for name in ("a.png", "b.png"))
    assert read_labels(tmp_path) == Labels({})
    write(tmp_path / "faces.csv", "image,x,y,w,h,ignore\na.png,40,20,60,30,0\n")
    write(tmp_path / "found.csv", "image,x,y,w,h,score\nb.png,1,1,9,9,2\n")
    assert read_labels(tmp_path).pictures == {a: (BOX,), b: ()}
    write_labels(tmp_path / "labels.csv", Labels({a: (BOX,)}))
    assert read_labels(tmp_path).pictures == {a: (BOX,)}
    assert read_labels(tmp_path / "faces.csv").pictures == {a: (BOX,)}  # now one table of two


def test_each_bad_line_is_named_and_makes_no_background(tmp_path):
    a, _ = (picture(tmp_path / "images" / name) for name in ("a.png", "b.png"))
    rows = ["a.png,40,20,60,30", "b.png,1,2,nan,4", "b.png,1,2,0,4", 'b.png,"1,234",2,3,4']
    rows += ["gone.png,1,2,3,4", "b.png,1,5,2,3,4", "b.png,1,2"]
    labels = read_labels(write(tmp_path / "t.csv", "\n".join(["image,x,y,w,h", *rows])))
    assert labels.pictures == {a: (BOX,)}
    causes = ["'nan'", "empty", "thousands", "gone.png", "more cells", "missing"]
    for line, (problem, cause) in enumerate(zip(labels.problems, causes, strict=True), 3):
        assert f"t.csv, line {line}: " in problem and cause in problem
    grouped = read_labels(write(tmp_path / "t.csv", "image;x;y;w;h\na.png;1.200;2;3;4"))
    assert "thousands" in grouped.problems[0]
    info = read_labels(write(tmp_path / "i.dat", "images/a.png 2 1 2 3 4\nwords"))
    assert "line 1: a count of 2 needs 8" in info.problems[0] and "line 2" in info.problems[1]


@pytest.mark.parametrize(
    ("file", "text"), [("classes.txt", "cat\nno\n"), ("data.yaml", "names: {0: cat, 1: no}")]
)
def test_several_classes_need_a_label(tmp_path, file, text):
    a, b = (picture(tmp_path / "images/train" / name) for name in ("a.png", "b.png"))
    write(tmp_path / "labels/train/a.txt", "0 .5 .5 .5 .5")
    write(tmp_path / "labels/train/b.txt", "1 .5 .5 .5 .5")
    write(tmp_path / file, text)
    assert read_one_class(tmp_path).classes == ["cat", "no"]
    assert read_labels(tmp_path, "cat") == Labels({a: (Box(50, 25, 100, 50),), b: ()})
    for label in (None, "dog"):
        with pytest.raises(InputError, match="from cat, no"):
            read_labels(tmp_path, label)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("a.csv", "", "no header"),
        ("a.csv", "image,x,y,w,h,facelab_version_2", "newer facelab"),
        ("a.csv", "i\0m\0", "UTF-8"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>', "not readable"),
        ("a.xml", "<opencv_storage/>", "not a Pascal VOC"),
        ("a.json", "[1]", "not COCO"),
        ("a.json", '{"images": [', "not readable"),
        ("a.pdf", "", "not a label file"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, file, text, cause):
    with pytest.raises(InputError, match=f"{file}: .*{cause}"):
        read_labels(write(tmp_path / file, text))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MB"):
        read_labels(tmp_path / "a.csv")


def test_our_csv_keeps_everything_moves_with_its_folder_and_holds_no_formula(tmp_path):
    boxes = {"=1+1.png": (BOX, Box(0.25, -3, 9, 9, True)), " a,b;é.png": (), "#.png": (BOX,)}
    labels = Labels({picture(tmp_path / "old" / name): found for name, found in boxes.items()})
    write_labels(tmp_path / "old/labels.csv", labels)
    moved = (tmp_path / "old").rename(tmp_path / "new").resolve()
    assert read_labels(moved) == Labels({moved / name: found for name, found in boxes.items()})
    with (moved / "labels.csv").open(newline="", encoding="utf-8") as file:
        assert next(csv.DictReader(file))["image"] == "./=1+1.png"


def test_info_dat_holds_only_what_opencv_can_read(tmp_path):
    boxes = (Box(-5, 90.4, 30, 30), BOX._replace(ignore=True), Box(500, 0, 9, 9))
    write_labels(tmp_path / "info.dat", Labels({picture(tmp_path / "p/a.png"): boxes}))
    assert (tmp_path / "info.dat").read_text() == "p/a.png 1 0 90 25 10\n"
    with pytest.raises(InputError, match="cannot read a path with a space"):
        write_labels(tmp_path / "info.dat", Labels({picture(tmp_path / NAME): boxes}))
    with pytest.raises(InputError, match="no boxes"):
        write_labels(tmp_path / "info.dat", Labels({}))


def test_a_vec_file_has_opencvs_layout_and_its_length_is_checked(tmp_path):
    path, fish = tmp_path / "a.vec", picture(tmp_path / NAME)
    assert finish(write_vec(path, Labels({fish: (BOX, Box(5, 60, 20, 10))}), (20, 10))) == 2
    content = path.read_bytes()
    assert content[:15] == bytes([2, 0, 0, 0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 255, 0])
    assert np.array_equal(read_vec(path, (20, 10))[1], load_image(fish)[60:70, 5:25])
    path.write_bytes(bytes([99]) + content[1:])  # opencv_createsamples -num 99, with two boxes
    assert len(read_vec(path, (20, 10))) == 2
    for data, window, cause in (
        (content, None, "not square"),
        (content, (24, 24), "do not fill"),
        (content[:-1], (20, 10), "damaged"),
        (b"", None, "no samples"),
    ):
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            read_vec(path, window)


def test_a_background_list_is_read_as_typed(tmp_path, monkeypatch):
    near, _ = picture(tmp_path / "lists/n/a b.png"), picture(tmp_path / "n/a b.png")
    far = picture(tmp_path / "n/c.png")
    monkeypatch.chdir(tmp_path)
    text = "\ufeffn\\a b.png \r\n\r\n# note\r\nn/gone.png\r\nn/c.png"
    labels = read_backgrounds(write(tmp_path / "lists/bg.txt", text))
    assert list(labels.pictures) == [near, far]
    assert len(labels.problems) == 1 and "bg.txt, line 4: " in labels.problems[0]


def test_mistakes_come_back_and_are_never_taken_for_labels(tmp_path):
    mistakes = [Mistake(picture(tmp_path / NAME), BOX, missed) for missed in (True, False)]
    write_mistakes(tmp_path / "m.csv", mistakes)
    assert read_mistakes(tmp_path / "m.csv") == (mistakes, [])
    assert read_labels(tmp_path) == Labels({})


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_sizes_and_reduced_pictures_are_upright(tmp_path, suffix):
    exif, path = PIL.Image.Exif(), tmp_path / f"turned{suffix}"
    exif[274] = 6
    PIL.Image.new("RGB", (320, 160)).save(path, exif=exif)
    assert picture_size(path) == (160, 320)
    assert load_reduced(path, 0.2).shape[:2] == ((80, 40) if suffix == ".jpg" else (320, 160))
