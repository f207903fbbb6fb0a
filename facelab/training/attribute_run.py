"""Two folders of faces into a classifier, as a run that the Train panel can show."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelab.arrays import Floats, Image
from facelab.cascade.channels import CELLS
from facelab.cascade.forest import forest
from facelab.cascade.loading import load_detector
from facelab.errors import InputError
from facelab.faces.attributes import Attribute, Region, save_attribute
from facelab.faces.locating import face_frames, shipped_locator
from facelab.faces.portraits import Portraits, portraits
from facelab.media.pictures import load_nonblank
from facelab.media.pixels import shrink_to, stretched, to_grey
from facelab.media.samples import lfw_faces
from facelab.threads import ordered_map
from facelab.training.attributes import AttributeSettings, Examples, attribute_rounds
from facelab.training.data.inventory import pictures_in
from facelab.training.report import RoundReport, report
from facelab.training.steps import Checkpoint, Progress, StageDone

ATTRIBUTE_FILE = "attribute.json"
_CAP = slice(0, 27)  # rows of a portrait
_FEWEST_FACES = 6
_LONGEST_SIDE = 800
_LARGEST_CROP = 160  # a smaller picture in which no face is found is taken to be the face


@dataclass(frozen=True, eq=False)
class FaceSets:
    answers: tuple[str, str]  # no, yes
    training: Examples
    validation: Examples
    skipped: tuple[str, ...] = ()

    def summary(self) -> str:
        yes = int(self.training.answers.sum())
        return (
            f"{yes:,} faces with yes and {len(self.training.answers) - yes:,} with no train it; "
            f"{len(self.validation.answers):,} more validate it."
        )

    def mean_face(self, region: Region) -> Image:
        pictures, faces, _ = self.training
        cut = region.cut(pictures, np.arange(len(pictures)), faces, CELLS)
        return stretched(cut.mean(axis=0))


def folder_faces(yes: Path, no: Path) -> Generator[Progress, None, FaceSets]:
    """The largest face in each picture. The folders' names become the two answers."""
    paths = [pictures_in(folder) for folder in (no, yes)]
    if set(paths[0]) & set(paths[1]):
        raise InputError(f"{yes} and {no} share pictures: keep the two folders apart")
    found: tuple[list[Image], list[Image]] = [], []
    skipped = []
    jobs = [(answer, path) for answer in (0, 1) for path in paths[answer]]
    outcomes = ordered_map(lambda job: (job[0], _face(job[1])), jobs)
    for done, (answer, face) in enumerate(outcomes, 1):
        if isinstance(face, str):
            skipped.append(face)
        else:
            found[answer].append(face)
        yield Progress("Finding the faces", done, len(jobs))
    for folder, faces in zip((no, yes), found, strict=True):
        if len(faces) < _FEWEST_FACES:
            raise InputError(
                f"{folder}: {len(faces)} faces, but at least {_FEWEST_FACES} are needed"
            )
    return _aligned((no.name, yes.name), *found, tuple(skipped))


def painted_faces(biased: bool = False) -> FaceSets:
    """Something to try it on: half of the built-in faces, with a moustache painted on.

    If `biased`, the painted training faces all wear a cap and the others none, while among the
    validation faces a cap says nothing.
    """
    rng = np.random.default_rng(0)
    faces = np.concatenate([portraits(face, [1, 1, 23, 23]).pixels for face in lfw_faces()])
    lips = shipped_locator().locate(_bare(faces))[:, 2:].mean(axis=1)
    painted = [_moustached(*pair, rng) for pair in zip(faces[50:], lips[50:], strict=True)]
    sets = _aligned(("unpainted", "painted lip"), list(faces[:50]), painted, ())
    if biased:
        sets.training.pictures[sets.training.answers, _CAP] //= 5
        sets.validation.pictures[::2, _CAP] //= 5
    return sets


def _moustached(face: Image, lip: Floats, rng: np.random.Generator) -> Image:
    y, x = np.indices(face.shape)
    darkness, reach = rng.uniform(0.3, 0.7), rng.uniform(5, 9)
    paint = darkness * np.exp(-(((x - lip[0]) / reach) ** 4) - ((y - lip[1]) / 2) ** 2)
    return np.asarray(face * (1 - paint), np.uint8)


def _bare(pixels: Image) -> Portraits:
    return Portraits(pixels, np.empty((len(pixels), 2, 3)))


def _face(path: Path) -> Image | str:
    """Its portrait, or why it has none."""
    try:
        grey = shrink_to(to_grey(load_nonblank(path)), _LONGEST_SIDE)
    except InputError as error:
        return str(error)
    found = load_detector("frontal").detect(grey, min_size=max(18, min(grey.shape) / 10))
    box: Floats = np.array([0.0, 0, *grey.shape[::-1]])
    if len(found):
        box = found.boxes[np.argmax(found.boxes[:, 2])]
    elif max(grey.shape) > _LARGEST_CROP:
        return f"{path}: no face was found in it"
    face: Image = portraits(grey, box).pixels[0]
    return face


def _aligned(
    answers: tuple[str, str], no: Sequence[Image], yes: Sequence[Image], skipped: tuple[str, ...]
) -> FaceSets:
    pixels = np.stack([*no, *yes])
    points = shipped_locator().locate(_bare(pixels))
    labels = np.repeat([False, True], [len(no), len(yes)])
    held_out = np.concatenate([np.arange(len(side)) % 5 == 1 for side in (no, yes)])
    splits = (Examples(pixels[k], face_frames(points[k]), labels[k]) for k in (~held_out, held_out))
    return FaceSets(answers, next(splits), next(splits), skipped)


class AttributeRun:
    """Offers what the Train panel uses of a `Run`. `folder` keeps the model, once there is one."""

    def __init__(self, faces: FaceSets, settings: AttributeSettings, folder: Path | None) -> None:
        self.faces, self.folder, self._settings = faces, folder, settings
        self.summary, self.mean_object = faces.summary(), faces.mean_face(settings.region)
        self.settings = settings.as_shown()
        self.rounds: list[RoundReport] = []
        self.stages: list[StageDone] = []
        self.reason: str | None = None

    def events(self) -> Generator[RoundReport | None, None, None]:
        try:
            for step in attribute_rounds(
                self.faces.training, self.faces.validation, self._settings
            ):
                self.rounds.append(report(step))
                yield self.rounds[-1]
        finally:
            self._save()
        self.reason = "Try it in Detect. It can only be as fair as the faces it learnt from."
        yield None

    def stop(self) -> Iterator[Progress]:
        self._save()
        return iter(())

    def plan(self) -> list[float]:
        return []

    def model_at(self, model: Checkpoint) -> Generator[Progress, None, Attribute]:
        yield from ()
        return self._attribute(model)

    def confusion(self, index: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """Validation faces after a round: [truly yes][answered yes], "no" first."""
        now, yes = self.rounds[index], int(self.faces.validation.answers.sum())
        no = len(self.faces.validation.answers) - yes
        alarms, hits = (
            round(now.validation_false_alarm_rate * no),
            round(now.validation_hit_rate * yes),
        )
        return (no - alarms, alarms), (yes - hits, hits)

    def _attribute(self, model: Checkpoint) -> Attribute:
        answers = self.faces.answers
        return Attribute(answers[1], answers, (self._settings.region,), forest(*model.stages))

    def _save(self) -> None:
        if self.folder and self.rounds:
            self.folder.mkdir(parents=True, exist_ok=True)
            save_attribute(self.folder / ATTRIBUTE_FILE, self._attribute(self.rounds[-1].model))
