"""What a model factory tells the dispatcher about its model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import is_
from typing import Any

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Mask
from monoopt.errors import InputError
from monoopt.solvers.compiler import Listing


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
        self._as_built = _state(Listing(model))
        model.formulation = self
        return model

    def integer_columns(self, listed: Listing) -> Mask:
        """The variables that must end as whole numbers, declared so or not."""
        integer = np.array([variable.is_integer() for variable in listed.variables], dtype=bool)
        for name in self.integral:
            integer[listed.columns(listed.model.component(name).values())] = True
        return integer

    def is_edited(self, listed: Listing) -> bool:
        if self._as_built is None:
            return False
        (expressions, settings), (built_expressions, built_settings) = (
            _state(listed),
            self._as_built,
        )
        return settings != built_settings or not all(map(is_, expressions, built_expressions))

    def check(self, listed: Listing) -> None:
        """Refuse a model whose reduction an edit may have made wrong."""
        if self.reduced and self.is_edited(listed):
            raise InputError(
                "This model was built with reduce=True and then edited. The reduction fixed its "
                "variables for the problem as it stood, so the answer could be wrong. Build it "
                "with reduce=False and make the same edits."
            )


def _state(listed: Listing) -> tuple[list[Any], list[Any]]:
    """The expressions, which an edit replaces by other objects, and the settings."""
    expressions = [part.expr for part in (listed.objective, *listed.constraints)]
    variables = [(v.fixed, v.bounds, v.is_integer()) for v in listed.variables]
    kinds = listed.model.collect_ctypes(active=True) - {pyo.Expression, pyo.Param, pyo.Suffix}
    return expressions, [len(expressions), listed.sign, kinds, variables]
