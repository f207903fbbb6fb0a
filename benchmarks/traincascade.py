"""The trainer beside opencv_traincascade 3.4.9, on the same files and flags.

    micromamba create -p ocv3 -c conda-forge libopencv=3.4.9
    python -m benchmarks.traincascade ocv3/bin/opencv_traincascade WORK

The peer takes many minutes, so its result is reused if WORK already holds one.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import facelab
from benchmarks.common import print_table
from benchmarks.face_data import background_paths, backgrounds, face_windows
from facelab.cascade.probe import trace

FLAGS = "-vec faces.vec -bg bg.txt -numPos 2000 -numNeg 2000 -numStages 10 -w 24 -h 24"
BUFFERS = "-precalcValBufSize 4096 -precalcIdxBufSize 4096"


def _write_inputs(work: Path) -> None:
    windows = face_windows("train")[:2400]
    records = np.zeros(len(windows), [("gap", "u1"), ("pixels", "<i2", (24, 24))])
    records["pixels"] = windows
    header = np.array([len(windows), 24 * 24, 0], "<i4")
    (work / "faces.vec").write_bytes(header.tobytes() + records.tobytes())
    paths = np.random.default_rng(0).permutation([str(p) for p in background_paths("train")])
    (work / "bg.txt").write_text("\n".join(paths) + "\n")


def _train(program: list[str], work: Path, name: str, threads: int) -> dict[str, float]:
    shutil.rmtree(work / name, ignore_errors=True)
    (work / name).mkdir()
    command = [*program, *f"-data {name} {FLAGS} {BUFFERS} -numThreads {threads}".split()]
    start = time.perf_counter()
    with (work / f"{name}.log").open("w") as log:
        process = subprocess.Popen(command, cwd=work, stdout=log, stderr=log)
        *_, usage = os.wait4(process.pid, 0)
    assert (work / name / "cascade.xml").exists(), f"see {work / name}.log"
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return {"wall": wall, "cpu": cpu, "megabytes": usage.ru_maxrss / 1024}


def _quality(path: Path) -> list[str]:
    """On validation faces and backgrounds that neither trainer has seen, by OpenCV's rules."""
    detector = facelab.load_detector(path)
    hits = np.mean([trace(detector.cascade, face).accepted for face in face_windows("val")])
    bands = (band for grey in backgrounds("val") for band in detector.scan(grey, detector.defaults))
    alarms, windows = np.sum([(len(band.rows), band.depths.size) for band in bands], axis=0)
    return [str(detector.cascade.node_count), f"{hits:.1%}", f"1 in {windows / alarms:,.0f}"]


def main() -> None:
    peer, work = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    work.mkdir(exist_ok=True)
    _write_inputs(work)
    kept = work / "opencv.json"
    if not kept.exists():
        kept.write_text(json.dumps(_train([peer], work, "opencv", 1)))
    ours = [sys.executable, "-m", "facelab", "traincascade"]
    costs = {"opencv": json.loads(kept.read_text())}
    costs |= {f"facelab-{n}": _train(ours, work, f"facelab-{n}", n) for n in (2, 1)}
    print_table(
        ["trainer", "seconds", "CPU seconds", "MB", "stumps", "hit rate", "false alarms"],
        (
            [name, *(f"{v:,.1f}" for v in cost.values()), *_quality(work / name / "cascade.xml")]
            for name, cost in costs.items()
        ),
    )


if __name__ == "__main__":
    main()
