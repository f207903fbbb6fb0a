"""The Match panel's settings."""

from facelab.gui.widgets.controls import Control, Segments, Slider, round_numbers, steps
from facelab.twoview.match_settings import MatchSettings


class MatchControls:
    def __init__(self) -> None:
        usual = MatchSettings()
        self.model = Segments(
            "Geometry",
            ("Fundamental", "fundamental", "Any rigid scene: a point's partner lies on a line."),
            ("Homography", "homography", "A plane or a panorama: a point maps to one point."),
        )
        self.points = Slider(
            "Harris points",
            "How many corners to keep in each picture.",
            round_numbers(20, 2000),
            usual.max_points,
        )
        self.correlation = Slider(
            "Least correlation",
            "How alike two patches must be to match. 1 means identical, but for brightness.",
            steps(0, 0.99, 0.01),
            usual.min_correlation,
            "{:.2f}",
        )
        self.thresholds = {
            model: Slider(
                name,
                "How far a match may lie from where the geometry puts it, and be an inlier.",
                steps(0.1, 10, 0.1),
                MatchSettings(model=model).ransac_options().threshold,
                "{:.1f} px",
            )
            for model, name in (
                ("fundamental", "Inlier distance to line"),
                ("homography", "Inlier distance to point"),
            )
        }
        self.scale = Slider(
            "Harris scale",
            "The width (σ) of the window over which gradients are gathered.",
            steps(0.8, 6, 0.1),
            usual.harris_scale,
            "{:.1f} px",
        )
        self.patch = Slider(
            "Patch size",
            "The side of the squares that are correlated.",
            steps(5, 41, 2),
            usual.patch_size,
            "{} px",
        )
        self.seed = Slider(
            "Random seed", "Another seed draws other samples for RANSAC.", steps(0, 99, 1), 0
        )
        self.main: tuple[Control, ...] = self.points, self.correlation, *self.thresholds.values()
        self.advanced: tuple[Control, ...] = self.scale, self.patch, self.seed

    def settings(self) -> MatchSettings:
        return MatchSettings(
            max_points=self.points.value,
            harris_scale=self.scale.value,
            patch_size=self.patch.value,
            min_correlation=self.correlation.value,
            model=self.model.value,
            threshold=self.thresholds[self.model.value].value,
            seed=self.seed.value,
        )
