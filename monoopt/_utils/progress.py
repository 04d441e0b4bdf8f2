"""A line on the terminal that says how a long job stands."""

import sys
import threading
from contextvars import ContextVar

INTERVAL = 1.0  # seconds between updates, and before the first

_outermost: ContextVar["StatusLine | None"] = ContextVar("status line", default=None)


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class StatusLine:
    """A context in which the latest text is shown, with the time so far, if the job takes long.

    It appears only where standard error is a terminal, unless ``always``. A thread of its own keeps
    the clock running while a solver works. A job inside another writes on the outer one's line.
    """

    def __init__(self, title: str, always: bool = False) -> None:
        self._title, self._text = title, ""
        self._outer = _outermost.get()
        self._is_shown = self._outer is None and (always or on_terminal())
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)

    def show(self, text: str) -> None:
        (self._outer or self)._text = text

    def __enter__(self) -> "StatusLine":
        if self._is_shown:
            _outermost.set(self)
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.show("")
        if self._is_shown:
            _outermost.set(None)
            self._ended.set()
            self._thread.join()

    def _keep_showing(self) -> None:
        if self._ended.wait(INTERVAL):
            return
        from tqdm import tqdm  # most jobs end before it is needed

        with tqdm(desc=self._title, bar_format="{desc} [{elapsed}]", leave=False) as line:
            line.start_t -= INTERVAL
            while not self._ended.is_set():
                line.set_description_str(": ".join(filter(None, [self._title, self._text])))
                self._ended.wait(INTERVAL)
