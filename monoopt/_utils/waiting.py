"""Waiting for another thread without going deaf to Ctrl-C."""

import threading

LISTENING = 0.05  # seconds between looks for a signal


def wait_for(event: threading.Event) -> None:
    """Wait in short turns: once Polars is imported, a signal no longer ends a wait by itself."""
    while not event.wait(LISTENING):
        pass
