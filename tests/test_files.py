import csv
import errno
import os
import sys

import pytest

from facelab.errors import InputError, describe
from facelab.files import csv_line, files_in, replacing, write_text
from facelab.parsing import number

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and permission bits")


def test_folders_are_listed_in_order_without_what_systems_leave_there(tmp_path):
    wanted = ["B.jpg", "a/z.JPG", "a b.jpg", "顔/é.jpg"]
    for name in (*wanted, "__MACOSX/a/z.jpg", "@eaDir/B.jpg/small.jpg", "a/._z.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert files_in(tmp_path, [".jpg"]) == [tmp_path / name for name in wanted]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "name", ["=1+1.jpg", " @x.png", "a;=1+1;\t=2.png", '",=1.png', "a\r=1.png"]
)
def test_no_spreadsheet_finds_a_formula_in_a_name(name, separator):
    (cells,) = csv.reader([csv_line([name, -1.5, None])], delimiter=separator)
    assert not any(cell.strip().startswith(("=", "@")) for cell in cells)
    ((written, *rest),) = csv.reader([csv_line([name, -1.5, None])])
    assert (written.removeprefix("./"), rest) == (name, ["-1.5", ""])


@posix_only
def test_a_replaced_file_stays_private_and_its_link_a_link(tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    write_text(tmp_path / "link.csv", "new")
    assert (tmp_path / "link.csv").is_symlink() and (tmp_path / "real.csv").read_text() == "new"
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match="space") as raised, replacing(tmp_path / "a.csv"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert describe(raised.value).startswith(f"{tmp_path / 'a.csv'}: no space")


@pytest.mark.parametrize("text", ["-1234.5", "−1234,5", "-1,234.5", "-1.234,5", " -１ 234,5 "])
@pytest.mark.parametrize("decimal", ".,")
def test_a_number_that_can_mean_only_one_thing_is_read(text, decimal):
    assert number(text, decimal) == -1234.5


@pytest.mark.parametrize(("text", "decimal"), [("-1,200", "."), ("1.200", ",")])
def test_a_number_that_can_mean_two_is_refused(text, decimal):
    with pytest.raises(InputError, match="decimals or thousands"):
        number(text, decimal)
