"""What the solvers that are programs of their own share: files in, files out, and a log."""

import shutil
import subprocess
import tempfile
import threading
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from monoopt.errors import MonooptError
from monoopt.solvers.backends.base import Backend
from monoopt.solvers.mps import mps_lines
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request

LONGEST_WAIT = 2_000_000  # seconds; solvers count milliseconds in 32 bits
GRACE = 3  # seconds past the time limit, for a solver to write its best answer


class CommandLineSolver(Backend):
    """A solver that runs in a temporary folder, where it finds the program as ``model.mps``."""

    executable: ClassVar[str]

    _last: tuple[Program, str] | None = None  # a linear program, and the text of its final basis

    @abstractmethod
    def arguments(self, program: Program, request: Request, folder: Path) -> list[str]:
        """The words of the command, after the name of the executable."""

    @abstractmethod
    def read(self, program: Program, request: Request, folder: Path, log: str) -> Outcome:
        """The answer in the files that the solver wrote. A damaged one may raise `ValueError`."""

    def location(self) -> str | None:
        return shutil.which(self.executable)

    def run(self, program: Program, request: Request) -> Outcome:
        try:
            with tempfile.TemporaryDirectory(prefix="monoopt") as name:
                folder = Path(name)
                with (folder / "model.mps").open("w", encoding="ascii") as file:
                    file.writelines(mps_lines(program))
                log = self._execute(self.arguments(program, request, folder), request)
                return self.read(program, request, folder, log)
        except MonooptError:
            raise
        except (OSError, ValueError, IndexError) as error:
            request.seconds_left()
            raise request.failure(f"its files are missing or damaged ({error})") from error

    def keep_basis(self, program: Program, text: str) -> None:
        self._last = program, text

    def last_basis(self, program: Program, request: Request) -> str | None:
        """The basis that was kept, if it is still one: the matrix may only have gained rows."""
        if self._last is None or request.careful or program.integer.any():
            return None
        held, text = self._last
        return text if program.rows.begins_with(held.rows) else None

    def _execute(self, arguments: list[str], request: Request) -> str:
        """Run the solver and return its log. Ctrl-C and the time limit both end it."""
        seconds = seconds_allowed(request)
        command = [self.location() or self.executable, *arguments]
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            deadline = threading.Timer(seconds + GRACE, process.kill)
            deadline.daemon = True
            deadline.start()
            try:
                log = []
                for line in process.stdout or ():
                    log.append(line)
                    if request.verbose:
                        print(line, end="", flush=True)
                process.wait()
            finally:
                deadline.cancel()
                process.kill()
        if process.returncode:
            request.seconds_left()
            last_words = "".join(log[-1:]).strip().rstrip(".")
            raise request.failure(f"it stopped with exit code {process.returncode}: {last_words}")
        return "".join(log)


def seconds_allowed(request: Request) -> float:
    return min(request.seconds_left() or LONGEST_WAIT, LONGEST_WAIT)


def option_words(options: Mapping[str, Any], dashes: str) -> list[str]:
    """Options as words of a command. One whose value is "" or None is a bare flag."""
    words = []
    for name, value in options.items():
        words.append(f"{dashes}{name}")
        if value is not None and value != "":
            words.append(str(value))
    return words
