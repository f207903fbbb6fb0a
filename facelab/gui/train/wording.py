"""The sentences under the Train panel's board."""

from facelab.cascade.channels import CHANNEL_NAMES
from facelab.cascade.features import kind_of
from facelab.gui.train.session import Session
from facelab.training.attribute_run import AttributeRun
from facelab.training.estimate import in_words
from facelab.training.run import Run

_FAIR_CHANCE = 30  # features; a stage that is allowed fewer may miss its target on good data


def sentence(session: Session, index: int, playing: bool) -> str:
    run, now = session.run, session.run.rounds[index]
    at_end = index == len(run.rounds) - 1
    kept = f" It is saved in {run.folder}." if run.folder else ""
    if at_end and run.reason:
        return f"Finished after {index + 1:,} rounds. {run.reason}{kept}"
    if at_end and session.stopped:
        return f"Stopped.{kept} Play carries on."
    if run.settings.cascade:
        text = (
            f"{now.activity}: it keeps {now.hit_rate:.1%} of the objects and passes "
            f"{now.false_alarm_rate:.0%} of its negatives "
            f"(target {run.settings.false_alarm_rate:.0%})."
        )
    else:
        kind = kind_of(now.node.feature, run.settings.features == "lbp")
        if isinstance(run, AttributeRun):
            kind += f", of {CHANNEL_NAMES[now.node.feature.channel]}"
        text = (
            f"Round {index + 1} chose {kind}. "
            f"Error: training {now.training_error:.1%}, validation {now.validation_error:.1%}."
        )
    return text + " Press Play." * (index == 0 and not playing)


def poor_start(run: Run | AttributeRun) -> str:
    """A warning if even the first stage, which has the easiest task, missed its target."""
    if not (isinstance(run, Run) and run.folder and run.settings.cascade and run.stages):
        return ""
    size, settings = len(run.stages[0].model.stages[0].trees), run.settings
    if size < _FAIR_CHANCE or run.rounds[size - 1].false_alarm_rate <= settings.false_alarm_rate:
        return ""
    return (
        f"The first stage missed its target with {size} features. A few misplaced boxes are "
        "enough to cause that: look through the Contact sheet in the Data panel."
    )


def after_failure(session: Session | None) -> str:
    if session and isinstance(session.run, Run) and session.run.folder and session.run.stages:
        return "Training stopped. Its finished stages are saved, and Open a run… carries it on."
    return "Training stopped. Choose other data or settings to start again."


def kept_note(earlier: Run | AttributeRun, now: Run | AttributeRun) -> str:
    """For when a run that the user has spent time on leaves the panel."""
    if isinstance(earlier, Run) and earlier.stages and earlier.folder not in (None, now.folder):
        return f"The run before this is kept in {earlier.folder}. Open a run… brings it back."
    return ""


def class_names(run: Run | AttributeRun) -> tuple[str, str]:
    if isinstance(run, AttributeRun):
        return "yes", "no"
    return ("objects", "others") if run.header.source.positives else ("faces", "non-faces")


def time_note(session: Session) -> str:
    left = session.seconds_left
    if left is None:
        return ""
    return f"Up to {in_words(left)} of computing" + " left" * (len(session.run.rounds) > 1)
