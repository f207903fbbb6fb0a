"""The models that the Detect panel offers."""

from contextlib import suppress
from pathlib import Path

from facelab.cascade.detector import Detector
from facelab.cascade.loading import load_detector, shipped_models
from facelab.cascade.verified_detector import VerifiedDetector
from facelab.errors import InputError
from facelab.faces.attributes import Attribute, load_attribute
from facelab.media.samples import stock_cascades


class Model:
    """A named detector, read from its file when a worker first needs it."""

    def __init__(self, name: str, source: str | Path | Detector) -> None:
        self.name, self._source = name, source
        self.is_own = isinstance(source, Detector)  # opened or trained, not installed

    @property
    def finds_faces(self) -> bool:
        """As far as its kind or its name tells."""
        name = self.name.lower()
        return isinstance(self._source, str | VerifiedDetector) or (
            "frontal" in name and "cat" not in name
        )

    def load(self) -> Detector:
        if not isinstance(self._source, Detector):
            self._source = load_detector(self._source)
        return self._source


class Question:
    """An attribute, read from its file when a worker first needs it."""

    def __init__(self, source: str | Attribute) -> None:
        self._source = source

    def load(self) -> Attribute:
        if not isinstance(self._source, Attribute):
            self._source = load_attribute(self._source)
        return self._source


def installed_models() -> list[Model]:
    ours = [Model(name, name) for name in shipped_models()]
    stock = ((path.stem.removeprefix("haarcascade_"), path) for path in stock_cascades())
    return ours + [Model(f"OpenCV {name}", path) for name, path in stock]


def model_or_attribute(path: Path) -> Model | Attribute:
    try:
        return model_from(path)
    except InputError:
        with suppress(InputError):
            return load_attribute(path)
        raise


def model_from(path: Path) -> Model:
    # Every training run calls its files the same, so their folder tells them apart.
    generic = path.stem.lower() in ("model", "cascade")
    name = f"{path.absolute().parent.name}/{path.name}" if generic else path.name
    return Model(name, load_detector(path))
