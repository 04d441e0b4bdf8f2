"""scikit-learn estimators. They only assemble: the algorithms live in the layers below."""
