"""The Match panel's settings."""

from facelab.gui.widgets.controls import (
    Choice,
    Control,
    Segments,
    Slider,
    Toggle,
    round_numbers,
    steps,
)
from facelab.media.video import cameras
from facelab.twoview.chosen_warp import ChosenWarp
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
        self.invariant = Toggle(
            "Invariant patches",
            "Turn and resize each patch to its own orientation and scale before correlating, so "
            "that rotated and zoomed pictures match.",
        )
        self.guided = Toggle(
            "Guided matching",
            "After the first fit, look for more matches where the geometry allows, and fit again.",
            usual.guided,
        )
        self.main: tuple[Control, ...] = (
            self.invariant,
            self.points,
            self.correlation,
            *self.thresholds.values(),
        )
        self.advanced: tuple[Control, ...] = self.guided, self.scale, self.patch

    def settings(self) -> MatchSettings:
        return MatchSettings(
            max_points=self.points.value,
            harris_scale=self.scale.value,
            patch_size=self.patch.value,
            min_correlation=self.correlation.value,
            model=self.model.value,
            threshold=self.thresholds[self.model.value].value,
            seed=self.seed.value,
            invariant=self.invariant.value,
            guided=self.guided.value,
        )


class SourceControls:
    def __init__(self) -> None:
        self.camera = Choice("Camera", "Which camera to use.", {c.name: c for c in cameras()})
        self.warped_side: Choice[int | None] = Choice(
            "Warp",
            "Replace one picture by a turned, zoomed or slanted copy of the other.",
            {"Off": None, "Right from left": 1, "Left from right": 0},
        )
        self.rotation = Slider(
            "Rotation", "How far the copy is turned, clockwise.", steps(-180, 180, 1), 10, "{}°"
        )
        self.zoom = Slider(
            "Zoom", "How much the copy is enlarged.", steps(0.3, 3, 0.05), 1, "× {:.2f}"
        )
        self.slant = Slider(
            "Perspective", "How far the copy swings away, like a door.", steps(-70, 70, 1), 0, "{}°"
        )
        self.sliders = self.rotation, self.zoom, self.slant

    def warp(self) -> ChosenWarp:
        return ChosenWarp(self.rotation.value, self.zoom.value, self.slant.value)
