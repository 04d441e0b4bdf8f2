"""How sure can we be of each row's class?"""

import monoopt as mo

X, y = mo.datasets.table_4_2()

probabilities = mo.class_probabilities(X, y).probabilities
intervals = mo.class_intervals(X, y, beta=0.4)
print(X.assign(y=y).join(probabilities.round(2).add_prefix("P")).join(intervals.to_frame()))

print("\nMaximum likelihood:", mo.class_probabilities(X, y, method="mle"))
