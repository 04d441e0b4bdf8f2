"""Limits on totals over the rows: a budget of changes, and the sizes of classes."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.parameters import items_of
from monoopt.data import ClassSample
from monoopt.errors import InputError, Parameter, plain

SLACK = 1e-12  # relative; sums of fractional weights are not exact


class Quota(NamedTuple):
    """The weight of the rows that change, or else of those in one class, lies in a range."""

    code: int | None  # of the class; None for the changes
    least: float
    most: float

    def counted(self, labels: Ints, new: Ints) -> Floats:
        """Whether a row with each label counts, if it gets the new one."""
        return 1.0 * (new != labels if self.code is None else new == self.code)

    def holds(self, sample: ClassSample, classes: Ints) -> bool:
        """Whether a class per point keeps to the range."""
        total = sample.weights @ self.counted(sample.labels, classes[sample.point])
        lightest = sample.weights[sample.weights > 0].min()
        slack = min(SLACK * sample.weights.sum(), lightest / 1000)
        return bool(self.least - slack <= total <= self.most + slack)

    def sides(self) -> list["Quota"]:
        """The lower and the upper limit, each by itself, if it limits anything."""
        lower = [self._replace(most=np.inf)] if self.least > 0 else []
        upper = [self._replace(least=0.0)] if self.most < np.inf else []
        return lower + upper


def read_quotas(sample: ClassSample, max_changes: Any, class_sizes: Any) -> list[Quota]:
    """The arguments of `relabel`, less the limits that limit nothing."""
    quotas = [Quota(None, 0.0, _amount(max_changes, Parameter("max_changes"), np.inf))]
    sizes = {} if class_sizes is None else class_sizes
    for label, size in items_of("class_sizes", sizes, "classes to a size or (least, most)"):
        what = f"The size of class {plain(label)!r}"
        ends = size.tolist() if isinstance(size, np.ndarray) else size
        is_range = isinstance(ends, tuple | list) and len(ends) == 2
        least, most = ends if is_range else (ends, ends)
        quota = Quota(
            sample.classes.code(label), _amount(least, what, 0), _amount(most, what, np.inf)
        )
        if quota.least > quota.most or quota.least == np.inf:
            raise InputError(f"{what} must be finite, or (least, most) in order, not {size!r}.")
        quotas.append(quota)
    return [quota for quota in quotas if quota.sides()]


def wording(sample: ClassSample, limits: list[Quota]) -> list[str | Parameter]:
    """One-sided limits, as the parts of a message."""
    parts: list[str | Parameter] = []
    for limit in limits:
        amount = limit.least or limit.most
        amount = int(amount) if amount.is_integer() else amount
        if limit.code is None:
            parts += [" and ", Parameter("max_changes", amount)]
        else:
            side, label = "least" if limit.least else "most", sample.classes.values[limit.code]
            parts += [" and ", f"a size of at {side} {amount:,} for class {plain(label)!r}"]
    return parts[1:]


def _amount(value: Any, name: str | Parameter, default: float) -> float:
    if value is None:
        return float(default)
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(name, f" must be a number from 0, not {value!r}.")
    return float(value)
