"""What sessions and lessons need of the Detect panel."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facelab.gui.detect.models import Model
from facelab.media.pixels import checked
from facelab.media.samples import PORTRAIT

if TYPE_CHECKING:
    from facelab.gui.detect.panel import DetectPanel


def inputs_of(panel: "DetectPanel") -> dict[str, Any]:
    """A camera's frame is never among them: only Snapshot and Record store one."""
    controls, shot = panel.controls, panel.feed.latest
    chosen = dict.fromkeys(filter(None, (controls.model.value, controls.rival.value)))
    inputs: dict[str, Any] = {
        "models": [[model.name, model.load()] for model in chosen if model.is_own],
        "attribute": controls.own_attribute,
    }
    if shot and shot.origin.video_file:
        inputs["source"] = shot.origin.video_file
    elif shot and not shot.origin.rate:
        inputs["source"] = shot.frame.pixels
    return inputs


def restore(panel: "DetectPanel", inputs: Mapping[str, Any]) -> None:
    for name, detector in inputs["models"]:
        panel.controls.add_model(Model(str(name), detector))
    if inputs["attribute"]:
        panel.controls.add_attribute(inputs["attribute"])
    source = inputs.get("source", PORTRAIT)
    panel.source.open(source if isinstance(source, Path) else checked(source))


def facts_of(panel: "DetectPanel") -> dict[str, str]:
    if panel.result is None:
        return {}
    finding = panel.result.findings[0]
    survey = finding.survey
    facts = {
        "windows": f"{survey.window_count:,}",
        "accepted": f"{len(survey.windows):,}",
        "detections": f"{len(survey.detections):,}",
        "milliseconds": f"{1000 * survey.seconds:.0f}",
        "stages": str(len(survey.detector.cascade.stages)),
        "features": f"{survey.detector.cascade.node_count:,}",
    }
    for attribute, score in finding.tracks[0].answers.items() if finding.tracks else ():
        facts[attribute.name] = f"{score:+.1f}"
    return facts | panel.lens.facts()
