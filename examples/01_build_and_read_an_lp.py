"""What does the linear program behind a relabelling look like?"""

import monoopt as mo

X, y = mo.datasets.table_4_2()

mo.show(mo.models.monotone_approximation(X, y), rows=3)

print("\nThe order alone decides most of it:")
print(mo.reduce(X, y), end="\n\n")
model = mo.models.monotone_approximation(X, y, reduce=True)
mo.show(model, rows=7)

mo.write(model, "relabel.lp")  # try: glpsol --lp relabel.lp
print(f"\n{mo.solve(model)}")
