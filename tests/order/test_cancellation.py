"""Ctrl-C, as a real signal, while a kernel is at work."""

import queue
import signal
import threading
import time

import numpy as np
import pytest

import monoopt as mo
from monoopt.order.mincut import transport


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_a_cut_before_its_end(monkeypatch):
    pytest.importorskip("polars")  # its signal handler makes a plain wait deaf
    rng = np.random.default_rng(0)
    X, y = rng.random((300_000, 8)), rng.integers(0, 2, 300_000)
    small = mo.relabel(X[:500], y[:500]).objective
    cut_blocks, finished = transport.cut_blocks, queue.Queue()

    def interrupted(*arguments):
        chosen = arguments[-2]
        chosen[:] = True  # a cut that runs to its end leaves some of these points out
        time.sleep(0.1)  # by now the main thread has started this one, and is waiting for it
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        cut_blocks(*arguments)
        finished.put(not chosen.all())

    with monkeypatch.context() as patch:
        patch.setattr(transport, "cut_blocks", interrupted)
        with pytest.raises(KeyboardInterrupt):
            mo.relabel(X, y)
    assert finished.get(timeout=60) is False
    assert mo.relabel(X[:500], y[:500]).objective == small
