"""A line on the terminal that says how a long job stands."""

import threading

from tqdm import tqdm

INTERVAL = 1.0  # seconds between updates, and before the first


class StatusLine:
    """A context in which the latest text is shown, with the time so far, if the job takes long.

    It appears only where standard error is a terminal, unless ``always``. A thread of its own keeps
    the clock running while a solver works.
    """

    def __init__(self, title: str, always: bool = False) -> None:
        self._title, self._always, self._text = title, always, ""
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_showing, daemon=True)

    def show(self, text: str) -> None:
        self._text = text

    def __enter__(self) -> "StatusLine":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def _keep_showing(self) -> None:
        if self._ended.wait(INTERVAL):
            return
        hidden = False if self._always else None
        with tqdm(bar_format="{desc} [{elapsed}]", leave=False, disable=hidden) as line:
            while not self._ended.is_set():
                line.set_description_str(f"{self._title}: {self._text}")
                self._ended.wait(INTERVAL)
