"""Small tables to try things on."""

from importlib.resources import files
from typing import Any, NamedTuple

import pandas as pd

_GRADES = {
    "cut": ["Fair", "Good", "Very Good", "Premium", "Ideal"],
    "color": ["J", "I", "H", "G", "F", "E", "D"],
    "clarity": ["I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"],
}


class Dataset(NamedTuple):
    """A table and its target. It unpacks as ``X, y``.

    Attributes
    ----------
    X : DataFrame
        The columns. y should rise with each of them.
    y : Series
        The target.
    """

    X: Any
    y: Any


def diamonds(*, prices: bool = False) -> Dataset:
    """53,940 diamonds: carat, three ordered grades, and the quartile of the price, 1 to 4.

    The table is ggplot2's (Hadley Wickham), as shipped in plotnine; both are under the MIT licence.

    Parameters
    ----------
    prices : bool, default False
        Whether y is the price in US dollars, in place of its quartile.

    Returns
    -------
    Dataset
        The table and its target.
    """
    grades = {name: pd.CategoricalDtype(order, ordered=True) for name, order in _GRADES.items()}
    with files(__name__).joinpath("diamonds.csv.gz").open("rb") as packed:
        table = pd.read_csv(packed, compression="gzip", dtype=grades)
    price = table.pop("price")
    quartile = (pd.qcut(price, 4, labels=False) + 1).rename("price_quartile")
    return Dataset(table, price if prices else quartile)


def table_4_2() -> Dataset:
    """The ten objects of the thesis's Table 4.2, in three classes; row 0 is its x1.

    Returns
    -------
    Dataset
        Two columns of numbers, and classes from 1 to 3.
    """
    table = pd.DataFrame(
        {
            "a1": [0.1, 0.2, 0.28, 0.41, 0.5, 0.64, 0.73, 0.82, 0.88, 0.96],
            "a2": [0.12, 0.54, 0.73, 0.45, 0.22, 0.88, 0.28, 0.34, 0.64, 0.93],
        }
    )
    return Dataset(table, pd.Series([1, 3, 1, 2, 1, 2, 3, 2, 3, 3], name="y"))
