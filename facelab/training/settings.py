"""What can be chosen about a training run."""

from dataclasses import dataclass

from facelab.errors import InputError

_RANGES = {
    "objects": (20, 500_000),
    "hard_negatives": (20, 500_000),
    "rounds": (1, 10_000),
    "stages": (1, 200),
    "hit_rate": (0.5, 1.0),
    "false_alarm_rate": (0.01, 0.99),
    "candidates": (1, 1_000_000),
    "shrinkage": (0.01, 1.0),
    "mining_megapixels": (0.1, 1e6),
    "seed": (0, 2**63),
}


@dataclass(frozen=True)
class Settings:
    cascade: bool = True  # or one classifier, by discrete AdaBoost with an exact search
    objects: int = 12_000  # jittered windows for each stage
    hard_negatives: int = 6_000
    rounds: int = 150  # at most, in the one classifier or in any stage
    stages: int = 20  # at most
    hit_rate: float = 0.995  # each stage keeps at least this share of the objects
    false_alarm_rate: float = 0.4  # and grows until it passes at most this share of the negatives
    candidates: int = 2_000  # random features tried in a round of a cascade
    shrinkage: float = 1.0
    mining_megapixels: float = 80  # of backgrounds searched for one stage, at most
    mirror: bool = True  # whether a mirrored object is still the object
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                words = name.replace("_", " ")
                raise InputError(f"{words} must be from {least:,} to {most:,}, not {value}")


SINGLE_CLASSIFIER = Settings(cascade=False, objects=1_000, hard_negatives=1_000, rounds=100)
