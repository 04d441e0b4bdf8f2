import numpy as np
import pandas as pd
import pytest

import monoopt as mo
from monoopt.baselines.stored import JointOrder
from monoopt.data import Axis, Cells, Encoder, read_sample

CODES = [-7, -8]


def random_table(rng, rows, values):
    table = rng.choice(values, size=(rows, 3)).astype(float)
    odd = rng.random(table.shape) < rng.choice([0, 0.3, 1], size=3, p=[0.45, 0.45, 0.1])
    return np.where(odd, rng.choice([np.nan, *CODES], size=table.shape), table)


def at_or_above(A, B, directions):
    """By the definition, for each row of A against each row of B."""
    a, b = np.nan_to_num(A, nan=-9)[:, None], np.nan_to_num(B, nan=-9)[None]
    in_order = (a >= 0) & (b >= 0) & (np.array(directions) * (a - b) > 0)
    return ((a == b) | in_order).all(axis=2)


def compared(ranks, others):
    return (ranks[:, None] >= others[None]).all(axis=2)


@pytest.mark.parametrize("seed", range(40))
def test_ranks_compare_as_the_rows_do(seed):
    rng = np.random.default_rng(seed)
    directions = rng.integers(-1, 2, size=3).tolist()
    old, new = random_table(rng, 15, [1, 3, 5]), random_table(rng, 15, range(7))
    sample = read_sample(old, [mo.column(direction, special=CODES) for direction in directions])
    ranks = sample.order.ranks[sample.point]
    assert (compared(ranks, ranks) == at_or_above(old, old, directions)).all()

    cells = [Cells(c, np.isnan(c) | (c < 0), (c == -7) + 2 * (c == -8)) for c in new.T]
    stored = [Cells(c, np.isnan(c) | (c < 0), (c == -7) + 2 * (c == -8)) for c in old.T]
    above, below = at_or_above(new, old, directions), at_or_above(old, new, directions)
    encoder = Encoder.fit(directions, stored)
    (old_ranks, _), (new_ranks, alien) = encoder.matrix(stored), encoder.matrix(cells)
    assert (compared(new_ranks, old_ranks) & ~alien[:, None] == above).all()
    assert (compared(old_ranks, new_ranks) & ~alien == below).all()

    joint = JointOrder(sample.schema, stored, cells)
    old_ranks, new_ranks = joint.order.ranks[joint._stored], joint.order.ranks[joint.asked]
    assert (compared(new_ranks, old_ranks) == above).all()
    assert (compared(old_ranks, new_ranks) == below).all()


@pytest.mark.parametrize("seed", range(10))
def test_quantiles_rise_and_survive_thinning(seed):
    rng = np.random.default_rng(seed)
    values = np.r_[np.zeros(300), rng.lognormal(size=700), np.inf, -np.inf, 1e308, -1e308]
    weights = rng.integers(1, 4, size=len(values)).astype(float)
    axis, _ = Axis.fit(Cells.filled(values), weights)
    asked = np.sort(np.r_[values, rng.normal(size=500)])
    exact = np.array([weights @ ((values < v) + (values == v) / 2) for v in values]) / weights.sum()
    for candidate, slack in (axis, 1e-12), (axis.thinned(64), 2 / 64):
        assert candidate.quantiles(Cells.filled(values)) == pytest.approx(exact, abs=slack)
        assert (np.diff(candidate.quantiles(Cells.filled(asked))) >= 0).all()
        assert candidate.weights.sum() == pytest.approx(weights.sum())
    assert len(axis.thinned(64).values) <= 65


@pytest.mark.parametrize(
    ("values", "entry"),
    [
        ([-7, 1, 2], mo.column(1, special=[-7])),
        (np.float32([-0.1, 1, 2]), mo.column(1, special=-0.1)),
        ([99, 2, 1], mo.column(-1, special={99, 98})),
        (["none", 1, 2], mo.column(special="none")),
        (["n/a", "low", "high"], mo.column(["low", "high"], special=["n/a"])),
        (pd.Categorical(list("xab"), list("xab"), ordered=True), mo.column(special=["x"])),
        (pd.array([-7, 1, 2], dtype="Int8"), mo.column(special=[-7, 999])),
        (pd.to_datetime(["1900", "2001", "2002"]), mo.column(special=[pd.Timestamp("1900")])),
    ],
)
def test_a_special_code_is_outside_the_order(values, entry):
    X = {"x": values}
    assert mo.audit(X, [2, 0, 1], directions={"x": entry}).violating_pairs == 0
    assert list(mo.audit(X, [2, 1, 0], directions=entry).inconsistent) == [False, True, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"direction": 2}, "must be 1, -1, 0"),
        ({"special": [np.nan]}, "need not list a missing"),
        ({"special": [pd.NA]}, "need not list a missing"),
        ({"special": [-7, -7.0]}, "more than once"),
        ({"direction": ["a", "b"], "special": ["a"]}, "both in the order and special"),
    ],
)
def test_a_bad_declaration_is_named(arguments, message):
    with pytest.raises(mo.InputError, match=message):
        mo.column(**arguments)


@pytest.mark.parametrize("kind", [list, pd.Categorical])
def test_rows_without_weight_leave_no_category(kind):
    sample = read_sample({"name": kind(["Ann", "Bob", None, "Cy", "Ann"])}, 0, [0, 0, 1, 1, 1])
    kept = sample.weighted_rows()
    assert kept.fitted_schema.columns[0].categories == ("Ann", "Cy")
    assert kept.cells[0].values[1:].tolist() == [1, 0]
