"""The best model of a given size, by backward elimination and then exchanges."""

from copy import copy

import numpy as np

from monoopt.learners.additive.growth import Growth

EXCHANGES, PATIENCE = 20, 4  # rounds of exchanges: in all, and since the last that gained


def limited(growth: Growth, size: int) -> Growth:
    """A model of at most ``size`` terms. Each exchange adds new ones and drops the least useful."""
    _shrink(growth, size)
    best, failures = _copy(growth), 0
    for _ in range(EXCHANGES):
        for _ in range(1 + failures):  # after a failure, a wider choice
            growth.grow()
        _shrink(growth, size)
        if growth.model.total_loss < best.model.total_loss - growth.dispersion() / 10:
            best, failures = _copy(growth), 0
        else:
            failures += 1
        if failures == PATIENCE:
            break
    return best


def _copy(growth: Growth) -> Growth:
    """Shallow, since a model replaces its arrays and never writes to them."""
    twin = copy(growth)
    twin.model = copy(growth.model)
    return twin


def _shrink(growth: Growth, size: int) -> None:
    """The quadratic model of the loss is renewed each time that a third of the terms has gone."""
    growth.settle()
    while len(growth.terms) > size:
        _eliminate(growth, len(growth.terms) - max(size, 2 * len(growth.terms) // 3))
        growth.prune()
        growth.settle()


def _eliminate(growth: Growth, count: int) -> None:
    """Set to 0, one by one, the coefficients that the others can best make up for."""
    model = growth.model
    inverse, coefficients = np.linalg.inv(model.hessian()), model.coefficients.copy()
    left = list(range(model.intercepts, len(coefficients)))
    for _ in range(count):
        # The rise of the loss without a term; one that has turned negative goes first.
        rises = coefficients[left] * abs(coefficients[left]) / inverse.diagonal()[left]
        term = left.pop(int(rises.argmin()))
        coupling = inverse[term] / inverse[term, term]
        coefficients -= coefficients[term] * coupling
        inverse -= np.outer(coupling, inverse[term])
    kept = np.zeros(len(coefficients))
    kept[: model.intercepts] = coefficients[: model.intercepts]
    kept[left] = coefficients[left].clip(min=1e-9)
    model.move_to(kept)
