"""The model file of a `VerifiedDetector`. Views that share a part refer to one copy of it."""

from dataclasses import asdict
from typing import Any

from facelab.cascade.model_file import (
    cascade_entry,
    document_text,
    read_cascade,
    read_defaults,
    switch,
    whole,
)
from facelab.cascade.verified_detector import VerifiedDetector, Verifier, View

FORMAT = "facelab-views"
VERSION = 1


def verified_json(detector: VerifiedDetector) -> str:
    proposers = list(dict.fromkeys(view.proposer for view in detector.views))
    verifiers = list(dict.fromkeys(view.verifier for view in detector.views))
    entries = {
        "defaults": asdict(detector.defaults),
        "views": [
            {
                "name": view.name,
                "proposer": proposers.index(view.proposer),
                "verifier": verifiers.index(view.verifier),
                "usual_sum": view.usual_sum,
                "roll": view.roll,
                "mirrored": view.mirrored,
                "coarseness": view.coarseness,
            }
            for view in detector.views
        ],
        "proposers": list(map(cascade_entry, proposers)),
        "verifiers": [
            {"zoom": each.zoom, "symmetric": each.symmetric} | cascade_entry(each.trees)
            for each in verifiers
        ],
    }
    return document_text(FORMAT, VERSION, entries)


def read_verified(document: dict[str, Any]) -> VerifiedDetector:
    proposers = list(map(read_cascade, document["proposers"]))
    verifiers = [
        Verifier(read_cascade(entry), float(entry["zoom"]), switch(entry["symmetric"]))
        for entry in document["verifiers"]
    ]
    views = [
        View(
            str(entry["name"]),
            proposers[whole(entry["proposer"])],
            verifiers[whole(entry["verifier"])],
            float(entry["usual_sum"]),
            float(entry["roll"]),
            switch(entry["mirrored"]),
            float(entry["coarseness"]),
        )
        for entry in document["views"]
    ]
    return VerifiedDetector.of(views, read_defaults(document))
