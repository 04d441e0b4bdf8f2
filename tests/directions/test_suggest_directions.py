import numpy as np
import pandas as pd
import pytest
import tables

import monoopt as mo

SHAPES = {
    "line": "rising",
    "cube": "falling",
    "step": "rising",
    "bowl": "bowl",
    "hump": "hump",
    "noise": "unclear",
    "echo": "unclear",
}


@pytest.mark.parametrize("target", ["number", "class", "count"])
@pytest.mark.parametrize("rows", [1_500, 20_000])
def test_trends_are_told_from_bowls_and_noise(target, rows):
    rng = np.random.default_rng(rows)
    X = pd.DataFrame(rng.random((rows, 7)), columns=list(SHAPES))
    X["echo"] = X.line + 0.15 * rng.normal(size=rows)  # goes with y, but only through `line`
    score = 2 * X.line - 2 * X.cube**3 + (X.step > 0.37)
    score += 8 * (X.bowl - 0.5) ** 2 - 4 * abs(X.hump - 0.45)
    y = {
        "number": score + 0.3 * rng.normal(size=rows),
        "class": score + 0.3 * rng.logistic(size=rows) > 0.7,
        "count": rng.poisson(np.exp(score)),
    }[target]
    found = mo.suggest_directions(X, y)
    assert found["shape"].to_dict() == SHAPES
    assert found["direction"].tolist() == [1, -1, 1, 0, 0, 0, 0]
    assert found.loc["line", "evidence"] > 3.5 > -3.5 > found.loc["cube", "evidence"]


def test_noise_seldom_gets_a_direction():
    rng = np.random.default_rng(0)
    found = [
        mo.suggest_directions(rng.lognormal(size=(rows, 5)), rng.random(rows) < share)["direction"]
        for rows in (40, 200, 1000)
        for share in np.linspace(0.05, 0.5, 30)
    ]
    assert np.count_nonzero(found) <= 0.02 * np.size(found)


def test_categories_gaps_and_codes_are_held_equal():
    rng = np.random.default_rng(0)
    region, x, grade = rng.integers(4, size=900), rng.random(900), rng.integers(3, size=900)
    y = x - 3 * region + grade + 0.1 * rng.normal(size=900)
    order = ["poor", "fair", "good"]
    X = pd.DataFrame(
        {
            "region": np.array(list("abcd"))[region],
            "x": np.where(rng.random(900) < 0.1, np.nan, x + region),
            "grade": pd.Categorical.from_codes(grade, order, ordered=True),
            "same": 1,
            "empty": np.nan,
        }
    )
    expected = ["unordered", "rising", "rising", "unclear", "unclear"]
    found = mo.suggest_directions(X, y)
    assert found["shape"].tolist() == expected
    assert mo.audit(X, y, directions=found["direction"]).contradicted == []
    coded = X.assign(x=X.x.mask(y > 1.5, -7), grade=X.grade.astype(str))
    directions = [0, mo.column(-1, special=[-7]), order, 1, 1]
    assert mo.suggest_directions(coded, y, directions=directions)["shape"].tolist() == expected


def test_real_tables():
    found = mo.suggest_directions(*mo.datasets.diamonds())
    assert found["direction"].tolist() == [1, 1, 1, 1]
    X, y, _ = tables.load_partial("bike_sharing")
    shapes = mo.suggest_directions(X, y)["shape"]
    assert shapes[["yr", "hr", "hum"]].tolist() == ["rising", "hump", "falling"]


def test_nothing_to_go_on():
    assert mo.suggest_directions(np.arange(50), np.ones(50))["shape"].tolist() == ["unclear"]
    assert mo.suggest_directions(["a", "b"] * 20, range(40))["shape"].tolist() == ["unordered"]
    with pytest.raises(mo.InputError, match=r"too few rows \(5\)"):
        mo.suggest_directions(np.eye(5), range(5))


def test_directions_need_name_only_the_columns_with_codes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"months": rng.integers(60, size=500), "region": rng.choice(["n", "s"], 500)})
    y = rng.normal(0, 10, 500) - X["months"]
    X.loc[y < -55, "months"] = -7
    assert mo.suggest_directions(X, y)["direction"].tolist() == [0, 0]
    found = mo.suggest_directions(X, y, directions={"months": mo.column(special=[-7])})
    assert found["shape"].tolist() == ["falling", "unordered"]
