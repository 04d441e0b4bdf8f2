"""Pickles in the saved format. They name none of the package's classes but by their tags."""

from typing import Any

from monoopt.persistence import layout, version1
from monoopt.persistence.json_file import refuse_newer

MODEL = "monoopt model"  # the key of the packed model, among any other attributes


def blank(name: str) -> Any:
    """An estimator for a pickle to fill. Pickles call this function, so it must not move."""
    kind = layout.estimator_class(name)
    return kind.__new__(kind)


class Pickled:
    """Pickles and copies an estimator in the saved format, and any further attributes as usual."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        if name := layout.public_name(type(self)):
            return blank, (name,), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def __getstate__(self) -> dict[str, Any]:
        attributes, name = dict(vars(self)), _nearest_public_name(self)
        if name is None:
            return attributes
        state = layout.pack_state(name, attributes)
        for key in state:
            del attributes[layout.ESTIMATORS[name][key]]
        given = [key for key in _defaults(name) if key in attributes]
        parameters = {key: layout.pack(attributes.pop(key)) for key in given}
        model = {"version": layout.VERSION, "parameters": parameters, "state": state}
        return attributes | {MODEL: model}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        attributes, name = dict(pickled), _nearest_public_name(self)
        if name is not None:
            if MODEL in attributes:
                model = attributes.pop(MODEL)
                refuse_newer(model["version"], "This pickle")
            else:
                model, attributes = version1.upgrade_pickle(name, attributes)
            parameters = {key: layout.unpack(value) for key, value in model["parameters"].items()}
            state = layout.unpack_state(name, model["state"])
            attributes = _defaults(name) | attributes | parameters | state
        vars(self).update(attributes)


def _defaults(name: str) -> dict[str, Any]:
    """An estimator's parameters, with the values that a pickle from before them gets."""
    return vars(layout.estimator_class(name)())


def _nearest_public_name(estimator: Any) -> str | None:
    """The public name of an estimator's class, or of the one that a user's subclass extends."""
    return next(filter(None, map(layout.public_name, type(estimator).__mro__)), None)


version1.provide_pickled_classes()
