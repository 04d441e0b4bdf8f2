"""The saved format: what each estimator and each of its parts holds, and under which keys.

The tags and keys here are fixed, while classes and attributes may move and be renamed. A new field
needs a default, which files that lack its key then get. Any other change needs a new `VERSION`.
"""

from operator import attrgetter
from typing import Any

import monoopt
from monoopt.algorithms.curves import Curve
from monoopt.algorithms.extension import Extension, Steps
from monoopt.algorithms.trend import Trend
from monoopt.data import Axis, Cells, Classes, Column, ColumnSpec, Schema
from monoopt.data.scale import Scale
from monoopt.learners.network import Network
from monoopt.learners.thesis.restricted_dual import RestrictedDual
from monoopt.learners.utility.optima import Optima
from monoopt.losses import LinearLoss
from monoopt.rules import Condition, Ramp, Rule, RuleSet
from monoopt.rules.tree import DecisionTree

VERSION = 2


def keys(*alike: str, **renamed: str) -> dict[str, str]:
    """Saved keys and the attributes they fill: ``"key"`` if named alike, or ``key="attribute"``."""
    return {key: key for key in alike} | renamed


# The parts of models, by their tags. Each is built by passing its attributes to its class.
PARTS: dict[str, tuple[type, dict[str, str]]] = {
    "schema": (Schema, keys("columns", "named")),
    "column": (Column, keys("name", "direction", "kind", "categories", "special", "used", "axis")),
    "column spec": (ColumnSpec, keys("direction", "special")),
    "axis": (Axis, keys("values", "weights", "state_weights")),
    "cells": (Cells, keys("values", "missing", "special")),
    "classes": (Classes, keys("values", "categorical")),
    "linear loss": (LinearLoss, keys("alpha")),
    "extension": (Extension, keys("directions", "cells", "below", "above", "trend")),
    "trend": (Trend, keys("curves", "knots", "heights")),
    "curve": (Curve, keys("column", "knots", "heights", "outside")),
    "steps": (Steps, keys("points", "values", "rest")),
    "rule set": (
        RuleSet,
        keys("schema", "classes", "target", "intercepts", "rules", "ramps", "link"),
    ),
    "rule": (Rule, keys("conditions", "upward", "threshold", "weight", "support", "confidence")),
    "condition": (Condition, keys("column", "relation", "value", "missing", "special")),
    "ramp": (Ramp, keys("column", "start", "end", "weight", "missing")),
    "tree": (
        DecisionTree,
        keys("schema", "classes", "target", "conditions", "children", "at_least", "support"),
    ),
    "network": (Network, keys("inputs", "slopes", "offsets", "thresholds")),
    "scale": (Scale, keys("heights", "states")),
    "optima": (Optima, keys("terms", "z", "moves", "walls", "room")),
    "dual": (RestrictedDual, keys("signs", "weights", "alpha", "kappa", "agreements")),
}

_ESTIMATOR = keys(schema="schema_")
_CLASSIFIER = _ESTIMATOR | keys(classes="_classes")
_RULES = _CLASSIFIER | keys(rules="rules_")
_TREE = _CLASSIFIER | keys(tree="tree_")

# The fitted attributes of each estimator, by its public name within monoopt.
ESTIMATORS: dict[str, dict[str, str]] = {
    "IsotonicRegressor": _ESTIMATOR | keys(extension="extension_"),
    "IsotonicClassifier": _CLASSIFIER | keys(extension="extension_"),
    "MonotoneRuleClassifier": _RULES | keys(rounds="n_iter_"),
    "MonotoneRuleRegressor": _ESTIMATOR | keys(rules="rules_", rounds="n_iter_"),
    "LPRulesClassifier": _RULES | keys(margins="margins_", rounds="n_iter_", duals="_duals"),
    "MOREClassifier": _RULES,
    "DomLEMClassifier": _RULES,
    "MonotoneTreeClassifier": _TREE,
    "baselines.MIDClassifier": _TREE,
    "baselines.MDTClassifier": _TREE,
    "baselines.MonotoneNetworkClassifier": _CLASSIFIER | keys(network="network_", rounds="n_iter_"),
    "UTADISClassifier": _RULES
    | keys(objective="objective_", pieces="_pieces", optima="_optima", present="_present"),
    "ChoquetClassifier": _CLASSIFIER
    | keys(objective="objective_", scales="_scales", weights="_weights", thresholds="_thresholds"),
    "SugenoClassifier": _RULES,
    "baselines.OLMClassifier": _CLASSIFIER | keys(ranges="_ranges", rows="_base", labels="_labels"),
    "baselines.OSDLClassifier": _CLASSIFIER | keys(rows="_points", weights="_weights", mix="_mix"),
    "baselines.IsotonicSeparationClassifier": _CLASSIFIER
    | keys(ranges="_ranges", lowest="_lowest", highest="_highest", step_costs="_step_costs"),
}

# Keys that prediction does not need. Pickles hold them, and JSON files do not.
ONLY_PICKLED = {"duals"}

_TAGS = {kind: tag for tag, (kind, _) in PARTS.items()}


def estimator_class(name: str) -> Any:
    """The class of one of `ESTIMATORS`. Only the one that is asked for gets imported."""
    if name not in ESTIMATORS:
        raise LookupError(f"there is no estimator {name!r}")
    return attrgetter(name)(monoopt)


def public_name(kind: type) -> str | None:
    """The name in `ESTIMATORS` of exactly this class, if it has one."""
    for name in ESTIMATORS:
        if name.rpartition(".")[2] == kind.__name__ and estimator_class(name) is kind:
            return name
    return None


def pack_state(name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    """An estimator's fitted attributes as plain data, under their keys."""
    return {
        key: pack(attributes[attribute])
        for key, attribute in ESTIMATORS[name].items()
        if attribute in attributes
    }


def unpack_state(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """The fitted attributes that `pack_state` was given."""
    return {ESTIMATORS[name][key]: unpack(value) for key, value in state.items()}


def pack(value: Any) -> Any:
    """A value as plain data, in which a part, a list or a dict is ``{tag: content}``."""
    kind = type(value)
    if kind in _TAGS:
        _, attributes = PARTS[_TAGS[kind]]
        return {_TAGS[kind]: {key: pack(getattr(value, name)) for key, name in attributes.items()}}
    if kind is tuple:
        return tuple(map(pack, value))
    if kind is list:
        return {"list": pack(tuple(value))}
    if kind is dict:
        return {"dict": pack(tuple(value.items()))}
    return value


def unpack(packed: Any) -> Any:
    """The value that `pack` was given."""
    if type(packed) is tuple:
        return tuple(map(unpack, packed))
    if type(packed) is not dict:
        return packed
    ((tag, content),) = packed.items()
    if tag == "list":
        return list(unpack(content))
    if tag == "dict":
        return dict(unpack(content))
    kind, attributes = PARTS[tag]
    return kind(**{attributes[key]: unpack(value) for key, value in content.items()})
