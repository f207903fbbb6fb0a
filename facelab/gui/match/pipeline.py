"""The Match panel's work off the GUI thread: warp, match, and study for the view on show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from facelab.gui.match.sources import SIDES, Source
from facelab.gui.warm_up import warm_matcher
from facelab.gui.widgets.painting import Picture
from facelab.twoview.chosen_warp import ChosenWarp
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher, Pair


@dataclass(frozen=True, eq=False)
class Scene:
    sources: tuple[Source, Source]
    pair: Pair
    matcher: Matcher
    """For the worker's thread only."""


@dataclass(frozen=True, eq=False)
class Request:
    sources: tuple[Source, Source]
    warped_side: int | None
    warp: ChosenWarp
    settings: MatchSettings
    asker: object
    study: Callable[[Scene], Any]


class Pipeline:
    """Each stage keeps its last result, so that a control redoes only what it affects."""

    def __init__(self) -> None:
        self._warped = lru_cache(maxsize=1)(_warped)
        self._matcher = lru_cache(maxsize=1)(_matcher)
        self._match = lru_cache(maxsize=1)(Matcher.match)

    def run(self, request: Request) -> tuple[Scene, object, Any]:
        """The scene, who asked, and their study of it."""
        warm_matcher()
        left, right = request.sources
        if request.warped_side == 0:
            left = self._warped(right, SIDES[1], request.warp)
        elif request.warped_side == 1:
            right = self._warped(left, SIDES[0], request.warp)
        matcher = self._matcher(left, right)
        scene = Scene((left, right), self._match(matcher, request.settings), matcher)
        return scene, request.asker, request.study(scene)


def _warped(source: Source, side: str, warp: ChosenWarp) -> Source:
    return Source(f"Warp of the {side} picture", Picture.of(warp.apply(source.picture.pixels)))


def _matcher(left: Source, right: Source) -> Matcher:
    return Matcher(left.picture.pixels, right.picture.pixels)
