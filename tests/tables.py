"""The real tables under MONOOPT_DATA."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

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
    """Skip a user's test that lacks something; in CI nothing may be lacking."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def data_folder():
    folder = os.environ.get("MONOOPT_DATA")
    needs(folder and Path(folder).is_dir(), "MONOOPT_DATA does not name the folder of real tables")
    return Path(folder)


def load(name, y="label"):
    """X, y and directions."""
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
    return json.loads((data_folder() / "expected.json").read_text())[name]
