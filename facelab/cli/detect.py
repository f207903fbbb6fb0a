"""`facelab detect`: faces in pictures, folders and videos."""

import argparse
from pathlib import Path

from facelab.cli.progress import answer, progress_bar, tell
from facelab.files import csv_line, refuse_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    parser.add_argument(
        "--model",
        metavar="M",
        help="frontal, profile, faces (every view), a model.json or an OpenCV cascade's XML. "
        "Default: frontal, or faces when hiding",
    )
    parser.add_argument("--features", action="store_true", help="also locate eyes, nose and mouth")
    parser.add_argument(
        "--attribute",
        action="append",
        default=[],
        metavar="A",
        help="also score smile, glasses, gender (the label its annotators gave) or a file; "
        "may be repeated",
    )
    search = parser.add_argument_group("search", "What is left out comes from the model.")
    for name, kind, metavar, meaning in (
        ("scale-factor", float, "F", "ratio between successive window sizes"),
        ("min-neighbors", int, "N", "a box needs more than N windows"),
        ("min-size", float, "PX", "narrowest box"),
        ("max-size", float, "PX", "widest box"),
        ("min-score", float, "S", "least score; --min-score=-inf keeps every detection"),
    ):
        search.add_argument(f"--{name}", type=kind, metavar=metavar, help=meaning)
    outputs = parser.add_argument_group("outputs", "With none of these, CSV is printed.")
    for name, metavar, meaning in (
        ("csv", "OUT", "image,x,y,w,h,score; with videos also frame,id"),
        ("json", "OUT", "every file, with its detections or its error"),
        ("annotate", "DIR", "copies with the boxes drawn"),
        ("crops", "DIR", "a PNG of each detection"),
    ):
        outputs.add_argument(f"--{name}", type=Path, metavar=metavar, help=meaning)
    hiding = outputs.add_mutually_exclusive_group()
    hiding.add_argument("--blur", type=Path, metavar="DIR", help="copies with the faces blurred")
    hiding.add_argument("--pixelate", type=Path, metavar="DIR", help="or with them pixelated")


def run(arguments: argparse.Namespace) -> int:
    from facelab.cascade.loading import load_detector, model_path
    from facelab.faces.attributes import load_attribute
    from facelab.faces.batch import Batch, FrameDone, Outputs
    from facelab.faces.describing import Questions
    from facelab.faces.marking import MISS_WARNING
    from facelab.faces.sources import gather
    from facelab.faces.tables import csv_lines

    sources, problems = gather(arguments.paths)
    model = arguments.model or ("faces" if arguments.blur or arguments.pixelate else "frontal")
    detector = load_detector(model)
    questions = Questions(arguments.features, tuple(map(load_attribute, arguments.attribute)))
    search = detector.defaults.but(**{n: getattr(arguments, n) for n in vars(detector.defaults)})
    outputs = Outputs(
        csv=arguments.csv,
        json=arguments.json,
        annotated=arguments.annotate,
        hidden=arguments.blur or arguments.pixelate,
        crops=arguments.crops,
        hiding_style="pixelate" if arguments.pixelate else "blur",
    )
    models = (model_path(Path(name)) for name in (model, *arguments.attribute))
    refuse_overwrite(filter(None, (outputs.csv, outputs.json)), models)
    batch = Batch(detector, search, sources, outputs, questions)
    printing, columns = outputs == Outputs(), batch.columns
    for problem in problems:
        tell(f"facelab: {problem}")
    files = read = detections = 0
    with progress_bar() as show:
        for step in batch.run():
            if isinstance(step, FrameDone):
                show(step.name, files + step.done / max(step.total, step.done), len(sources))
                continue
            files += 1
            show(step.name, files, len(sources))
            if step.error:
                problems.append(step.error)
                tell(f"facelab: {step.error}")
            if step.failed:
                continue
            read, detections = read + 1, detections + len(step.rows)
            if printing:
                header = csv_line(columns) if read == 1 else ""
                answer(header + "".join(csv_lines(step, columns)), end="")
    if read:
        tell(f"Detections: {detections:,}. Files read: {read:,} of {files:,}.")
        if outputs.hidden:
            tell(MISS_WARNING)
    return 2 if problems else 0
