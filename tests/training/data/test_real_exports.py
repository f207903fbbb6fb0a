"""Labels as labelling tools, spreadsheets and editors write them."""

import json
import sys
from xml.sax.saxutils import escape

import numpy as np
import pytest

from facelab.errors import InputError
from facelab.training.data.inventory import take_inventory
from facelab.training.data.labels import Labels, Mistake
from facelab.training.data.mistakes import read_mistakes, write_mistakes
from facelab.training.data.opencv_lists import read_backgrounds
from facelab.training.data.reading import read_labels, read_one_class
from facelab.training.data.source import DataSource
from facelab.training.data.writing import write_labels
from tests.training.data.making import BOX, ODD_NAMES, crops, picture, write

CSV = "image,x,y,w,h\na.jpg,40,20,60,30\n"
YOLO = "1 0.35 0.35 0.3 0.3"


def voc(name="a.jpg", label="fish", size=(200, 100)):
    return (
        f'<annotation verified="yes">\n\t<filename>{escape(name)}</filename>'
        f"<path>C:\\Users\\me\\a.jpg</path><size><width>{size[0]}</width>"
        f"<height>{size[1]}</height></size><object><name>{escape(label)}</name><bndbox>"
        "<xmin>41.0</xmin><ymin>21</ymin><xmax>100</xmax><ymax>50</ymax></bndbox></object>"
        "</annotation>"
    )


def coco(*names, size=(200, 100)):
    images = [{"id": 0, "file_name": n, "width": size[0], "height": size[1]} for n in names]
    box = {"image_id": 0, "category_id": 1, "bbox": BOX[:4], "segmentation": [[1, 2]]}
    categories = [{"id": 0, "name": "animals"}, {"id": 1, "name": "fish"}]
    return json.dumps({"images": images, "annotations": [box], "categories": categories})


EXPORTS = {
    "LabelImg VOC": ("a.jpg", {"a.xml": voc()}),
    "LabelImg YOLO": ("a.jpg", {"a.txt": YOLO + "\r\n", "classes.txt": "#1\r\nfish\r\n"}),
    "VOC in capitals": ("a.jpg", {"a.XML": voc().replace("annotation", "Annotation")}),
    "YOLO with commas": ("a.jpg", {"a.txt": YOLO.replace(" ", ","), "obj.names": "x\nfish"}),
    "YOLO in German": ("a.jpg", {"a.txt": "1;0,35;0,35;0,3;0,3", "obj.names": "x\nfish"}),
    "COCO from a data frame": (
        "a.jpg",
        {"c.json": coco("a.jpg").replace('_id": 0', '_id": 0.0').replace('_id": 1', '_id": 1.0')},
    ),
    "CVAT VOC": ("JPEGImages/day/a.jpg", {"Annotations/day/a.xml": voc("day/a.jpg")}),
    "CVAT YOLO": (
        "obj_train_data/a.jpg",
        {
            "obj_train_data/a.txt": YOLO,
            "obj.names": "crab\nfish",
            "train.txt": "data/obj_train_data/a.jpg",
        },
    ),
    "CVAT COCO": ("images/default/a.jpg", {"annotations/instances_default.json": coco("a.jpg")}),
    "Roboflow COCO": ("train/a.jpg", {"train/_annotations.coco.json": coco("a.jpg")}),
    "Roboflow Darknet": ("train/a.jpg", {"train/a.txt": YOLO, "train/_darknet.labels": "x\nfish"}),
    "Roboflow CSV": (
        "train/a.jpg",
        {
            "train/_annotations.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n\n"
            "a.jpg,200,100,fish,40,20,100,50"
        },
    ),
    "Ultralytics poses": (
        "train/images/a.jpg",
        {
            "train/labels/a.txt": YOLO + " 0.3 0.3 0.4 0.4",
            "data.yml": "kpt_shape: [2, 2]\nnames: ['crab', 'fish']",
        },
    ),
    "Label Studio COCO": (
        "images/8f-a.jpg",
        {"result.json": coco("../../label-studio/media/upload/1/8f-a.jpg")},
    ),
    "COCO's own": (
        "val2017/a.jpg",
        {
            "annotations/instances_val2017.json": coco("a.jpg"),
            "annotations/person_keypoints_val2017.json": coco("a.jpg"),
            "annotations/captions_val2017.json": '{"images": [], "annotations": [{"caption": 1}]}',
        },
    ),
    "Make Sense": (
        "a.jpg",
        {
            "boxes.csv": "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width\n"
            "fish,40,20,60,30,a.jpg,200"
        },
    ),
    "Excel in German": (
        "Images/a.jpg",
        {"Fische.CSV": "\ufeffsep=;\r\nimage;x;y;w;h;label\r\na.jpg;40,000;20;60,0;30;fish \r\n"},
    ),
    "a Mac's zip": (
        "Cafe\u0301/a.jpg",
        {
            "t.csv": "image,x,y,w,h,class\ncafé/a.jpg,40,20,60,30,fish",
            "._t.csv": "\0\5",
            "__MACOSX/t.csv": "\0\5",
        },
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_tools_export_gives_the_box_and_its_class(tmp_path, tool):
    name, files = EXPORTS[tool]
    fish = picture(tmp_path / name)
    for file, text in files.items():
        write(tmp_path / file, text)
    labels = read_labels(tmp_path)
    ((found, boxes),) = labels.pictures.items()
    assert found.samefile(fish) and len(boxes) == 1 and np.allclose(boxes[0], BOX)
    assert not labels.problems and read_one_class(tmp_path).classes == ["fish"]


@pytest.mark.parametrize(
    ("file", "text", "encoding", "cause"),
    [
        ("boxes.csv", CSV, "utf-16", "not UTF-8"),
        ("boxes.csv", CSV.replace("a.jpg", "é.jpg"), "cp1252", "line 2: not UTF-8"),
        ("info.dat", "a.jpg 1 40 20 60 30", "utf-16", "not UTF-8"),
        ("a.txt", YOLO, "utf-16", "not UTF-8"),
        ("a.xml", voc(), "utf-16", "not UTF-8"),
        ("c.json", coco("a.jpg"), "utf-16", "give the file itself"),
        ("a.xml", "", "utf-8", "empty"),
        ("fish.dat", "a.jpg 1 40 20 60 30", "utf-16", "not UTF-8"),
        ("fish.dat", "a.jpg,1,40,20,60,30", "utf-8", "expected a picture"),
        ("boxes.csv", "Bild;x;y;Breite;Höhe\na.jpg;40;20;60;30", "utf-8", "no header"),
        ("a.txt", "fish 0.35 0.35 0.3 0.3", "utf-8", "'fish' is not a number"),
        ("c.json", coco("a.jpg")[:60], "utf-8", "cut off"),
        ("c.json", coco("a.jpg").replace("[40, 20, 60, 30]", '"4263"'), "utf-8", "bbox of four"),
        ("t.csv", "image,x,y,w,h,class,class\na.jpg,1,2,3,4,a,b", "utf-8", "named class"),
        ("t.csv", "image,width,height,x1,y1,x2,y2\na.jpg,99.0,50.0,1,2,5,6", "utf-8", "resized"),
        ("a.json", '{"shapes": [{"label": "x"}], "imagePath": "a.jpg"}', "utf-8", "LabelMe"),
        ("project-1.json", '[{"rectanglelabels": []}]', "utf-8", "Label Studio"),
        ("annotations.xml", '<annotations><image name="a.jpg"/></annotations>', "utf-8", "CVAT"),
        ("_annotations.csv", "a.jpg,40,20,100,50,fish", "utf-8", "no header"),
        ("boxes.csv", "image,x,y,w,h\na.jpg,.2,.2,.3,.3", "utf-8", "not shares"),
        ("boxes.csv", "image,x,y,w,h,x\na.jpg,1,2,3,4,5", "utf-8", "two columns are named x"),
        ("boxes.csv", 'image,x,y,w,h,note\na.jpg,1,2,3,4,"a\n' + CSV, "utf-8", "quote left open"),
        ("a.xml", voc(size=(100, 200)), "utf-8", "a.jpg as 100x200, but upright that is 200x100"),
        ("c.json", coco("a.jpg", size=(400, 200)), "utf-8", "resized"),
        ("c.json", coco("a.jpg", "b.jpg"), "utf-8", "has the id 0 too"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_labels_that_cannot_be_trusted_are_named_and_not_used(
    tmp_path, file, text, encoding, cause
):
    picture(tmp_path / "a.jpg"), picture(tmp_path / "b.jpg")
    write(tmp_path / file, text, encoding)
    labels = read_labels(tmp_path)
    (problem,) = labels.problems
    assert file in problem and cause in problem and not labels.pictures


def test_captions_and_notes_beside_crops_are_not_labels(tmp_path):
    picture(tmp_path / "a.jpg")
    write(tmp_path / "a.txt", "2 fish in a pond")
    write(tmp_path / "a.json", '{"camera": "x"}')
    write(tmp_path / "readme.txt", "Crops", "utf-16")
    assert read_labels(tmp_path) == Labels({})


def test_a_table_that_may_be_labels_is_pointed_out_but_crops_stay_usable(tmp_path):
    faces = crops(tmp_path)
    write(tmp_path / "found.csv", "image,x,y,w,h,score\nelsewhere.png,1,2,3,4,5")
    assert read_labels(tmp_path) == Labels({})
    write(tmp_path / "eyes.csv", "name,lx,ly,rx,ry\n00.png,8,9,20,9")
    found = take_inventory(DataSource((tmp_path,), ()))
    (problem,) = found.problems
    assert found.crops == faces and not problem.fatal
    assert "eyes.csv: no header" in problem.message and "count as crops" in problem.message


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "class x y w h\n" + YOLO}, "a.txt, line 1"),
        ({"a.xml": voc(), "b.xml": ""}, "b.xml: the file is empty"),
    ],
)
def test_what_is_passed_over_beside_good_labels_is_reported(tmp_path, files, cause):
    fish, _ = picture(tmp_path / "a.jpg"), picture(tmp_path / "b.jpg")
    for name, text in files.items():
        write(tmp_path / name, text)
    labels = read_labels(tmp_path)
    assert np.allclose(labels.pictures[fish], [BOX]) and cause in labels.problems[0]


def test_a_second_table_in_any_case_leaves_other_pictures_unknown(tmp_path):
    a, _ = (picture(tmp_path / "images" / name) for name in ("a.jpg", "b.jpg"))
    write(tmp_path / "test.CSV", CSV.replace("a.jpg", "b.jpg"))
    assert read_labels(write(tmp_path / "train.csv", CSV)).pictures == {a: (BOX,)}


@pytest.mark.parametrize(
    ("cells", "x"),
    [("1.200;7.5", 1.2), ("1,200;7,5", 1.2), ("1.200,5;7", 1200.5), ("1\xa0200;7", 1200)],
)
def test_a_tables_other_numbers_show_its_decimal_mark(tmp_path, cells, x):
    fish = picture(tmp_path / "a.jpg")
    labels = read_labels(write(tmp_path / "t.csv", f"image;x;y;w;h\na.jpg;{cells};9;9"))
    assert labels.pictures[fish][0].x == x


def test_a_class_that_is_spelled_two_ways_is_pointed_out(tmp_path):
    for name, label in (("a", "big fish"), ("b", "big\xa0fish"), ("c", "Big fish")):
        picture(tmp_path / f"{name}.jpg")
        write(tmp_path / f"{name}.xml", voc(label=label))
    labels = read_labels(tmp_path, "big fish")
    assert list(map(len, labels.pictures.values())) == [1, 1, 0]
    assert "'Big fish' counts as background" in labels.problems[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that differ only in case")
def test_names_that_differ_only_in_case_stay_apart(tmp_path):
    upper, lower = picture(tmp_path / "A.jpg"), picture(tmp_path / "a.jpg")
    write(tmp_path / "A.txt", YOLO), write(tmp_path / "a.txt", "")
    assert {p: len(b) for p, b in read_labels(tmp_path).pictures.items()} == {upper: 1, lower: 0}
    labels = read_labels(write(tmp_path / "t.csv", CSV.replace("jpg", "JPG")))
    assert "could be A.jpg or a.jpg" in labels.problems[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("names: fish", "list of class"),
        ("names:\n\t- fish", "line 2: not readable YAML"),
        ("names: " + "[" * 5000, "not readable YAML"),
        ("#" * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_description_is_refused(tmp_path, text, cause):
    picture(tmp_path / "a.jpg"), write(tmp_path / "a.txt", YOLO)
    write(tmp_path / "data.yaml", text)
    with pytest.raises(InputError, match=rf"data\.yaml.*{cause}"):
        read_labels(tmp_path)


def test_a_folders_listing_serves_as_a_list_of_backgrounds(tmp_path):
    pictures = [picture(tmp_path / name) for name in ("#1.jpg", "a.jpg")]
    names = ["#1.jpg", "# a comment", ".DS_Store", "._a.jpg", "a.jpg", "bg.txt", "Thumbs.db"]
    labels = read_backgrounds(write(tmp_path / "bg.txt", "\n".join(names)))
    assert labels == Labels(dict.fromkeys(pictures, ()))


def test_odd_names_survive_every_format(tmp_path):
    labels = Labels({picture(tmp_path / name): (BOX,) for name in ODD_NAMES})
    for path in labels.pictures:
        write(path.with_suffix(".xml"), voc(path.name, '=<b>"a",&'))
    assert read_labels(tmp_path, '=<b>"a",&') == labels
    for name in ("out.csv", "out.dat"):
        write_labels(tmp_path / name, labels)
        assert read_labels(tmp_path / name) == labels
    mistakes = [Mistake(path, BOX, True) for path in labels.pictures]
    write_mistakes(tmp_path / "mistakes.csv", mistakes)
    assert read_mistakes(tmp_path / "mistakes.csv") == (mistakes, [])
    for name in ("out.csv", "mistakes.csv"):
        lines = (tmp_path / name).read_text("utf-8").splitlines()
        assert not any(line.lstrip('"').startswith(tuple("=+-@")) for line in lines)
