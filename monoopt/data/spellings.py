"""Categories that are text in one table and numbers in another.

The command keeps a column of codes as it is written, such as "010" or "True". pandas or a database
reads the same file as 10 or True, and those are no new categories.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from monoopt._utils.arrays import Ints

_FLAGS = {"false": False, "true": True}


def twin_places(categories: Sequence[Any], values: Iterable[Any]) -> Ints:
    """For a number, the place of the category that spells it, and the reverse; or else -1."""
    place_of = places_by_number(categories)

    def place_of_twin(value: Any) -> int:
        place = place_of.get(_number_of(value), -1)
        is_twin = place >= 0 and isinstance(value, str) != isinstance(categories[place], str)
        return place if is_twin else -1

    return np.fromiter(map(place_of_twin, values), dtype=np.int64)


def places_by_number(categories: Sequence[Any]) -> dict[Any, int]:
    """The place of each category that is or spells a number, unless another spells it too."""
    numbers = [_number_of(category) for category in categories]
    counts = Counter(numbers)
    return {n: place for place, n in enumerate(numbers) if n is not None and counts[n] == 1}


def _number_of(value: Any) -> Any:
    """The number or the flag that a value is or spells, or None."""
    if not isinstance(value, str):
        return value if isinstance(value, Real | np.bool_) else None
    if "_" not in value:  # which Python alone allows in a number
        for parse in int, float:
            with suppress(ValueError):
                return parse(value)
    return _FLAGS.get(value.lower())
