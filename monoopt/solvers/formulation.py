"""What a model factory tells the dispatcher about its model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import is_
from typing import Any

import pyomo.environ as pyo

from monoopt.errors import InputError


@dataclass(eq=False)
class Formulation:
    """Kept as ``model.formulation``. A Pyomo model without one solves just as well."""

    title: str = "Pyomo model"
    notes: tuple[str, ...] = ()  # plain lines for `show`
    answers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)  # of a `Solution`
    integral: tuple[str, ...] = ()  # variables that are relaxed, but must end as whole numbers
    reduced: bool = False  # if so, the model is valid only as it was built
    _as_built: tuple[list[Any], list[Any]] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, model: Any) -> "Formulation":
        found = getattr(model, "formulation", None)
        return found if isinstance(found, cls) else cls()

    def attach(self, model: Any) -> Any:
        """Put this on a finished model, and return the model."""
        self._as_built = _state(model)
        model.formulation = self
        return model

    def is_edited(self, model: Any) -> bool:
        if self._as_built is None:
            return False
        (expressions, settings), (built_expressions, built_settings) = _state(model), self._as_built
        return settings != built_settings or not all(map(is_, expressions, built_expressions))

    def check(self, model: Any) -> None:
        """Refuse a model whose reduction an edit may have made wrong."""
        if self.reduced and self.is_edited(model):
            raise InputError(
                "This model was built with reduce=True and then edited. The reduction fixed its "
                "variables for the problem as it stood, so the answer could be wrong. Build it "
                "with reduce=False and make the same edits."
            )


def _state(model: Any) -> tuple[list[Any], list[Any]]:
    """The expressions, which an edit replaces by other objects, and the settings."""
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    constraints = model.component_data_objects(pyo.Constraint, active=True)
    expressions = [part.expr for part in (*objectives, *constraints)]
    variables = [(v.fixed, v.bounds, v.is_integer()) for v in model.component_data_objects(pyo.Var)]
    sos = len(list(model.component_objects(pyo.SOSConstraint, active=True)))
    return expressions, [len(expressions), sos, [part.sense for part in objectives], variables]
