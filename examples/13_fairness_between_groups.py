"""What does it cost to approve two groups at nearly the same rate?"""

import numpy as np
import pyomo.environ as pyo

import monoopt as mo

rng = np.random.default_rng(0)
in_a = rng.uniform(size=80) < 0.5
X = rng.normal(size=(80, 2)) + 0.6 * in_a[:, None]
y = np.where(X.sum(axis=1) + rng.normal(size=80) > 0.6, "approve", "refuse")

model = mo.models.monotone_approximation(X, y, classes=["refuse", "approve"])
approve = model.number["approve"]
rate_a, rate_b = (sum(model.d[i, approve] for i in g.nonzero()[0]) / g.sum() for g in (in_a, ~in_a))
free = mo.solve(model)
model.parity = pyo.Constraint(expr=(-0.05, rate_a - rate_b, 0.05))

solution = mo.solve(model)
print(f"{solution.objective:g} decisions change with parity, and {free.objective:g} without.")
