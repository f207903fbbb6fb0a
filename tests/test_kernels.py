import os
import subprocess
import sys

import numba.core.caching

from facelab.kernels import kernel

PIECE = """
from facelab.kernels import inlined
STEP = {step}
@inlined
def scaled(x):
    return {factor} * x
"""
CALLER = """
from facelab.kernels import kernel
from piece import STEP, scaled
@kernel
def compute(x):
    return scaled(x) + STEP
"""


def test_a_cached_kernel_notices_changes_in_another_file(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def answer(**numbers):
        (tmp_path / "piece.py").write_text(PIECE.format(**numbers))
        code = "from caller import compute as f; print(f(10), len(f.stats.cache_hits))"
        command = [sys.executable, "-B", "-c", code]
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).split()

    assert answer(step=1, factor=2) == ["21", "0"]
    assert answer(step=1, factor=2) == ["21", "1"]
    assert answer(step=1, factor=3) == ["31", "0"]


def test_a_kernel_runs_where_no_folder_can_be_written(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)

    @kernel
    def double(x):
        return 2 * x

    assert double(4) == 8
