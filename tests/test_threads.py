import threading

import pytest

from facelab.errors import InputError
from facelab.threads import ordered_map, set_threads


@pytest.fixture(autouse=True)
def three_threads():
    set_threads(3)


def test_results_come_in_order_and_a_nested_map_does_not_wait_on_itself():
    sums = ordered_map(lambda n: sum(ordered_map(abs, range(n))), range(200))
    assert list(sums) == [sum(range(n)) for n in range(200)]


def test_the_caller_is_one_of_the_threads():
    everyone = threading.Barrier(3, timeout=10)

    def meet(_):
        everyone.wait()
        return threading.current_thread()

    assert threading.current_thread() in set(ordered_map(meet, range(3)))


def test_one_thread_means_the_callers_own():
    set_threads(1)
    assert set(ordered_map(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}
    with pytest.raises(InputError):
        set_threads(0)


def test_an_error_waits_its_turn_and_later_items_are_dropped():
    tried, results = [], []

    def invert(number):
        tried.append(number)
        return 1 / (number - 5)

    with pytest.raises(ZeroDivisionError):
        results.extend(ordered_map(invert, range(1000)))
    assert len(results) == 5
    assert len(tried) < 30
