import pytest

from facelab.errors import InputError
from facelab.training.data.sheet import read_sheet


@pytest.mark.parametrize(
    "text",
    [
        "size,age,ill\n1.5,30,yes\n2.5,40,no\n3,50,no\n",
        "\ufeffPatients;;\r\n\r\nsize;age;ill\r\n1,5;30;Yes\r\n;;\r\n2,5;40;no\r\n3;50;NO\r\n",
        "Patients, by age, 2024\n\nsize,age,ill\n1.5,30,yes\n2.5,40,no\n3,50,no\n",
        ",size,age,ill\n0,1.5,30,yes\n1,2.5,40,no\n2,3,50,no\n3,NA,60,no\n",
        "size;age;ill;remark\n1.500;30;yes;NA\n2.5;40;no;seen twice\n3;50;ｎｏ;\n",
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "t.csv").write_bytes(text.encode())
    sheet, notes = read_sheet(path)
    problem = sheet.problem(*next(iter(sheet.targets().values())))
    assert problem.rows.tolist() == [[1.5, 30], [2.5, 40], [3, 50]]
    assert problem.labels.tolist() == [1, -1, -1] and problem.classes == ("ill = no", "ill = yes")
    assert bool(notes) == ("NA" in text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a table"),
        ("1,2\n3,4\n", "column names"),
        ("39,clerk,yes\n50,cook,no\n38,clerk,yes\n", "column names"),
        ("a,b\n", "whole rows"),
        ("a;b\n1.234;x\n2;y\n", "line 2: '1.234'"),
        ("a,b\n" + "1,x\n" * 100_001, "limit of 100,000 rows"),
        (",".join(map("c{}".format, range(201))), "limit of 200 columns"),
        ("a,b\n1,café\n", "not UTF-8"),
        ("a,b\n1,x\n2,y\n3,y,7\n", "line 4: the row has more cells"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables_are_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "t.csv").write_text(text, "cp1252")
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read_sheet(path)


def test_semicolons_inside_every_rows_text_do_not_part_the_columns(tmp_path):
    (path := tmp_path / "t.csv").write_text("size,tags,ill\n1,a;b,0\n2,a;c,1\n3,a;b,0\n")
    sheet, _ = read_sheet(path)
    assert sheet.names == ["size", "tags", "ill"] and sheet.values[:, 0].tolist() == [1, 2, 3]


def test_a_row_of_totals_is_no_sample(tmp_path):
    (path := tmp_path / "t.csv").write_text("ward,age,ill\nA,30,1\nB,40,0\nA,50,1\nTotal,120,2\n")
    sheet, (note,) = read_sheet(path)
    assert sheet.values[:, 1].tolist() == [30, 40, 50] and "'Total'" in note and "line 5" in note


def test_percentages_and_prices_are_numbers(tmp_path):
    text = "rate;price;band;sold\n5%;1,50 €;$;0\n12,5 %;-3 €;$$;1\n"
    (path := tmp_path / "t.csv").write_text(text, "utf-8")
    sheet, _ = read_sheet(path)
    assert sheet.values[:, :2].tolist() == [[5, 1.5], [12.5, -3]]
    assert sheet.categories == [[], [], ["$", "$$"], []]
