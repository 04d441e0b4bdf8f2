"""The command line: start-up, reading files, and whole commands on up to a million rows.

python benchmarks/commands.py
"""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import header, into_classes, row, timed, uniform

import monoopt as mo

COLUMNS = ["a", "b", "c", "d"]
OPTIONS = ["--target", "label", "--increasing", *COLUMNS]

# What a user would write in place of `monoopt relabel`.
BY_HAND = f"""
import sys, pandas, monoopt
table = pandas.read_csv(sys.argv[1])
table["new"] = monoopt.relabel(table[{COLUMNS}], table["label"]).labels
table.to_csv(sys.argv[2], index=False)
"""


def python(*arguments, repeats=3):
    """The seconds that a new process takes."""
    command = [sys.executable, *map(str, arguments)]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return timed(run, repeats, budget=repeats)[0]


def monoopt(*arguments, **how):
    return python("-m", "monoopt", *arguments, **how)


def table_of(rows):
    X, target = uniform(rows, len(COLUMNS))
    return pd.DataFrame(X.round(6), columns=COLUMNS).assign(label=into_classes(target))


def start_up(folder):
    small = folder / "small.csv"
    table_of(500).to_csv(small, index=False)
    monoopt("relabel", small, *OPTIONS, repeats=1)  # compiles, if this is the first run
    imports = python("-c", "import pandas, numba", repeats=7)
    header("Start-up", "Seconds", "Times `import pandas, numba`")
    row("`import pandas, numba`", imports, 1.0)
    for name, arguments in {
        "`--help`": ["--help"],
        "`relabel`, 500 rows (target: at most 2)": ["relabel", small, *OPTIONS],
        "`relabel --example diamonds`": ["relabel", "--example", "diamonds"],
    }.items():
        seconds = monoopt(*arguments, repeats=7)
        row(name, seconds, seconds / imports)


def reading(folder):
    table, path, rng = table_of(1_000_000), folder / "read.csv", np.random.default_rng(0)
    days = pd.date_range("2000-01-01", periods=9000).strftime("%Y-%m-%d")
    mixed = table.assign(c=rng.choice(days, len(table)), d=rng.choice(["low", "high"], len(table)))
    header("A million rows x 5", "`read_table`, s", "`pandas.read_csv` told the format, s", "Ratio")
    for name, frame, dialect, types in [
        ("numbers", table, {}, {}),
        ("semicolons and decimal commas", table, {"sep": ";", "decimal": ","}, {}),
        ("dates and text, quoted", mixed, {"quoting": csv.QUOTE_ALL}, {"parse_dates": ["c"]}),
    ]:
        frame.to_csv(path, index=False, **dialect)
        ours = timed(partial(mo.read_table, path), 3)[0]
        theirs = timed(partial(pd.read_csv, path, **dialect, **types), 3)[0]
        row(name, ours, theirs, ours / theirs)


def whole_commands(folder):
    source, out, model = folder / "table.csv", folder / "out.csv", folder / "model.json"
    header(
        "Rows x 4", "`relabel`, s", "A pandas script, s", "Ratio", "`audit`", "`fit`", "`predict`"
    )
    for rows in (1_000, 100_000, 1_000_000):
        table_of(rows).to_csv(source, index=False)
        how = {"repeats": 3 if rows < 1_000_000 else 1}
        ours = monoopt("relabel", source, *OPTIONS, "-o", out, **how)
        theirs = python("-c", BY_HAND, source, out, **how)
        audit = monoopt("audit", source, *OPTIONS, "-o", out, **how)
        fit = monoopt("fit", source, *OPTIONS, "-o", model, **how)
        predict = monoopt("predict", model, source, "-o", out, **how)
        row(f"{rows:,}", ours, theirs, ours / theirs, audit, fit, predict)


def further_commands(folder):
    source, model, page = folder / "table.csv", folder / "model.json", folder / "page.html"
    table = [source, *OPTIONS]
    commands = {
        "`relabel`": ["relabel", *table],
        "`relabel --class-size`": ["relabel", *table, "--class-size", "1%", "--gap", 0.01],
        "`relabel --report`": ["relabel", *table, "--report", page],
        "`audit --report`": ["audit", *table, "--report", page],
        "`directions`": ["directions", source, "--target", "label"],
        "`fit --report`": ["fit", *table, "-o", model, "--report", page],
        "`predict --reasons`": ["predict", model, source, "--reasons", 3, "-o", folder / "out.csv"],
        "`export`": ["export", model, "--table", "rows", "-o", folder / "model.sql"],
    }
    sizes, seconds = (100, 100_000), {name: [] for name in commands}
    for rows in sizes:
        table_of(rows).to_csv(source, index=False)
        for name, arguments in commands.items():
            seconds[name].append(monoopt(*arguments, repeats=2))
    header("Seconds", *(f"{rows:,} rows x 4" for rows in sizes))
    for name in commands:
        row(name, *seconds[name])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (start_up, reading, whole_commands, further_commands):
            part(Path(scratch))
