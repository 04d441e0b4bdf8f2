"""What does it cost to insist on something?"""

import pyomo.environ as pyo

import monoopt as mo

X, y = mo.datasets.table_4_2()
print("Free:            ", mo.relabel(X, y))

# The common edits are arguments.
print("Row 1 stays at 3:", mo.relabel(X, y, pinned={1: 3}))
print("Two in class 1:  ", mo.relabel(X, y, class_sizes={1: 2}))
try:
    mo.relabel(X, y, max_changes=1)
except mo.InfeasibleError as error:
    print("One change only: ", error)

# Anything else is a Pyomo constraint.
model = mo.models.monotone_approximation(X, y)
model.audited = pyo.Constraint(expr=model.label[4] >= 2)
solution = mo.solve(model)
print(f"Row 4 at least 2: {solution}, at a dual price of {solution.dual(model.audited):g}")
