"""The command ``monoopt``. Each subcommand is the module of its name, imported when it runs."""

import atexit
import gc
import importlib
import io
import json
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from monoopt.cli.arguments import build_parser
from monoopt.cli.terminal import announcing_compilation, printable, say, show
from monoopt.cli.wording import Wording
from monoopt.errors import InfeasibleError, InputError, MonooptError, SolverUnavailableError

FAILED, BAD_INPUT, INFEASIBLE, INTERRUPTED = 1, 2, 3, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    if argv is None:
        _prepare_process()
    as_json = "--json" in (sys.argv if argv is None else argv)
    notes: list[str] = []
    wording = Wording()

    def note(message: Warning | str, *_: object) -> None:
        if (text := wording.of(message)) not in notes:
            notes.append(text)
            say(f"warning: {text}")

    try:
        if sys.stdout is None:
            raise MonooptError("Cannot print the answer: standard output is closed.")
        arguments = build_parser().parse_args(argv, Namespace(wording=wording))
        as_json = arguments.json
        command = importlib.import_module(f"{__name__}.{arguments.command}")
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = note  # type: ignore[assignment]
            with announcing_compilation():
                answer = command.run(arguments)
        if as_json:
            show(json.dumps({**answer.figures, "warnings": notes}, default=str))
        else:
            show(printable(answer.text))
    except (MonooptError, MemoryError) as error:
        message = wording.of(error) if isinstance(error, MonooptError) else "Out of memory."
        say(f"error: {message}")
        if as_json:
            with suppress(MonooptError):
                show(json.dumps({"error": message}))
        if isinstance(error, InfeasibleError):
            return INFEASIBLE
        return BAD_INPUT if isinstance(error, InputError | SolverUnavailableError) else FAILED
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    return 0


def _prepare_process() -> None:
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.unraisablehook = _heed_interrupt
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console may lack some letter of the user's
            stream.reconfigure(errors="backslashreplace")


def _heed_interrupt(unraisable: Any) -> None:
    """Ctrl-C may land in a callback of the compiler, where Python would print it and carry on."""
    if unraisable.exc_type is KeyboardInterrupt:
        say("interrupted")
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(unraisable)
