"""A run on disk, as docs/formats.md describes it. Every file is replaced whole or not at all."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelab.arrays import Image
from facelab.cascade.model_file import document_text, opened_document, read_stage, stage_entry
from facelab.errors import InputError
from facelab.files import replacing, write_text
from facelab.parsing import ZIP_DAMAGE, blaming, over_limit, parse_json, read_bytes
from facelab.training.data.source import DataSource
from facelab.training.report import Heaviest, Histograms, Roc, RoundReport
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, StageDone, Stock

FORMAT, VERSION = "facelab-run", 1
RUN_FILE, MODEL_FILE, XML_FILE = "run.json", "model.json", "cascade.xml"
_STATE_FILE = "state.npz"
_SIGNS_OF_A_RUN = RUN_FILE, MODEL_FILE, XML_FILE, "params.xml"
_MAX_ARCHIVE_BYTES = 4_000_000_000
_GROUPS: dict[str, Any] = {
    "responses": Histograms,
    "weights": Histograms,
    "heaviest_objects": Heaviest,
    "heaviest_backgrounds": Heaviest,
    "roc": Roc,
}
_NUMBERS = [f.name for f in fields(RoundReport) if f.name not in {*_GROUPS, "model"}]
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Header:
    source: DataSource
    settings: Settings
    fingerprint: str
    summary: str
    mean_object: Image
    reason: str | None = None  # once it has finished

    @property
    def start(self) -> Checkpoint:
        return Checkpoint((self.mean_object.shape[1], self.mean_object.shape[0]), self.settings)


def holds_run(folder: Path) -> bool:
    return (folder / RUN_FILE).is_file()


def check_unused(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; give a folder for the run")
    if any((folder / name).exists() for name in _SIGNS_OF_A_RUN):
        advice = "choose another folder" + ", or resume it" * holds_run(folder)
        raise InputError(f"{folder}: it already holds a run; {advice}")


def write_header(folder: Path, header: Header) -> None:
    source = asdict(header.source)
    for name in ("positives", "negatives", "mistakes"):
        source[name] = [str(path.absolute()) for path in source[name]]
    entries = asdict(header) | {"source": source, "mean_object": header.mean_object.tolist()}
    folder.mkdir(parents=True, exist_ok=True)
    write_text(folder / RUN_FILE, document_text(FORMAT, VERSION, entries))


def read_header(folder: Path) -> Header:
    path = folder / RUN_FILE
    content = read_bytes(path)
    with blaming(path), opened_document(content, {FORMAT: VERSION}) as document:
        entry = document["source"]
        paths = {
            key: tuple(map(Path, entry[key])) for key in ("positives", "negatives", "mistakes")
        }
        window = entry["window"] and tuple(entry["window"])
        mean = np.array(document["mean_object"], np.uint8)
        return Header(
            DataSource(**paths, window=window, label=entry["label"]),
            Settings(**document["settings"]),
            document["fingerprint"],
            str(document["summary"]),
            mean.reshape(mean.shape[0], mean.shape[1]),
            document["reason"],
        )


def write_stage(folder: Path, rounds: Sequence[RoundReport], done: StageDone | None) -> None:
    """Save a stage's rounds. If it is `done`, a resumed run will carry on after it."""
    model = rounds[-1].model
    arrays: dict[str, Any] = {name: [getattr(r, name) for r in rounds] for name in _NUMBERS}
    arrays["thresholds"] = [each.model.stages[-1].threshold for each in rounds]
    arrays["stage"] = np.frombuffer(json.dumps(stage_entry(model.stages[-1])).encode(), np.uint8)
    for group, kind in _GROUPS.items():
        for part in kind._fields:
            pieces = [getattr(getattr(each, group), part) for each in rounds]
            arrays[f"{group}.{part}"] = np.concatenate(pieces)
            arrays[f"{group}.{part}.ends"] = np.cumsum([len(piece) for piece in pieces])
    if done:
        arrays |= {"rates": [done.hit_rate, done.false_alarm_rate], "mined": done.mined}
    _write_arrays(_stage_path(folder, len(model.stages)), arrays)
    if done:
        state: dict[str, Any] = {"stages": len(model.stages)}
        for index, stock in enumerate(done.stocks):
            state |= {f"{name}.{index}": value for name, value in stock._asdict().items()}
        _write_arrays(folder / _STATE_FILE, state)


def read_history(folder: Path, header: Header) -> tuple[list[RoundReport], list[StageDone]]:
    """Every saved round, and the finished stages. The last of these has its stocks."""
    rounds: list[RoundReport] = []
    stages: list[StageDone] = []
    finished, stocks = _read_state(folder / _STATE_FILE, header)
    model = header.start
    for number in range(1, finished + 2):
        path = _stage_path(folder, number)
        if number > finished and not path.exists():
            break
        with _arrays(path) as arrays:
            rounds += _reports(model, arrays)
            model = rounds[-1].model
            if number <= finished:
                hit_rate, false_alarm_rate = arrays["rates"].tolist()
                mined = _windows(arrays["mined"], header)
                stages.append(StageDone(model, hit_rate, false_alarm_rate, mined))
    with blaming(folder):
        model.cascade()  # which checks every stage
    if stages:
        stages[-1] = replace(stages[-1], stocks=stocks)
    return rounds, stages


def _read_state(path: Path, header: Header) -> tuple[int, tuple[Stock, ...]]:
    if not path.exists():
        return 0, ()
    with _arrays(path) as state:
        return int(state["stages"]), tuple(
            Stock(
                _windows(state[f"negatives.{index}"], header),
                int(state[f"next_view.{index}"]),
                float(state[f"false_alarm_rate.{index}"]),
            )
            for index in range(2)
        )


def _reports(before: Checkpoint, arrays: Arrays) -> Iterator[RoundReport]:
    stage = read_stage(parse_json(arrays["stage"].tobytes()))
    groups = {
        group: [np.split(arrays[f"{group}.{p}"], arrays[f"{group}.{p}.ends"]) for p in kind._fields]
        for group, kind in _GROUPS.items()
    }
    numbers = {name: arrays[name].astype(float).tolist() for name in (*_NUMBERS, "thresholds")}
    for k in range(len(stage.trees)):
        so_far = stage._replace(trees=stage.trees[: k + 1], threshold=numbers["thresholds"][k])
        values = {name: numbers[name][k] for name in _NUMBERS}
        values |= {g: _GROUPS[g](*(part[k] for part in parts)) for g, parts in groups.items()}
        yield RoundReport(model=before.plus(so_far), **values)


def _windows(array: NDArray[Any], header: Header) -> Image:
    if array.dtype != np.uint8 or array.shape[1:] != header.mean_object.shape:
        raise ValueError("its windows are not of this run's size")
    return array


def _stage_path(folder: Path, number: int) -> Path:
    return folder / f"stage-{number:03}.npz"


def _write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        np.savez(scratch, **arrays)


@contextmanager
def _arrays(path: Path) -> Iterator[Arrays]:
    """Whatever the block then finds wrong with them is this file's fault."""
    with blaming(path), path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                assert archive.zip is not None
                if sum(entry.file_size for entry in archive.zip.infolist()) > _MAX_ARCHIVE_BYTES:
                    raise InputError(over_limit(_MAX_ARCHIVE_BYTES))
                yield archive
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, *ZIP_DAMAGE) as error:
            raise InputError(f"the file is damaged ({error})") from error
