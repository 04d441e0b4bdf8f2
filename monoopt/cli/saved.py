"""The saved model that a command names."""

from argparse import Namespace
from typing import Any

import monoopt as mo
from monoopt.errors import InputError


def load_model(arguments: Namespace) -> Any:
    """The model, with the settings that may change after a fit."""
    model = mo.load(arguments.model)
    if arguments.unknown:
        model.unknown = arguments.unknown
    if arguments.alpha is not None:
        if not isinstance(model, mo.MonotoneRuleClassifier):
            raise InputError(f"--alpha cannot change a {type(model).__name__} once it is fitted.")
        model.alpha = arguments.alpha
    return model


def needs_rules(model: Any, feature: str) -> None:
    if not hasattr(model, "rules_"):
        raise InputError(
            f"{feature} needs a model of rules, unlike this {type(model).__name__}. "
            "Fit one with --learner rules."
        )
