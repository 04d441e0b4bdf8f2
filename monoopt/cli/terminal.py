"""What a command shows: its answer, its messages, and signs of life while it works."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TextIO

from monoopt._utils.progress import StatusLine, on_terminal
from monoopt.errors import MonooptError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_KEPT = "later runs will start at once"
_NOT_KEPT = "to do so only once, set NUMBA_CACHE_DIR to a folder that you can write to"


class Answer(NamedTuple):
    """A command's result: ``figures`` for ``--json``, and ``text`` for people."""

    figures: dict[str, Any]
    text: str


def printable(text: str) -> str:
    """Text in which nothing from the user's file can steer a terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def show(text: str) -> None:
    """Print a command's answer."""
    try:
        _print(text, sys.stdout)
    except BrokenPipeError:  # a reader such as head has seen enough
        pass
    except OSError as error:
        raise MonooptError(f"Cannot print the answer: {error.strerror}.") from error


def say(message: str) -> None:
    """Print a message beside the answer. If that fails, there is nowhere left to say so."""
    over_status = "\r" + " " * (shutil.get_terminal_size().columns - 1) + "\r"
    start = over_status if on_terminal() else ""
    if sys.stderr is not None:
        with suppress(OSError):
            _print(f"{start}monoopt: {printable(message)}", sys.stderr)


def _print(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Python would try the text again as it exits, and fail with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def aligned(lines: Mapping[str, Any]) -> str:
    """Names and values, one pair to a line."""
    width = max(map(len, lines))
    return "\n".join(f"{name:<{width}}  {shown(value)}" for name, value in lines.items())


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.10g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def records(frame: Any) -> list[dict[str, Any]]:
    """A DataFrame's rows for JSON, which has null but no NaN."""
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else "0"


def working(task: str) -> StatusLine:
    """On a terminal, keep a line that names a long task and counts its seconds."""
    return StatusLine(task)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Say so, once, if Numba finds a kernel missing from its cache."""
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, compilation: Any) -> None:
            if not self.announced:
                kept = compilation.data["dispatcher"].stats.cache_path
                say(f"compiling for this machine; {_KEPT if kept else _NOT_KEPT}")
            self.announced = True

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
