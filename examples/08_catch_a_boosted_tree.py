"""Does a boosted-tree model ever give a better diamond a lower price class?"""

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split

import monoopt as mo

X, y = mo.datasets.diamonds()
X_train, X_test, y_train, _ = train_test_split(X, y, train_size=3_000, random_state=0)

for model in (HistGradientBoostingClassifier(random_state=0), mo.MonotoneRuleClassifier()):
    predictions = model.fit(X_train, y_train).predict(X_test)
    audit = mo.audit(X_test, predictions)
    print(f"{type(model).__name__}: {audit.violating_pairs:,} pairs are the wrong way round")
    if audit.violating_pairs:
        print(audit.to_frame().head(3), end="\n\n")
