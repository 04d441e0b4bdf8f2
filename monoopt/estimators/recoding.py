"""A guard against the scikit-learn tools that number the classes alphabetically before they fit.

The estimator then gets plain integers, with nothing to show that their order is wrong. It can see
the user's y only while the tool asks for its tags, and only in the tool's own frame.
"""

import inspect

from monoopt.errors import MonooptError

RECODING = {
    "cross_val_predict",
    "BaseBagging.fit",
    "StackingClassifier.fit",
    "VotingClassifier.fit",
}


def refuse_lost_order() -> None:
    """Refuse to serve a calling tool that is about to discard the order of a Categorical y."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        tool = frame.f_code.co_qualname
        if tool not in RECODING or not frame.f_globals["__name__"].startswith("sklearn."):
            continue
        arguments = frame.f_locals
        dtype = getattr(arguments.get("y"), "dtype", None)
        recodes = arguments.get("method") != "predict" and getattr(dtype, "ordered", False)
        if recodes and dtype is not None and list(dtype.categories) != sorted(dtype.categories):
            # No InputError: that is a ValueError, which a Pipeline would swallow here.
            raise MonooptError(
                f"scikit-learn's {tool} numbers the classes in sorted order, which is not the "
                "order of y. Pass y.cat.codes instead."
            )
