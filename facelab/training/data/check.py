"""Every problem with a run's pictures at once, before any training."""

from collections.abc import Generator

from facelab.errors import InputError
from facelab.training.data.inventory import Problem, take_inventory
from facelab.training.data.material import Material, read_material
from facelab.training.data.source import DataSource
from facelab.training.steps import Progress

__all__ = ["Problem", "check_data"]

_ADVISED_OBJECTS = 50
_ADVISED_BACKGROUND_PIXELS = 2_000_000


def check_data(source: DataSource) -> Generator[Progress, None, list[Problem]]:
    """Read the data as training would. Fatal problems come first."""
    try:
        material = yield from read_material(take_inventory(source))
    except InputError as error:
        return [Problem(str(error), fatal=True)]
    problems = sorted(material.problems, key=lambda problem: not problem.fatal)
    scarcity = [] if problems and problems[0].fatal else _scarcity(material)
    return [*problems, *scarcity, *material.advice]


def _scarcity(material: Material) -> list[Problem]:
    objects = sum(len(piece.crops) for piece in material.pieces)
    sizes = [grey.size for piece in material.pieces for grey, _ in piece.backgrounds]
    messages = []
    if objects < _ADVISED_OBJECTS:
        messages.append(
            f"Only {objects} objects: {_ADVISED_OBJECTS} or more make a better detector"
        )
    if len(sizes) == 1:
        messages.append("One background has to serve both training and validation: add more")
    if sum(sizes) < _ADVISED_BACKGROUND_PIXELS:
        messages.append(
            f"The backgrounds have only {sum(sizes) / 1e6:.2f} megapixels, so hard negatives will "
            "soon run out: add more or larger ones"
        )
    return [Problem(message) for message in messages]
