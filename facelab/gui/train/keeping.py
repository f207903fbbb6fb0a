"""What sessions and lessons need of the Train panel."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from facelab.training.attribute_run import AttributeRun
from facelab.training.data.source import DataSource
from facelab.training.run import Run

_PATHS = "positives", "negatives", "mistakes"


def source_entry(source: DataSource | None) -> dict[str, Any]:
    """With the settings and the seed, this gives the same rounds again."""
    return vars(source).copy() if source else {}


def source_from(entry: Mapping[str, Any]) -> DataSource | None:
    if not entry:
        return None
    positives, negatives, mistakes = (tuple(map(Path, entry[name])) for name in _PATHS)
    window = entry["window"] and (int(entry["window"][0]), int(entry["window"][1]))
    return DataSource(positives, negatives, window, mistakes, entry["label"])


def facts_of(run: Run | AttributeRun, index: int) -> dict[str, str]:
    now = run.rounds[index]
    facts = {
        "round": str(index + 1),
        "stage": str(len(now.model.stages)),
        "epsilon": f"{now.error:.3f}",
        "alpha": f"{now.alpha:.3f}",
        "training error": f"{now.training_error:.1%}",
        "validation error": f"{now.validation_error:.1%}",
        "hit rate": f"{now.validation_hit_rate:.1%}",
        "false alarm rate": f"{now.validation_false_alarm_rate:.1%}",
        "heaviest": f"{now.heaviest_objects.weights.max():.0f}",
    }
    if finished := run.stages[: len(now.model.stages) - 1]:
        facts |= {"cascade hits": f"{finished[-1].hit_rate:.1%}", "odds": finished[-1].odds}
    return facts
