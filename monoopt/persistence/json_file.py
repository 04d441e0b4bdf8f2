"""Fitted estimators as JSON files, which are safe to open and outlast upgrades."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from monoopt._utils.atomic import replacing
from monoopt.errors import InputError
from monoopt.persistence import layout, version1
from monoopt.persistence.json_values import from_json, to_json

FORMAT = "monoopt model"


def save(estimator: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted estimator as JSON, whole or not at all.

    Parameters
    ----------
    estimator : estimator
        One of this package's own, fitted. The file holds its parameters, columns and classes, and
        all that prediction needs.
    path : str or path
        The file to write.
    """
    name = layout.public_name(type(estimator))
    if name is None:
        raise InputError(
            f"save takes one of monoopt's own estimators, not a {type(estimator).__name__}. Use "
            "pickle or joblib for a pipeline, a search or a subclass."
        )
    check_is_fitted(estimator)
    parameters = {key: layout.pack(value) for key, value in estimator.get_params().items()}
    state = layout.pack_state(name, vars(estimator))
    state = {key: value for key, value in state.items() if key not in layout.ONLY_PICKLED}
    model = to_json({"estimator": name, "parameters": parameters, "state": state})
    header = {"format": FORMAT, "version": layout.VERSION, "sha256": digest(model)}
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(header | {"model": model}) + "\n", encoding="utf-8")


def load(path: str | os.PathLike[str]) -> Any:
    """Read an estimator that `save` wrote. This runs no code from the file and needs no solver.

    Parameters
    ----------
    path : str or path
        The file to read. One that is missing, damaged, or from a newer version of the format
        raises `InputError`.

    Returns
    -------
    estimator
        The fitted estimator.
    """
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is no saved model: it is not JSON.") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model that monoopt.save wrote.")
    version, model = document.get("version"), document.get("model")
    refuse_newer(version, str(path))
    if version not in (1, layout.VERSION) or document.get("sha256") != digest(model):
        raise InputError(f"{path} is damaged: it has changed since it was saved.")
    try:
        model = from_json(model)
        return _build(version1.upgrade(model) if version == 1 else model)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: its model cannot be built ({error!r}).") from error


def refuse_newer(version: Any, source: str) -> None:
    if isinstance(version, int) and version > layout.VERSION:
        raise InputError(
            f"{source} is in format version {version}, newer than this monoopt reads "
            f"({layout.VERSION}). Upgrade monoopt."
        )


def digest(model: Any) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


def _build(model: dict[str, Any]) -> Any:
    name, state = model["estimator"], model["state"]
    parameters = {key: layout.unpack(value) for key, value in model["parameters"].items()}
    estimator = layout.estimator_class(name)(**parameters)
    if lacking := layout.ESTIMATORS[name].keys() - layout.ONLY_PICKLED - state.keys():
        raise LookupError(f"it lacks {sorted(lacking)}")
    vars(estimator).update(layout.unpack_state(name, state))
    return estimator
