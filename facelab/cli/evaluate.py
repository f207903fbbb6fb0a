"""`facelab evaluate`: models measured on labelled pictures."""

import argparse
import json
import math
from pathlib import Path

from facelab.cli.progress import answer, progress_bar, tell
from facelab.errors import InputError
from facelab.files import check_writable, refuse_overwrite, write_text


def _limits(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise InputError(f"--fp takes whole numbers from 0, such as 10,50, not {text!r}")
    return [int(part) for part in parts]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, metavar="LABELS", help="a labelled folder, or a label file")
    add("--label", metavar="CLASS", help="the class to find, where the labels have several")
    for name, metavar, meaning in (
        ("model", "M", "frontal (default), facelab models or OpenCV cascades"),
        ("detections", "CSV", "tables of image,x,y,w,h,score, from any program"),
    ):
        add(f"--{name}", nargs="+", action="extend", default=[], metavar=metavar, help=meaning)
    add("--fp", default="0,10,50", metavar="N,N", help="give the rate at these false-alarm counts")
    add("--threshold", type=float, metavar="S", help="count at this score, not the model's own")
    search = parser.add_argument_group("search", "As for detect, with the model's defaults.")
    for name, metavar in (("scale-factor", "F"), ("min-size", "PX"), ("max-size", "PX")):
        search.add_argument(f"--{name}", type=float, metavar=metavar)
    matching = parser.add_argument_group("matching", "When a detection finds an object.")
    for name, meaning in (
        ("max-offset", "distance between the centres, in object sizes (0.35)"),
        ("max-ratio", "ratio of the larger size to the smaller (1.6)"),
    ):
        matching.add_argument(f"--{name}", type=float, metavar="R", help=meaning)
    outputs = parser.add_argument_group("outputs")
    outputs.add_argument("--json", action="store_true", help="print JSON in place of the table")
    for name, meaning in (
        ("curves", "CSV of every threshold's counts"),
        ("mistakes", "CSV of the first model's misses and false alarms, to train with"),
    ):
        outputs.add_argument(f"--{name}", type=Path, metavar="OUT", help=meaning)


def run(arguments: argparse.Namespace) -> int:
    from facelab.cascade.loading import load_detector
    from facelab.training.data.mistakes import write_mistakes
    from facelab.training.data.reading import read_labels
    from facelab.training.evaluation.detections_file import evaluate_table
    from facelab.training.evaluation.matching import Tolerance
    from facelab.training.evaluation.run import PictureDone, evaluation_steps
    from facelab.training.evaluation.tables import curves_csv, summary, summary_text

    def given(*names: str) -> dict[str, float]:
        return {name: value for name in names if (value := getattr(arguments, name)) is not None}

    limits, threshold = _limits(arguments.fp), arguments.threshold
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"--threshold must be a finite number, not {threshold}")
    tolerance = Tolerance(**given("max_offset", "max_ratio"))
    names = arguments.model or ([] if arguments.detections else ["frontal"])
    sizes = given("scale_factor", "min_size", "max_size")
    models = [(each, each.defaults.but(**sizes)) for each in map(load_detector, names)]
    labels = read_labels(arguments.labels, arguments.label)
    if not labels.pictures:
        raise InputError("; ".join([f"{arguments.labels}: holds no labels", *labels.problems[:1]]))
    _check_outputs(arguments, [*labels.pictures, *labels.files])
    tables = [
        evaluate_table(labels, Path(name), tolerance, arguments.label)
        for name in arguments.detections
    ]
    evaluations = []
    with progress_bar() as show:
        for step in evaluation_steps(labels, models, tolerance) if models else ():
            if isinstance(step, PictureDone):
                show(step.picture.name, step.done, step.total)
            else:
                evaluations.append(step)
    results = list(zip([*names, *arguments.detections], [*evaluations, *tables], strict=True))
    first = results[0][1]
    for problem in first.problems:
        tell(f"facelab: {problem}")
    if arguments.curves:
        write_text(arguments.curves, curves_csv(results))
    if arguments.mistakes:
        write_mistakes(arguments.mistakes, first.mistakes(threshold))
    report = summary(results, limits, threshold)
    answer(json.dumps(report, indent=2) if arguments.json else summary_text(report))
    return 2 if first.problems else 0


def _check_outputs(arguments: argparse.Namespace, labelled: list[Path]) -> None:
    from facelab.cascade.loading import model_path

    outputs = [path for path in (arguments.curves, arguments.mistakes) if path]
    named = [model_path(Path(name)) for name in arguments.model + arguments.detections]
    refuse_overwrite(outputs, [*named, *labelled])
    check_writable(*outputs)
