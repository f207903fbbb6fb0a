import os
from pathlib import Path

import pytest
from hypothesis import settings

import facelab
from benchmarks.common import DATA

if worker := os.environ.get("PYTEST_XDIST_WORKER"):  # numba's cache takes one writer at a time
    os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).with_name("__pycache__") / worker)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real pictures, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("needs the data sets: set FACELAB_DATA to their folder")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def _own_user_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user")))
        yield


@pytest.fixture(autouse=True)
def _every_core():
    yield
    facelab.set_threads(None)
