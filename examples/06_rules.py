"""What makes a diamond expensive, in rules that can be read aloud?"""

from sklearn.model_selection import train_test_split

import monoopt as mo

X, quartile = mo.datasets.diamonds()
price = quartile.astype("category").cat.rename_categories(["cheap", "fair", "dear", "top"])
price = price.cat.as_ordered().rename("price")
X_train, X_test, y_train, y_test = train_test_split(X, price, train_size=2_000, random_state=0)

model = mo.MonotoneRuleClassifier().fit(X_train, y_train)
print(model.rules_)
print(f"\nAccuracy on {len(X_test):,} other diamonds: {model.score(X_test, y_test):.1%}\n")
print(X_test.head(1), model.explain(X_test.iloc[0]), sep="\n\n")

mo.save(model, "diamonds.json")
print(mo.load("diamonds.json").predict(X_test.head(3)))
