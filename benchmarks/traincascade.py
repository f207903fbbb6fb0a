"""The trainer beside opencv_traincascade 3.4.9, on the same files and flags.

    micromamba create -p ocv3 -c conda-forge libopencv=3.4.9
    PATH=ocv3/bin:$PATH python -m benchmarks traincascade

The peer takes 10 to 15 minutes and 5 GB. If it is not on the path, its row is left out.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facelab
from benchmarks.common import print_table
from benchmarks.face_data import background_paths, backgrounds, face_windows
from facelab.cascade.probe import trace

SAMPLES = 2_000
FLAGS = "-bg bg.txt -numStages 10 -w 24 -h 24 -precalcValBufSize 4096 -precalcIdxBufSize 4096"
_OURS = sys.executable, "-m", "facelab", "traincascade"
_TURNS = 5


class _Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    model: Path


def _write_inputs(work: Path) -> None:
    faces = face_windows("train")
    for samples in (SAMPLES, 10 * SAMPLES):
        windows = np.concatenate([faces, faces[:, :, ::-1]])[: samples * 6 // 5]
        records = np.zeros(len(windows), [("gap", "u1"), ("pixels", "<i2", (24, 24))])
        records["pixels"] = windows
        header = np.array([len(windows), 24 * 24, 0], "<i4")
        (work / f"{samples}.vec").write_bytes(header.tobytes() + records.tobytes())
    paths = np.random.default_rng(0).permutation([str(p) for p in background_paths("train")])
    (work / "bg.txt").write_text("\n".join(paths) + "\n")


def _train(program: Sequence[str], work: Path, threads: int, samples: int = SAMPLES) -> _Cost:
    folder = Path(tempfile.mkdtemp(dir=work))
    sizes = f"-vec {samples}.vec -numPos {samples} -numNeg {samples} -numThreads {threads}"
    command = [*program, "-data", folder.name, *f"{FLAGS} {sizes}".split()]
    start = time.perf_counter()
    with (work / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=work, stdout=log, stderr=log)
        *_, usage = os.wait4(process.pid, 0)
    assert (folder / "cascade.xml").exists(), (work / "log").read_text()
    seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return _Cost(*seconds, usage.ru_maxrss / 1024, folder / "cascade.xml")


def _quality(path: Path) -> list[str]:
    """On validation faces and backgrounds that neither trainer has seen, by OpenCV's rules."""
    detector = facelab.load_detector(path)
    hits = np.mean([trace(detector.cascade, face).accepted for face in face_windows("val")])
    bands = (band for grey in backgrounds("val") for band in detector.scan(grey, detector.defaults))
    alarms, windows = np.sum([(len(band.rows), band.depths.size) for band in bands], axis=0)
    return [str(detector.cascade.node_count), f"{hits:.1%}", f"1 in {windows / alarms:,.0f}"]


def _costs(work: Path) -> Iterator[tuple[str, _Cost]]:
    turns = [[_train(_OURS, work, threads) for threads in (1, 2)] for _ in range(_TURNS)]
    yield "facelab, one thread", min(one for one, _ in turns)
    yield "facelab, two threads", min(two for _, two in turns)
    yield "ten times the samples, one thread", _train(_OURS, work, 1, 10 * SAMPLES)
    yield "ten times the samples, two threads", _train(_OURS, work, 2, 10 * SAMPLES)
    if peer := shutil.which("opencv_traincascade"):
        yield "`opencv_traincascade`, one thread", _train([str(Path(peer).absolute())], work, 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        _write_inputs(Path(work))
        costs = list(_costs(Path(work)))  # first, since a child's peak memory counts its parent's
        print_table(
            ["trainer", "seconds", "CPU seconds", "MB", "stumps", "hit rate", "false alarms"],
            (
                [name, f"{seconds:,.1f}", f"{cpu:,.1f}", f"{megabytes:,.0f}", *_quality(model)]
                for name, (seconds, cpu, megabytes, model) in costs
            ),
        )


if __name__ == "__main__":
    main()
