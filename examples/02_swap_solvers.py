"""Does the answer depend on the solver?"""

import monoopt as mo

X, y = mo.datasets.table_4_2()

print("The optimum does not, even where the objective is not linear:")
for factory in (mo.models.monotone_approximation, mo.models.multiclass_mle):
    model = factory(X, y)
    for solver in mo.available_solvers():
        print(f"  {model.name:24}{mo.solve(model, solver)}")

print("Solvers may break ties differently, but relabel does not:")
for route in ["mincut", "networkx", *mo.available_solvers()]:
    result = mo.relabel(X, y, solver=route)
    print(f"  {route:10}least {result.least.tolist()}, greatest {result.greatest.tolist()}")
