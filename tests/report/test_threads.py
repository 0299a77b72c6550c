import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib

from diceaudit.report.charts import draw


def test_a_chart_keeps_its_style_when_another_thread_finishes_its_own():
    first_began, second_began = threading.Event(), threading.Event()

    def paint(axes):
        axes.plot([1, 3, 2])

    def paint_first(axes):
        first_began.set()
        second_began.wait(0.3)
        paint(axes)

    def paint_second(axes):
        second_began.set()
        first.result()
        paint(axes)

    alone, style = draw(paint), matplotlib.rcParams["svg.fonttype"]
    with ThreadPoolExecutor() as threads:
        first = threads.submit(draw, paint_first)
        first_began.wait()
        assert [draw(paint_second), first.result()] == [alone, alone]
    assert matplotlib.rcParams["svg.fonttype"] == style
