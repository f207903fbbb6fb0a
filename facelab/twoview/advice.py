"""What to tell someone whose pictures did not match."""

from facelab.twoview.attempts import Outcome
from facelab.twoview.match_settings import MatchSettings

_FEW_CORNERS = 20
_WEAK_SUPPORT = 30
_WEAK_SHARE = 0.3


def advise(outcome: Outcome, settings: MatchSettings) -> str | None:
    """One sentence on the likely cause and the remedy. None for a well supported geometry."""
    found = outcome.fit.matrix is not None
    if found and outcome.support >= min(_WEAK_SUPPORT, _WEAK_SHARE * len(outcome.matches)):
        return None
    counts = [len(features.corners) for features in outcome.features]
    if min(counts) < _FEW_CORNERS:
        if settings.max_points < _FEW_CORNERS:
            return "So few points cannot show a geometry: ask for more."
        which = "first" if counts[0] <= counts[1] else "second"
        return f"The {which} picture has hardly any corners: try a sharper one, with more detail."
    if (
        len(outcome.matches) < _FEW_CORNERS
        and settings.min_correlation > MatchSettings.min_correlation
    ):
        return "Hardly any patches correlate as well as you ask: lower the least correlation."
    finding = "Only a few matches agree" if found else "The matches do not agree"
    if settings.invariant:
        return (
            f"{finding}, even with normalised patches: if the pictures show the same scene, "
            "try more points, a larger working size, or views that are closer together."
        )
    return (
        f"{finding}, perhaps because plain correlation compares upright patches of one size, "
        "which a turn, a zoom or a slant makes unlike: invariant matching may help."
    )
