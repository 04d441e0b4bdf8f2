"""Does a boosted-tree model ever make a high price less likely when a diamond's grade rises?"""

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

import monoopt as mo

X, y = mo.datasets.diamonds()
X_train, X_test, y_train, _ = train_test_split(X, y, train_size=3_000, random_state=0)

for model in (HistGradientBoostingClassifier(random_state=0), mo.MonotoneRuleClassifier()):
    check = mo.check_monotone(model.fit(X_train, y_train), X_test, max_rows=300)
    print(f"{type(model).__name__}\n{check}")
    if not check.monotone:
        print(check.pairs.head(3).round(2).to_string(index=False), end="\n\n")
