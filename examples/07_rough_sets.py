"""Which rows certainly belong to the higher classes, and which only possibly?"""

import monoopt as mo

X, y = mo.datasets.table_4_2()

strict = mo.roughsets.drsa(X, y)
print(strict, strict.to_frame(), sep="\n")
print("Certainly at least class 3:", X.index[strict.lower(">=", 3)].tolist())
print("Possibly at least class 3: ", X.index[strict.upper(">=", 3)].tolist())

tolerant = mo.roughsets.stochastic_drsa(X, y, alpha=0.6)
print(f"Asking for 60% certainty lifts the quality from {strict.quality} to {tolerant.quality}.")
