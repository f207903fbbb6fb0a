"""Evaluations as JSON, as a table to read, and as CSV."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from facelab.files import csv_line
from facelab.training.evaluation.curve import Counts
from facelab.training.evaluation.result import Evaluation

Named: TypeAlias = Sequence[tuple[str, Evaluation]]

_CURVE_COLUMNS = ("model", "threshold", "hits", "false_alarms", "rate", "precision")
_HEADINGS = ("", "threshold", "found", "hits", "misses", "false alarms", "precision")
_ROW = "  {:<26}{:>10}{:>9}{:>8}{:>8}{:>14}{:>11}"


def summary(results: Named, limits: Sequence[int], threshold: float | None) -> dict[str, Any]:
    """Each model at `threshold` or its own, within each limit on false alarms, and keeping all."""
    models = [
        {
            "model": name,
            "pictures": len(result.pictures),
            "objects": result.curve.objects,
            "average_precision": result.curve.average_precision,
            "at_threshold": _record(result.counts(threshold)),
            "within": [{"max_fp": n, **_record(result.curve.best_within(n))} for n in limits],
            "all": _record(result.counts(float(result.curve.thresholds[-1]))),
            "problems": result.problems,
        }
        for name, result in results
    ]
    return {"format": "facelab-evaluation", "version": 1, "models": models}


def _record(counts: Counts) -> dict[str, Any]:
    """JSON has no infinity."""
    return counts._asdict() | ({} if math.isfinite(counts.threshold) else {"threshold": None})


def summary_text(report: dict[str, Any]) -> str:
    blocks = []
    for model in report["models"]:
        heading = (
            f"{model['model']}: average precision {model['average_precision']:.3f}; "
            f"objects: {model['objects']:,}, pictures: {model['pictures']:,}"
        )
        lines = [
            heading,
            _ROW.format(*_HEADINGS),
            _line("at the threshold", model["at_threshold"]),
            *(_line(f"at most {row['max_fp']:,} false", row) for row in model["within"]),
            _line("every detection", model["all"]),
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _line(title: str, row: dict[str, Any]) -> str:
    threshold = "-" if row["threshold"] is None else f"{row['threshold']:.3f}"
    counts = (f"{row[name]:,}" for name in ("hits", "misses", "false_alarms"))
    return _ROW.format(title, threshold, f"{row['rate']:.1%}", *counts, f"{row['precision']:.1%}")


def curves_csv(results: Named) -> str:
    """A row for each model and distinct score, highest first."""
    lines = [csv_line(_CURVE_COLUMNS)]
    for name, result in results:
        curve = result.curve
        columns = curve.thresholds, curve.hits, curve.false_alarms, curve.rates, curve.precisions
        rows = zip(*(column[1:].tolist() for column in columns), strict=True)
        lines += (csv_line((name, *row)) for row in rows)
    return "".join(lines)
