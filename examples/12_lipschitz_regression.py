"""How can a monotone fit be kept from jumping?"""

import numpy as np
import pyomo.environ as pyo

import monoopt as mo

rng = np.random.default_rng(0)
x = rng.uniform(0, 10, 40)
y = 3 * (x > 5) + rng.normal(0, 0.3, 40)
slope = 0.8

# In one column, the pairs in DOMINATES are neighbours, so they bound the slope everywhere.
model = mo.models.monotone_values(x)
model.gentle = pyo.Constraint(
    model.DOMINATES, rule=lambda m, i, j: m.fit[i] - m.fit[j] <= slope * (x[i] - x[j])
)
model.loss = pyo.Objective(expr=sum((model.fit[i] - y[i]) ** 2 for i in model.ROWS))

solution = mo.solve(model)
print(f"Squared error {solution.objective:.2f}, with no slope above {slope}.")
