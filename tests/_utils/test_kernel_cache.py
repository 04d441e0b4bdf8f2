"""Kernels of a scratch package, imported afresh after each change to its files or its cache."""

import importlib
import sys
import time
from pathlib import Path

import pytest
from numba.core.compiler_lock import global_compiler_lock

from monoopt._utils.compiled import timed

FILES = {
    "__init__": "",
    "constants": "FACTOR = 10\nOFFSET = 100\n",
    "steps": """
from typing import NamedTuple
from monoopt._utils.compiled import inner
from scratch.constants import FACTOR

UNUSED = 5

class Pair(NamedTuple):
    first: int
    second: int

@inner
def scaled(x):
    return FACTOR * x
""",
    "kernels": """
from monoopt._utils.compiled import kernel
from scratch import constants
from scratch.steps import Pair, scaled

@kernel
def answer(pair: Pair):
    return scaled(pair.first) + constants.OFFSET
""",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "scratch").mkdir()
    for name, source in FILES.items():
        (tmp_path / "scratch" / f"{name}.py").write_text(source)
    return tmp_path / "scratch"


def load():
    for name in [name for name in sys.modules if name.partition(".")[0] == "scratch"]:
        del sys.modules[name]
    return importlib.import_module("scratch.kernels")


def run(kernels=None):
    """The kernel's answer, and whether it had to be compiled."""
    kernels = kernels or load()
    answer = kernels.answer(kernels.Pair(first=1, second=2))
    return answer, bool(kernels.answer.stats.cache_misses)


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def cached_file():
    (path,) = Path(load().answer.stats.cache_path).glob("*.nbc")
    return path


@pytest.mark.parametrize(
    ("name", "old", "new", "outcome"),
    [
        ("steps", "FACTOR * x", "FACTOR + x", (111, True)),
        ("constants", "FACTOR = 10", "FACTOR = 20", (120, True)),
        ("constants", "OFFSET = 100", "OFFSET = 200", (210, True)),
        ("steps", "first: int\n    second: int", "second: int\n    first: int", (110, True)),
        ("steps", "UNUSED = 5", "UNUSED = 6\n\n", (110, False)),
    ],
)
def test_a_kernel_is_compiled_again_just_when_what_it_uses_changes(
    package, name, old, new, outcome
):
    assert run() == (110, True)
    assert run() == (110, False)
    edit(package / f"{name}.py", old, new)
    assert run() == outcome


def test_an_upgrade_under_a_running_program_leaves_no_stale_code(package):
    running = load()
    edit(package / "steps.py", "FACTOR * x", "FACTOR + x")
    assert run(running) == (110, True)
    assert run() == (111, True)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda b: b[:-50], lambda b: b[:2000] + bytes(50) + b[2050:-1] + b"!"]
)
def test_a_damaged_cache_costs_one_compile(package, damage):
    run()
    cached_file().write_bytes(damage(cached_file().read_bytes()))
    assert [run(), run()] == [(110, True), (110, False)]


def test_a_full_disk_costs_a_compile_and_revives_no_old_code(package, monkeypatch):
    def no_space(*_):
        raise OSError(28, "No space left on device")

    run()
    edit(package / "steps.py", "FACTOR * x", "FACTOR + x")
    monkeypatch.setattr(Path, "write_bytes", no_space)
    assert [run(), run()] == [(111, True), (111, True)]


def test_the_time_of_a_job_leaves_out_the_compiler(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr("numba.core.event.timer", lambda: clock[0])

    def job():
        clock[0] += 2
        with global_compiler_lock:
            clock[0] += 5
        return "done"

    assert timed(job) == ("done", 2)
