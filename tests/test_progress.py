import threading
import time

import pytest

from wayfold.progress import meanwhile, silent


def test_work_on_the_side_reports_from_the_thread_that_waits():
    heard, was_heard = [], threading.Event()

    def work(progress):
        progress("refining", 0.5)
        assert was_heard.wait(30)
        return 7

    def listen(stage, share=None):
        heard.append((stage, share, threading.current_thread()))
        was_heard.set()

    with meanwhile(work, listen) as result:
        assert result() == 7
    assert heard[0] == ("refining", 0.5, threading.current_thread())


def test_leaving_the_block_stops_the_work():
    def endless(progress):
        while True:
            progress("refining")
            time.sleep(0.001)

    with pytest.raises(KeyError), meanwhile(endless, silent):
        raise KeyError
