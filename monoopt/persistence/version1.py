"""The files and pickles of monoopt 0.1, whose tags and keys were the code's names of the time."""

import importlib
import sys
from types import ModuleType
from typing import Any

from monoopt.persistence import layout

# Each class that a model could hold: its module then, and its tag now.
_PARTS = {
    "Schema": ("monoopt.data.columns", "schema"),
    "Column": ("monoopt.data.columns", "column"),
    "Cells": ("monoopt.data.columns", "cells"),
    "Classes": ("monoopt.data.targets", "classes"),
    "LinearLoss": ("monoopt.losses", "linear loss"),
    "Extension": ("monoopt.algorithms.extension", "extension"),
    "Steps": ("monoopt.algorithms.extension", "steps"),
    "RuleSet": ("monoopt.rules.rule_set", "rule set"),
    "Rule": ("monoopt.rules.parts", "rule"),
    "Condition": ("monoopt.rules.parts", "condition"),
    "Ramp": ("monoopt.rules.parts", "ramp"),
    "RestrictedDual": ("monoopt.rules.restricted_dual", "dual"),
}

# The fields of those that were named tuples, which a pickle lists without their names.
_TUPLES = {"Cells": ("values", "missing"), "Steps": ("points", "values", "rest")}

# Each fitted attribute then, and its key now.
_STATE = {
    "schema_": "schema",
    "_classes": "classes",
    "extension_": "extension",
    "rules_": "rules",
    "n_iter_": "rounds",
    "margins_": "margins",
    "_duals": "duals",
    "_ranges": "ranges",
    "_base": "rows",
    "_labels": "labels",
    "_points": "rows",
    "_weights": "weights",
    "_mix": "mix",
    "_lowest": "lowest",
    "_highest": "highest",
    "_step_costs": "step_costs",
}

_BASELINES = {"OLMClassifier", "OSDLClassifier", "IsotonicSeparationClassifier"}


def upgrade(model: dict[str, Any]) -> dict[str, Any]:
    """A packed model of version 1 as one of version 2."""
    name = model["estimator"]
    parameters = {key: _retagged(value) for key, value in model["parameters"].items()}
    state = {_STATE[key]: _retagged(value) for key, value in model["state"].items()}
    if "extension" in state:
        parameters["extension"] = "midpoint"
    if name == "MonotoneRuleClassifier" and "rules" in state:
        state["rules"]["rule set"]["link"] = "logit"
    name = f"baselines.{name}" if name in _BASELINES else name
    return {"estimator": name, "parameters": parameters, "state": state}


def upgrade_pickle(name: str, attributes: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The packed model in an old pickle's attributes, and the attributes that are no part of it."""
    parameters, state, others = {}, {}, {}
    for key, value in attributes.items():
        if _STATE.get(key) in layout.ESTIMATORS[name]:
            state[key] = _packed(value)
        elif _is_old_part(value):
            parameters[key] = _packed(value)
        elif key != "_sklearn_version":
            others[key] = value
    return upgrade({"estimator": name, "parameters": parameters, "state": state}), others


def provide_pickled_classes() -> None:
    """Put a stand-in wherever an old pickle looks for a class that is no longer there."""
    for name, (path, _) in _PARTS.items():
        try:
            module = importlib.import_module(path)
        except ModuleNotFoundError:
            module = sys.modules[path] = ModuleType(path)
        if not hasattr(module, name):
            setattr(module, name, type(name, (_StandIn,), {"__module__": path}))


class _StandIn:
    """Takes whatever a pickle gives it as attributes."""

    def __new__(cls, *values: Any) -> "_StandIn":
        part = super().__new__(cls)
        vars(part).update(zip(_TUPLES.get(cls.__name__, ()), values, strict=True))
        return part


def _is_old_part(value: Any) -> bool:
    kind = type(value)
    return kind.__name__ in _PARTS and kind.__module__.startswith("monoopt.")


def _packed(value: Any) -> Any:
    """What a file of version 1 would hold for a value from an old pickle."""
    if _is_old_part(value):
        fields = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return {type(value).__name__: {key: _packed(field) for key, field in fields.items()}}
    if type(value) is tuple:
        return tuple(map(_packed, value))
    if type(value) is list:
        return {"list": _packed(tuple(value))}
    return value


def _retagged(packed: Any) -> Any:
    if type(packed) is tuple:
        return tuple(map(_retagged, packed))
    if type(packed) is not dict:
        return packed
    ((name, content),) = packed.items()
    if name not in _PARTS:
        return {name: _retagged(content)}
    _, tag = _PARTS[name]
    return {tag: {key: _retagged(value) for key, value in content.items()}}
