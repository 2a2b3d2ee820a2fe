"""A question pauses the garbage collector, and must leave it as the program had it."""

import gc

import pytest

from planner.base.memory import gc_paused


@pytest.fixture(autouse=True)
def collector_on_afterwards():
    yield
    gc.enable()


@pytest.mark.parametrize("enabled", [True, False])
def test_a_route_leaves_the_collector_as_it_was(sample, enabled):
    if not enabled:
        gc.disable()
    sample.route("Kamppi", "Kumpula", depart="08:00", details=True).to_dict()
    assert gc.isenabled() == enabled


def test_an_error_ends_the_pause():
    with pytest.raises(KeyError), gc_paused():
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()


def test_pauses_may_overlap_as_in_two_threads():
    first, second = gc_paused(), gc_paused()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.isenabled()
