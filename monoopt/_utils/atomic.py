"""Writing a file whole or not at all."""

import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from monoopt.errors import InputError


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Refuse what a rename would replace, though opening it to write would not."""
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    # The mode counts too, since an administrator has access to everything.
    anyone_writes = os.stat(path).st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    if not anyone_writes or not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path with the same file name, which takes the place of ``path`` on success."""
    target = Path(path).resolve()
    check_replaceable(path)
    try:
        with (
            tempfile.TemporaryDirectory(prefix=".monoopt-", dir=target.parent) as folder,
            _removed_on_termination(folder),
        ):
            scratch = Path(folder) / Path(path).name
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _removed_on_termination(folder: str) -> Iterator[None]:
    """SIGTERM and SIGHUP end Python with no clean-up, unless the program handles them itself."""

    def terminate(number: int, _: object) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    unhandled = []
    if threading.current_thread() is threading.main_thread():
        endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
        unhandled = [number for number in endings if signal.getsignal(number) is signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
