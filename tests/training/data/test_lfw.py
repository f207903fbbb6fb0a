import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from facelab.errors import InputError
from facelab.media.pictures import load_image
from facelab.streams import finish
from facelab.training.data.labels import Box
from facelab.training.data.lfw import download_lfw
from tests.training.data.making import picture


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The address and checksum of a small archive on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    face = picture(tmp_path / "site/face.jpg", box=Box(70, 78, 110, 110), size=(250, 250))
    with tarfile.open(face.with_name("lfw.tgz"), "w:gz") as archive:
        for name in ("lfw/A/A_0001.jpg", "../escaped.jpg", "lfw/pairs.txt"):
            archive.add(face, name)
    checksum = hashlib.sha256(face.with_name("lfw.tgz").read_bytes()).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=face.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield f"http://127.0.0.1:{server.server_port}/lfw.tgz", checksum
        server.shutdown()
        thread.join()


def test_faces_are_cut_out_once_and_nothing_else_is_written(tmp_path, served):
    folder = tmp_path / "cache/lfw"
    steps = list(download_lfw(folder, *served))
    downloaded = [step for step in steps if step.activity.startswith("Downloading")][-1]
    assert downloaded.done == downloaded.total > 1
    assert [load_image(path).min() > 200 for path in folder.iterdir()] == [True, True]
    assert list(folder.parent.iterdir()) == [folder] and not list(tmp_path.rglob("escaped*"))
    assert finish(download_lfw(folder, served[0] + ".gone", served[1])) == folder


def test_failing_or_cancelling_leaves_nothing(tmp_path, served):
    folder, (url, checksum) = tmp_path / "cache/lfw", served
    with pytest.raises(InputError, match="wrong checksum"):
        finish(download_lfw(folder, url, "0" * 64))
    with pytest.raises(InputError, match="check the connection"):
        finish(download_lfw(folder, url + ".gone", checksum))
    steps = download_lfw(folder, url, checksum)
    next(steps)
    steps.close()
    assert not list(folder.parent.iterdir())
    assert not any("download" in thread.name for thread in threading.enumerate())
