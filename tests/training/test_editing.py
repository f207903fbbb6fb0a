from pathlib import Path

import pytest

from facelab.training.data.editing import Document, kept_inside, snapped
from facelab.training.data.labels import Box

A, B, C = map(Path, "abc")
BOX, OTHER = Box(10, 10, 20, 20), Box(50, 50, 20, 20)


@pytest.fixture
def document():
    return Document([A, B, C], {A: (BOX,)})


def test_only_a_box_or_the_users_word_labels_a_picture(document):
    document.toggle_empty(B)
    assert document.labels().pictures == {A: (BOX,), B: ()}
    document.add(B, BOX)
    document.replace(B, 0, None)
    document.replace(A, 0, None)
    assert document.labels().pictures == {} and document.unlabelled() == [A, B, C]


def test_undo_and_redo_walk_through_every_state_and_name_the_picture(document):
    document.add(B, OTHER)
    document.toggle_empty(A)
    assert document.undo() == A and document.labels().pictures == {A: (BOX,), B: (OTHER,)}
    assert document.undo() == B and document.undo() is None
    assert document.redo() == B and document.can_redo
    document.add(C, BOX)
    assert not document.can_redo and document.box_count == 3


def test_a_gesture_is_one_step(document):
    for x in (11, 12, 13):
        document.replace(A, 0, BOX._replace(x=x), gesture="nudge")
    document.undo()
    assert document[A].boxes == (BOX,) and not document.can_undo


def test_proposals_count_only_once_accepted(document):
    assert document.propose(A, [BOX._replace(x=12), OTHER]) == 1
    document.propose(B, [BOX, OTHER])
    document.propose(C, [])
    document.replace(B, 0, None)
    assert document.revision == 0 and document.labels().pictures == {A: (BOX,)}
    document.accept(document.pictures)
    assert document.labels().pictures == {A: (BOX, OTHER), B: (OTHER,)}
    document.undo()
    assert (document.labelled_count, document.proposal_count) == (1, 2)
    document.reject(document.pictures)
    assert (document.labelled_count, document.proposal_count) == (1, 0)


def test_boxes_stay_in_the_picture():
    assert snapped(Box(-5.2, 90.4, 20, 20, True), 100, 100) == Box(0, 90, 15, 10, True)
    assert snapped(Box(99, 0, 20, 20), 100, 100) is None
    assert kept_inside(Box(-5, 90, 20, 20), 100, 100) == Box(0, 80, 20, 20)
