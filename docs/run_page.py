"""Run the code of a page of the manual. As a script, rewrite the pages' printed output.

A page's ``python`` blocks run in order, as one program, and each line of a ``console`` block that
starts with ``$ monoopt`` runs as a command. A ``text`` block straight after either is what it
prints, where ``...`` stands for anything.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from monoopt.cli import main

BLOCK = re.compile(
    r"^```(?P<language>python|console)\n(?P<code>.*?)^```\n(\n```text\n(?P<shown>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)


class Output(NamedTuple):
    """What a page shows at ``span`` as the output of a block, and what the block printed."""

    span: tuple[int, int]
    shown: str
    printed: str

    def is_current(self):
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        return doctest.OutputChecker().check_output(self.shown, self.printed, flags)


def run_commands(code):
    for line in code.replace("\\\n", " ").splitlines():
        prompt, program, *arguments = shlex.split(line, comments=True)
        if (prompt, program) != ("$", "monoopt") or main(arguments) != 0:
            raise RuntimeError(f"This is no monoopt command that succeeds: {line}")


def run_page(page):
    """Run every block in the current folder, and return the outputs that the page shows."""
    namespace, outputs = {}, []
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            if block["language"] == "python":
                exec(compile(block["code"], str(page), "exec"), namespace)
            else:
                run_commands(block["code"])
        if block["shown"] is not None:
            outputs.append(Output(block.span("shown"), block["shown"], printed.getvalue()))
    return outputs


def refresh(page):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        outputs = run_page(page)
    text = page.read_text(encoding="utf-8")
    for output in reversed(outputs):
        if not output.is_current():
            start, end = output.span
            text = text[:start] + re.sub(r" +\n", "\n", output.printed) + text[end:]
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "agg"
    for name in sys.argv[1:]:
        refresh(Path(name).resolve())
