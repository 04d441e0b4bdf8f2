"""What if the order is only a preference, and each fall has a price?"""

import numpy as np
import pyomo.environ as pyo

import monoopt as mo

x = np.arange(30)
y = x / 10 + np.sin(x / 2) + np.random.default_rng(0).normal(0, 0.2, 30)
price = 2

model = mo.models.monotone_values(x)
model.monotone.deactivate()
model.fall = pyo.Var(model.DOMINATES, within=pyo.NonNegativeReals)
model.soft = pyo.Constraint(model.DOMINATES, rule=lambda m, i, j: m.p[j] - m.p[i] <= m.fall[i, j])
squares = sum((model.fit[i] - y[i]) ** 2 for i in model.ROWS)
model.loss = pyo.Objective(expr=squares + price * sum(model.fall.values()))

solution = mo.solve(model)
print(f"The fit still falls at {(np.diff(solution.fitted) < -0.01).sum()} of 29 steps.")
