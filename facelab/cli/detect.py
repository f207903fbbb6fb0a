"""`facelab detect`: faces in pictures, folders and videos."""

import argparse
import sys
from pathlib import Path

from facelab.cli.progress import progress_bar, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    parser.add_argument(
        "--model",
        default="frontal",
        metavar="M",
        help="frontal (default), a facelab model.json, or an OpenCV cascade's XML",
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
    from facelab.cascade.loading import load_detector
    from facelab.faces.batch import Batch, FrameDone, Outputs
    from facelab.faces.marking import MISS_WARNING
    from facelab.faces.sources import gather
    from facelab.faces.tables import csv_header, csv_lines
    from facelab.files import refuse_overwrite

    sources, problems = gather(arguments.paths)
    detector = load_detector(arguments.model)
    search = detector.defaults.but(**{n: getattr(arguments, n) for n in vars(detector.defaults)})
    outputs = Outputs(
        csv=arguments.csv,
        json=arguments.json,
        annotated=arguments.annotate,
        hidden=arguments.blur or arguments.pixelate,
        crops=arguments.crops,
        hiding_style="pixelate" if arguments.pixelate else "blur",
    )
    refuse_overwrite(filter(None, (outputs.csv, outputs.json)), [Path(arguments.model)])
    batch = Batch(detector, search, sources, outputs)
    printing, with_frames = outputs == Outputs(), batch.has_video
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
                continue
            read, detections = read + 1, detections + len(step.rows)
            if printing:
                header = csv_header(with_frames) if read == 1 else ""
                sys.stdout.write(header + "".join(csv_lines(step, with_frames)))
    if read:
        tell(f"Detections: {detections:,}. Files read: {read:,} of {files:,}.")
        if outputs.hidden:
            tell(MISS_WARNING)
    return 2 if problems else 0
