"""Classical computer vision that you can watch.

The public names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facelab.attention.saliency import saliency
    from facelab.boosting.adaboost import adaboost
    from facelab.cascade.loading import load_detector
    from facelab.corners.harris import harris
    from facelab.errors import InputError
    from facelab.faces.attributes import load_attribute
    from facelab.faces.locating import locate_features
    from facelab.media.pictures import load_image
    from facelab.threads import set_threads
    from facelab.training.evaluation.run import evaluate
    from facelab.training.run import train
    from facelab.twoview.pair import match_images
    from facelab.twoview.ransac import ransac

_MODULE_OF = {
    "InputError": "errors",
    "adaboost": "boosting.adaboost",
    "evaluate": "training.evaluation.run",
    "harris": "corners.harris",
    "load_attribute": "faces.attributes",
    "load_detector": "cascade.loading",
    "load_image": "media.pictures",
    "locate_features": "faces.locating",
    "match_images": "twoview.pair",
    "ransac": "twoview.ransac",
    "saliency": "attention.saliency",
    "set_threads": "threads",
    "train": "training.run",
}

__all__ = [
    "InputError",
    "adaboost",
    "evaluate",
    "harris",
    "load_attribute",
    "load_detector",
    "load_image",
    "locate_features",
    "match_images",
    "ransac",
    "saliency",
    "set_threads",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'facelab' has no attribute {name!r}")
    return getattr(import_module(f"facelab.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
