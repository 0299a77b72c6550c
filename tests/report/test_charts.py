"""Panels come out the same whichever process draws them."""

import os
import sys

import pytest

from diceaudit.report import svg
from diceaudit.report.charts import draw, on_two_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Nothing is forked elsewhere")


def charts():
    first = draw(lambda axes: axes.plot([0, 1], label="up"), wide=True)
    return [first, draw(lambda axes: axes.plot([1, 0], label="down"), title="Last")]


def test_two_cores_draw_what_one_would():
    assert on_two_cores(charts) == charts()


@pytest.mark.parametrize("copy_dies_at", [None, 1, 3])
def test_what_the_copy_does_not_draw_is_drawn_here(monkeypatch, copy_dies_at):
    here = os.getpid()

    def drawn(_paint, title, *_size):
        if os.getpid() != here and title == str(copy_dies_at):
            os._exit(1)
        return f"{title} {'here' if os.getpid() == here else 'there'}", ()

    monkeypatch.setattr(svg, "drawn", drawn)
    panels = on_two_cores(lambda: [draw(print, title=str(place)).svg for place in range(4)])
    there = {None: (1, 3), 1: (), 3: (1,)}[copy_dies_at]
    assert panels == [f"{place} {'there' if place in there else 'here'}" for place in range(4)]


def test_a_failure_is_raised_here_though_the_copy_has_more_to_send(monkeypatch):
    def drawn(_paint, title, *_size):
        return "<svg/>" * (100_000 // int(title)), ()

    monkeypatch.setattr(svg, "drawn", drawn)
    with pytest.raises(ZeroDivisionError):
        on_two_cores(lambda: [draw(print, title=str(place)) for place in range(4)])
