"""Chapter 6 of the thesis again: 10 x 10-fold cross-validation of every classifier.

python benchmarks/experiment.py --figure docs/images/critical-difference.png
python benchmarks/experiment.py --methods MID MDT  # runs these, and reads the rest as last kept
"""

import argparse
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from common import THESIS, increasing
from experiment_report import report
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import monoopt as mo

FOLDS = 10
KEPT = Path.home() / ".cache" / "monoopt-experiment"


class Ordinal(BaseEstimator):
    """Frank and Hall's wrapper (6.1.2): a binary model per threshold, and the median class."""

    def __init__(self, binary):
        self.binary = binary

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.models_ = [clone(self.binary).fit(X, y >= k) for k in self.classes_[1:]]
        return self

    def predict(self, X):
        # A binary model predicts "at least k" where it finds that more likely than not.
        return self.classes_[np.sum([model.predict(X) for model in self.models_], axis=0)]


METHODS = {
    "OLM": mo.baselines.OLMClassifier(),
    "OSDL": mo.baselines.OSDLClassifier(),
    "IsoSep": mo.baselines.IsotonicSeparationClassifier(),
    "DomLEM": mo.DomLEMClassifier(level=0.9),
    "LPRules": mo.LPRulesClassifier(),
    "MORE": mo.MOREClassifier(),
    "IsoReg": mo.IsotonicClassifier(extension="midpoint"),
    "Tree": Ordinal(
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    ),
    "SVM": Ordinal(make_pipeline(MinMaxScaler(), SVC(kernel="linear"))),
    "NB": Ordinal(GaussianNB()),
    "UTADIS": mo.UTADISClassifier(),
    "Choquet": mo.ChoquetClassifier(),
    "Sugeno": mo.SugenoClassifier(),
    "MID": mo.baselines.MIDClassifier(),
    "MDT": mo.baselines.MDTClassifier(),
    "Network": mo.baselines.MonotoneNetworkClassifier(),
    "IsoTrend": mo.IsotonicClassifier(),
    "MonotoneTree": mo.MonotoneTreeClassifier(),
    "MonotoneRule": mo.MonotoneRuleClassifier(),
}


def run_fold(method, table, X, y, train, test):
    """A method's mean absolute error on one fold, and its rules per class union."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "MDTClassifier stopped at max_leaves")
        model = clone(METHODS[method]).fit(X[train], y[train])
    error = abs(model.predict(X[test]) - y[test]).mean()
    rules = len(model.rules_) if hasattr(model, "rules_") else np.nan
    return table, method, error, rules / (2 * (len(model.classes_) - 1))


def run_table(method, table, arguments):
    """A line for each fold."""
    X, y = increasing(table)
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=arguments.repeats, random_state=0)
    jobs = (joblib.delayed(run_fold)(method, table, X, y, *rows) for rows in folds.split(X, y))
    lines = joblib.Parallel(arguments.jobs)(jobs)
    return pd.DataFrame(lines, columns=["table", "method", "error", "rules"])


def gather(arguments):
    """The results of the methods that are to be run, and of any others that were kept."""
    for method in METHODS:
        folder = arguments.keep / f"{method}-{arguments.repeats}x{FOLDS}"
        paths = {table: folder / f"{table}.csv" for table in arguments.tables}
        if method in arguments.methods:
            folder.mkdir(parents=True, exist_ok=True)
            for table, path in paths.items():
                run_table(method, table, arguments).to_csv(path, index=False)
        if all(path.exists() for path in paths.values()):
            yield from map(pd.read_csv, paths.values())
        else:
            print(f"{method} is left out: {folder} lacks its results.", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", nargs="+", choices=THESIS, default=THESIS, metavar="NAME")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=METHODS, metavar="NAME")
    parser.add_argument("--keep", type=Path, default=KEPT, metavar="FOLDER", help="for results")
    parser.add_argument("--repeats", type=int, default=10, help="of the 10-fold split")
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one per core")
    parser.add_argument("--dask", metavar="ADDRESS", help='a scheduler, or "local" to start one')
    parser.add_argument("--figure", metavar="PATH", help="where to draw the ranks")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The least populated class")
    with ExitStack() as stack:
        if arguments.dask:
            from distributed import Client, LocalCluster

            cluster = arguments.dask
            if cluster == "local":
                cluster = stack.enter_context(
                    LocalCluster(host="127.0.0.1", dashboard_address=None)
                )
            stack.enter_context(Client(cluster))
            stack.enter_context(joblib.parallel_config("dask"))
        results = pd.concat(gather(arguments))
    report(results, 1 / (FOLDS - 1), arguments.figure)


if __name__ == "__main__":
    main()
