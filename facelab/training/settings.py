"""What can be chosen about a training run. Quick to import, for the command line's help."""

from dataclasses import dataclass, replace
from typing import Any

from facelab.errors import InputError

METHODS = ("gentle", "real", "discrete", "logit")
FEATURES = ("upright", "core", "tilted", "lbp")
_RANGES = {
    "objects": (1, 1_000_000),
    "hard_negatives": (1, 1_000_000),
    "rounds": (1, 10_000),
    "stages": (1, 200),
    "depth": (1, 4),
    "hit_rate": (0.5, 1.0),
    "false_alarm_rate": (0.001, 1.0),
    "final_false_alarm_rate": (0, 1),
    "candidates": (1, 1_000_000),
    "weight_trim": (0.1, 1.0),
    "shrinkage": (0.01, 1.0),
    "mining_megapixels": (0.1, 1e6),
    "min_deviation": (0.1, 128),
    "seed": (0, 2**63),
}


@dataclass(frozen=True)
class Settings:
    cascade: bool = True  # or one classifier
    soft: bool = True  # each stage carries on from the last one's score, or else starts from zero
    method: str = "gentle"
    features: str = "upright"  # "core" adds bars and centre-surround; "tilted" turns them too
    depth: int = 1  # of each tree: 1 is a stump
    exact: bool = False  # try every feature and threshold: discrete upright stumps only
    objects: int = 10_000  # windows for each stage
    hard_negatives: int = 6_000
    jitter: bool = True  # move, zoom and turn each crop a little, afresh for every stage
    mirror: bool = True  # whether a mirrored object is still the object
    rounds: int = 120  # at most, in the one classifier or in any stage
    stages: int = 18  # at most
    hit_rate: float = 0.995  # each stage keeps at least this share of the objects
    false_alarm_rate: float = 0.4  # and grows until it passes at most this share of the negatives
    final_false_alarm_rate: float = 0.0  # of the whole cascade, at which training ends
    candidates: int = 1_500  # random features tried for each node
    weight_trim: float = 1.0  # share of the weight that the search looks at
    shrinkage: float = 1.0
    mining_megapixels: float = 60  # of backgrounds searched for one stage, at most
    min_deviation: float = 2.0  # grey levels: dark faces are examined, flat sky is not
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                words = name.replace("_", " ")
                raise InputError(f"{words} must be from {least:,} to {most:,}, not {value}")
        for name, choices in ("method", METHODS), ("features", FEATURES):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if self.exact and (self.method, self.features, self.depth) != ("discrete", "upright", 1):
            raise InputError("the exact search is for discrete AdaBoost on upright stumps")


PRESETS = {
    "quick": Settings(
        objects=4_000, hard_negatives=3_000, rounds=80, stages=16, mining_megapixels=25
    ),
    "balanced": Settings(),
    "best": Settings(
        depth=2,
        objects=30_000,
        hard_negatives=15_000,
        rounds=150,
        stages=24,
        hit_rate=0.998,
        shrinkage=0.7,
        mining_megapixels=600,
    ),
    # Viola and Jones's first experiment: one classifier of 200 features.
    "classic": Settings(
        cascade=False,
        method="discrete",
        jitter=False,
        objects=40_000,
        hard_negatives=200_000,
        rounds=200,
        candidates=10_000,
        mining_megapixels=2_000,
    ),
}
EXACT_CLASSIFIER = Settings(
    cascade=False, method="discrete", exact=True, objects=1_000, hard_negatives=1_000, rounds=100
)


def preset_settings(preset: str = "balanced", **changes: Any) -> Settings:
    if preset not in PRESETS:
        raise InputError(f"the preset must be one of {', '.join(PRESETS)}, not {preset!r}")
    return replace(PRESETS[preset], **changes)
