"""How can a monotone fit be kept from chasing outliers?"""

import numpy as np
import pyomo.environ as pyo

import monoopt as mo

rng = np.random.default_rng(0)
X = rng.uniform(size=(40, 2))
y = X.sum(axis=1) + 0.2 * rng.standard_cauchy(40)
delta = 0.3

# Huber's loss splits an error in two: a part that is squared, and an excess that counts linearly.
model = mo.models.monotone_values(X)
model.over = over = pyo.Var(model.ROWS, within=pyo.NonNegativeReals)
model.under = under = pyo.Var(model.ROWS, within=pyo.NonNegativeReals)
squares = sum((model.fit[i] - y[i] - over[i] + under[i]) ** 2 for i in model.ROWS)
excess = sum(over[i] + under[i] for i in model.ROWS)
model.loss = pyo.Objective(expr=squares + 2 * delta * excess)

solution = mo.solve(model)
print(f"Highest target {y.max():.1f}, highest fitted value {solution.fitted.max():.1f}.")
