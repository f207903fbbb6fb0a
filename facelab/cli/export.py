"""`facelab export`: a model as OpenCV's XML, or labels in another format."""

import argparse
from pathlib import Path

from facelab.cli.progress import answer, progress_bar, tell
from facelab.cli.train import window_size
from facelab.errors import InputError
from facelab.files import refuse_overwrite
from facelab.streams import finish


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a model or run folder; a label file or labelled folder"
    )
    parser.add_argument(
        "out",
        type=Path,
        metavar="OUT",
        help="ends in .xml or .json for a model, and in .csv, .dat, .txt or .vec for labels",
    )
    parser.add_argument(
        "--window", type=window_size, metavar="WxH", help="for .vec; default: from the boxes' shape"
    )
    parser.add_argument("--label", metavar="L", help="the class to take, where there are several")


def run(arguments: argparse.Namespace) -> int:
    from facelab.cascade.loading import MODEL_SUFFIXES

    source, out = arguments.source, arguments.out
    if arguments.window and out.suffix.lower() != ".vec":
        raise InputError(f"{out}: --window applies only to a .vec file")
    if out.suffix.lower() in MODEL_SUFFIXES:
        _export_model(source, out)
        answer(f"Wrote {out}")
    else:
        answer(f"Wrote {_export_labels(Path(source), out, arguments.window, arguments.label)}")
    return 0


def _export_model(source: str, out: Path) -> None:
    from facelab.cascade.loading import load_detector, model_path, save_detector

    if Path(source).exists() and not model_path(Path(source)).exists():
        raise InputError(f"{source}: holds no model (for labels, end OUT with .csv, .dat or .vec)")
    refuse_overwrite([out], [model_path(Path(source))])
    save_detector(out, load_detector(source))


def _export_labels(
    source: Path, out: Path, window: tuple[int, int] | None, label: str | None
) -> str:
    from facelab.training.data.reading import read_labels
    from facelab.training.data.window import propose_window
    from facelab.training.data.writing import write_labels, write_vec

    labels = read_labels(source, label)
    refuse_overwrite([out], [*labels.files, *labels.pictures])
    if not labels.pictures:
        cause = next(iter(labels.problems), "for a model, end OUT with .xml")
        raise InputError(f"{source}: holds no usable labels ({cause})")
    for problem in labels.problems:
        tell(f"Skipped {problem}")
    if out.suffix.lower() != ".vec":
        write_labels(out, labels)
        return str(out)
    objects = [box for boxes in labels.pictures.values() for box in boxes if not box.ignore]
    width, height = window or propose_window((box.w, box.h) for box in objects)
    steps = write_vec(out, labels, (width, height))
    with progress_bar() as show:
        count = finish(steps, lambda step: show(step.activity, step.done, step.total))
    return f"{count:,} samples of {width}x{height} to {out}"
