"""The real tables: those under MONOOPT_DATA, and those of installed packages."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from packaged_tables import PACKAGED, optima

THESIS = [
    "denbosch", "wisconsin", "esl", "swd", "lev", "era",
    "housing", "cpu", "balance", "ljubljana", "windsor", "car",
]  # fmt: skip
LARGE = ["auto_mpg", "wine_white", "nursery", "california", "credit_default", "adult", "diamonds"]
PARTIAL = [
    "heart", "german_credit", "hmda", "compas", "law_school", "auto_mpg",
    "concrete", "ames", "abalone", "king_county", "bike_sharing", "be_mtpl97",
]  # fmt: skip


def needs(present, reason):
    """Skip a user's test that lacks a program; CI installs them all, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def data_folder():
    folder = os.environ.get("MONOOPT_DATA")
    if not folder:
        pytest.skip("MONOOPT_DATA does not name a folder of real tables (see CONTRIBUTING.md)")
    return Path(folder)


def load(name, y="label"):
    """X, y and directions."""
    if name in PACKAGED:
        return PACKAGED[name]()
    folder = data_folder() / ("thesis" if name in THESIS else "large")
    directions = json.loads((folder / "datasets.json").read_text())[name]["directions"]
    table = pd.read_csv(folder / f"{name}.csv")
    return table[list(directions)], table[y], directions


def load_partial(name):
    """X with its categorical columns as Categoricals, y and directions."""
    folder = data_folder() / "partial"
    about = json.loads((folder / "datasets.json").read_text())[name]
    table = pd.read_csv(
        folder / about["file"], dtype=dict.fromkeys(about["categorical"], "category")
    )
    return table[list(about["directions"])], table["target"], about["directions"]


def expected(name):
    if name in PACKAGED:
        return optima(name)
    return json.loads((data_folder() / "expected.json").read_text())[name]
