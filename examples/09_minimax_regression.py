"""Which monotone fit has the smallest worst error?"""

import numpy as np
import pyomo.environ as pyo

import monoopt as mo

rng = np.random.default_rng(0)
X = rng.uniform(size=(40, 2))
y = X.sum(axis=1) + rng.normal(0, 0.3, 40)

model = mo.models.monotone_values(X)
model.worst = pyo.Var()
model.above = pyo.Constraint(model.ROWS, rule=lambda m, i: m.fit[i] - y[i] <= m.worst)
model.below = pyo.Constraint(model.ROWS, rule=lambda m, i: y[i] - m.fit[i] <= m.worst)
model.loss = pyo.Objective(expr=model.worst)

solution = mo.solve(model)
print(f"No row is off by more than {solution.objective:.3f}.")
